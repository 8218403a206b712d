"""The options that choose a rig, and what they open."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Option

if TYPE_CHECKING:
    from aspire_real.settings import RigSettings
    from aspire_real.twin.control import Twin

Robot = Annotated[str | None, Option(help="dobot_xtrainer, piper or one that you added. Default: the rig file's.")]
RigFile = Annotated[Path | None, Option("--rig", help="The rig file, which `aspire real init` starts.")]
UseTwin = Annotated[bool, Option("--twin", help="Start a twin for this command, and contact nothing else.")]
SceneName = Annotated[str | None, Option("--scene", help="The twin's scene: stack, two_cubes, board or a YAML file.")]
AllowMotion = Annotated[bool, Option("--allow-motion", help="Enable the arms. Without it, nothing moves.")]
Instruction = Annotated[str | None, Option(help="What the robot is to do. Default: the scene's instruction.")]
Perception = Annotated[str | None, Option(help="The perception provider. Default: exemplar.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="The scene's number, by which a twin lays its objects out.")]

DEFAULT_SCENE, DEFAULT_SEED = "stack", 1001


class Chosen(NamedTuple):
    """A rig's settings, and its twin if this command has started one."""

    rig: "RigSettings"
    twin: "Twin | None"


@contextmanager
def chosen_rig(
    robot: str | None, file: Path | None, use_twin: bool, scene: str | None = None, **twin_options: Any
) -> Iterator[Chosen]:
    """With a twin, only the limits and the exemplars are taken from a rig file, and so never an address."""
    from aspire.contracts.errors import InputError
    from aspire.files import read_mapping
    from aspire_real.settings import load_rig
    from aspire_real.twin.control import start_twin
    from aspire_real.twin.layout import limits_for_twin
    from aspire_real.twin.scene import load_scene

    rig, laid_out = load_rig(robot, file), load_scene(scene or DEFAULT_SCENE)
    if not use_twin:
        if scene:  # Whoever has left --twin out by mistake must not find a robot moving.
            raise InputError("--scene is for a twin. Add --twin, or for the robot leave it out.")
        yield Chosen(rig, None)
        return
    with start_twin(rig.robot, laid_out, **twin_options) as twin:
        yield Chosen(twin.rig.changed(limits_for_twin(rig, read_mapping(file) if file else {})), twin)


def new_folder(out: Path | None, kind: str) -> Path:
    """Returns a folder that holds nothing yet, since work on a robot is never resumed."""
    from aspire.contracts.errors import InputError
    from aspire_real.demonstrations import new_id

    if out and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(
            f"{out} is not an empty folder, and trials on a robot are never resumed. Choose another --out."
        )
    return out or Path("results", f"{kind}-{new_id()}")


@contextmanager
def on_signals(act: Callable[[str], None]) -> Iterator[None]:
    """Lets Ctrl-C, a kill and a closed terminal stop the robot in good order, and not tear through its driver."""
    reasons = {
        signal.SIGINT: "Ctrl-C was pressed.",
        signal.SIGTERM: "The command was told to end.",
        signal.SIGHUP: "The terminal was closed.",
    }
    before = {number: signal.signal(number, lambda got, _: act(reasons[signal.Signals(got)])) for number in reasons}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
