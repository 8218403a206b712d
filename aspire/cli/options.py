"""The options that several commands share. None leaves a setting to the config."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

ConfigFile = Annotated[Path | None, Option("--config", help="A YAML file that overrides the default settings.")]
Protocol = Annotated[str | None, Option(help="v1 (1000 ticks, the default) or paper (4000 on LIBERO).")]
Perception = Annotated[str | None, Option(help="sim-masks (the default), or from pixels: exemplar, sam3, sam2.")]
Start = Annotated[str | None, Option(help="seeded (the default), or saved: LIBERO's stored states, for seeds 1-50.")]
Skills = Annotated[str | None, Option(help="The skills: none, starter (the default), shipped, a folder or RUN@HASH.")]
Workers = Annotated[int | None, Option(min=1, max=10_000, help="Default: one for each core. 1 runs without Ray.")]
Out = Annotated[Path, Option(help="The results folder. Episodes that it holds are not run again.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document, and all else to standard error.")]
Address = Annotated[str | None, Option(help="An existing Ray cluster's HOST:PORT, or auto. Default: this machine.")]
DryRun = Annotated[bool, Option("--dry-run", help="Only check the input, and give the episodes, time and most cost.")]


class WandbMode(StrEnum):
    """Where a mirror goes."""

    OFFLINE = "offline"
    ONLINE = "online"


Wandb = Annotated[
    WandbMode | None, Option(case_sensitive=False, help="Mirror the results to wandb. Only online uploads.")
]
