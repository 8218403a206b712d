"""`aspire real init`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aspire.cli.real import rigs


def init(
    file: Annotated[Path, Argument(help="The rig file to write.")],
    robot: rigs.Robot = None,
    ini: Annotated[Path | None, Option(help="A dobot_settings.ini to import. Its password is left out.")] = None,
) -> None:
    """Write a rig file with every setting, for you to fill in. It contacts nothing."""
    from aspire.cli.output import show
    from aspire.contracts.errors import InputError
    from aspire.files import shipped, write_file
    from aspire_real.dobot.ini import import_ini
    from aspire_real.settings import load_rig

    if file.exists():
        raise InputError(f"{file} exists already. Choose another name.")
    rig = load_rig(robot or ("dobot_xtrainer" if ini else None))
    if ini and rig.robot != "dobot_xtrainer":
        raise InputError("--ini is for the robot dobot_xtrainer.")
    write_file(file, (rig.changed(import_ini(ini)) if ini else rig).as_yaml())
    show(f"Wrote {file}. The files in {shipped('configs') / 'rigs'} explain its settings.")
    show(
        "Go through the first-run checklist in the manual (docs/real-robots.md in the source) before you allow motion."
    )
