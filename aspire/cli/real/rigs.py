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

Robot = Annotated[str | None, Option(help="dobot_xtrainer or piper. Default: the one that the rig file names.")]
RigFile = Annotated[Path | None, Option("--rig", help="The rig file, which `aspire real init` starts.")]
UseTwin = Annotated[bool, Option("--twin", help="Start a twin for this command, and contact nothing else.")]
SceneName = Annotated[str | None, Option("--scene", help="The twin's scene: stack, two_cubes, board or a YAML file.")]
AllowMotion = Annotated[bool, Option("--allow-motion", help="Enable the arms. Without it, nothing moves.")]


class Chosen(NamedTuple):
    """A rig's settings, and its twin if this command has started one."""

    rig: "RigSettings"
    twin: "Twin | None"


@contextmanager
def chosen_rig(
    robot: str | None, file: Path | None, use_twin: bool, scene: str | None = None, **twin_options: Any
) -> Iterator[Chosen]:
    """With a twin, only the limits and the exemplars are taken from a rig file, and so never an address."""
    from aspire_real.settings import load_rig, read_layer

    rig = load_rig(robot, file)
    if not use_twin:
        yield Chosen(rig, None)
        return
    from aspire_real.twin.control import start_twin
    from aspire_real.twin.scene import load_scene

    layer = read_layer(file) if file else {}
    taken: dict[str, Any] = {key: layer[key] for key in ("limits", "exemplars") if key in layer}
    for side in rig.arms:
        arm = (layer.get("arms") or {}).get(side) or {}
        own = {key: arm[key] for key in ("home_rad", "joint_limits_rad", "workspace_m") if key in arm}
        taken.setdefault("arms", {})[side] = own
    with start_twin(rig.robot, load_scene(scene or "stack"), **twin_options) as twin:
        yield Chosen(twin.rig.changed(taken), twin)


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
