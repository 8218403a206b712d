"""`aspire real profile`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aspire.cli import options


def profile(
    folder: Annotated[Path, Argument(help="Where the profile goes. Building it again keeps the robot's memory.")],
    workspace: Annotated[Path, Option(help="The lab's folder with the rig file and launchers, as it works.")],
    robot: Annotated[str | None, Option(help="The template: dobot_xtrainer or piper.")] = None,
    answers: Annotated[Path | None, Option(help="Your own facts, as YAML. They overrule all other sources.")] = None,
    ini: Annotated[Path | None, Option(help="A dobot_settings.ini. A missing rig file is written from it.")] = None,
    manuals: Annotated[list[Path] | None, Option("--manual", help="A manual, as PDF or text.")] = None,
    probe: Annotated[bool, Option("--probe", help="Ask each part what it is. Nothing moves.")] = False,
    broken: Annotated[bool, Option("--broken", help="The robot does not work now, so take no snapshot.")] = False,
    agent: Annotated[str | None, Option(help="anthropic or external, to draw facts from the manuals.")] = None,
    config_file: options.ConfigFile = None,
    as_json: options.Json = False,
) -> None:
    """Build and seal the profile that the debugger works from."""
    from contextlib import ExitStack
    from functools import partial

    from aspire.cli.output import show, show_json
    from aspire.cli.real.person import Person
    from aspire.config import load_config
    from aspire.files import holding
    from aspire_real.spine.building import Sources, build_profile
    from aspire_real.spine.prose import read_prose
    from aspire_real.spine.staff import BUILTIN, hired

    config, sources = (
        load_config(config_file, agent=agent),
        Sources(workspace, robot, answers, ini, manuals or [], broken, probe),
    )
    with holding(folder), ExitStack() as stack:
        has_model = manuals and config.agents != [BUILTIN]
        staff = stack.enter_context(hired(config, folder, Person())) if has_model else None
        manifest, checkup = build_profile(folder, sources, partial(read_prose, staff) if staff else None)
    if as_json:
        return show_json(manifest.model_dump(mode="json") | {"folder": str(folder), "warnings": checkup.warnings})
    show(f"Sealed {folder}, with {sum(manifest.facts.values())} facts.", *(f"- {w}" for w in checkup.warnings))
    if manuals and not staff:
        show("The manuals are kept for an agent to search. To draw facts from them, add --agent.")
    return show(f"Teleoperation is: {manifest.teleoperation}")
