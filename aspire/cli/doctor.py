"""`aspire doctor`."""

from typer import Exit

from aspire.cli import options


def doctor(as_json: options.Json = False) -> None:
    """Check the installation, and say how to mend what is wrong. Exits with 1 if anything is."""
    from aspire.cli.checkup import examine
    from aspire.cli.output import show, show_json

    findings = examine()
    if as_json:
        show_json({"ok": all(finding.ok for finding in findings), "checks": [f._asdict() for f in findings]})
    else:
        for finding in findings:
            show(f"{'ok' if finding.ok else 'FAILED':7}{finding.name:11}{finding.detail}")
            show(*([] if finding.ok else [f"{'':18}Remedy: {finding.remedy}"]))
    if not all(finding.ok for finding in findings):
        raise Exit(1)
