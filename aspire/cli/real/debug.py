"""`aspire real check`, `debug`, `closeout` and `undo`."""

from pathlib import Path
from typing import Annotated, NoReturn

from typer import Argument, Exit, Option

from aspire.cli import options
from aspire.cli.real import rigs

ProfileFolder = Annotated[Path, Argument(metavar="PROFILE", help="The folder that `aspire real profile` sealed.")]
Agent = Annotated[str | None, Option(help="builtin (the playbooks), anthropic, external, or as in builtin,anthropic.")]
Model = Annotated[str | None, Option(help="The model of the agent anthropic.")]
MaxCost = Annotated[float | None, Option(min=0, help="The most US dollars.")]


def check(folder: ProfileFolder, as_json: options.Json = False) -> None:
    """Look for faults. It changes and moves nothing, and exits with 1 if it finds one."""
    from aspire.cli.output import show, show_json
    from aspire_real.spine.drift import drifts
    from aspire_real.spine.evidence import gather
    from aspire_real.spine.profile import load_profile
    from aspire_real.spine.workspace import Workspace

    profile = load_profile(folder)
    workspace = Workspace(profile.manifest.workspace)
    evidence, differences = gather(profile, workspace, {}), list(map(str, drifts(profile.contract.files, workspace)))
    if as_json:
        lists = {name: [f.model_dump() for f in getattr(evidence, name)] for name in ("findings", "asides")}
        show_json({"ready": not evidence.findings, **lists, "well": evidence.well, "differences": differences})
    else:
        show(*(f"ok       {name}: {answer}" for name, answer in evidence.well.items()))
        show(*(f"changed  {difference}" for difference in differences))
        show(*(f"aside    {f}" for f in evidence.asides), *(f"FAULT    {f}" for f in evidence.findings))
        show(f"To repair it: aspire real debug {folder}" if evidence.findings else "Ready, as far as shows at rest.")
    raise Exit(bool(evidence.findings))


def debug(
    folder: ProfileFolder,
    allow_motion: rigs.AllowMotion = False,
    accept_edits: Annotated[bool, Option("--accept-edits", help="Show each edit, and make it without asking.")] = False,
    playbooks: Annotated[Path | None, Option(help="Your own playbooks, which come before the shipped ones.")] = None,
    agent: Agent = None,
    model: Model = None,
    max_cost: MaxCost = None,
    config_file: options.ConfigFile = None,
    as_json: options.Json = False,
) -> None:
    """Find and repair faults with you, until live teleoperation works."""
    from contextlib import nullcontext

    from aspire.cli.real.person import Person, show_incident
    from aspire.config import load_config
    from aspire.files import holding
    from aspire_real.spine import debugger
    from aspire_real.spine.case import Case
    from aspire_real.spine.playbooks import load_playbooks
    from aspire_real.spine.profile import load_profile
    from aspire_real.spine.staff import BUILTIN, hired

    config = load_config(config_file, agent=agent, model={"name": model}, budgets={"campaign": {"dollars": max_cost}})
    profile, books, person = load_profile(folder), load_playbooks(playbooks), Person(accept_edits)
    with holding(folder), rigs.on_signals(_unwind):
        case = Case(profile, person, allow_motion=allow_motion)
        with (
            nullcontext() if config.agents == [BUILTIN] else hired(config, folder / "cases" / case.id, person) as staff
        ):
            incident = debugger.debug(case, books, staff)
    show_incident(incident, as_json)


def closeout(folder: ProfileFolder, allow_motion: rigs.AllowMotion = False, as_json: options.Json = False) -> None:
    """Validate once, as after a repair by hand, and record the case as resolved or diagnosed. It repairs nothing."""
    from aspire.cli.real.person import Person, show_incident
    from aspire.files import holding
    from aspire_real.spine.case import Case
    from aspire_real.spine.profile import load_profile

    case = Case(load_profile(folder), Person(), allow_motion=allow_motion)
    with holding(folder), rigs.on_signals(_unwind):
        changed = [finding for finding in case.validate().findings if finding.cause == "changed"]
        if changed and all(case.vouch(finding.part.partition(".")[2]) for finding in changed):
            case.validate()
        show_incident(case.close(), as_json)


def undo(
    folder: ProfileFolder, case: Annotated[str | None, Option(help="Default: the last that made an edit.")] = None
) -> None:
    """Take back the edits of a case. What you have changed since stays."""
    from aspire.cli.output import show
    from aspire.files import holding
    from aspire_real.spine import debugger
    from aspire_real.spine.profile import load_profile

    profile = load_profile(folder)
    with holding(folder):
        show(*(reversal.diff for reversal in debugger.undo(profile, case)), "Taken back.")


def _unwind(reason: str) -> NoReturn:
    """Teleoperation has a thread of its own, which is told to stop as this one unwinds."""
    raise KeyboardInterrupt(reason)
