"""`aspire job`."""

from pathlib import Path

from typer import Context, Exit

# The tools' arguments come from the job, so this command reads its own.
SETTINGS = {"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}


def job(context: Context) -> None:
    """Find and work the jobs of `aspire learn --agent external`, or read a stored one."""
    from aspire.agents.external import client

    match context.args:
        case ["guide"]:
            print(Path(client.__file__).with_name("SKILL.md").read_text(encoding="utf-8"), end="")
        case ["transcript", folder]:
            from aspire.agents.transcript import read_aloud
            from aspire.cli.output import show

            show(*read_aloud(Path(folder)))
        case words:
            raise Exit(client.main(words))
