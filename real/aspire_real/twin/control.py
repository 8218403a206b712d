"""Starts a twin, breaks and mends it, works its leaders and reads its truth."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from aspire.contracts.errors import EngineError, InputError
from aspire.contracts.trials import Model
from aspire_real.channel import Caller
from aspire_real.settings import RigSettings, load_rig, rig_settings
from aspire_real.twin.layout import LAYOUTS, twin_rig
from aspire_real.twin.scene import Scene


class FollowerTruth(Model):
    """A follower as it really is.

    Attributes:
        commands: How many joint targets have come from the computer. The last came at `commanded_at`, by
            `time.monotonic()`.
        falls: How often a PiPER has been reset or disabled away from its rest pose.
    """

    joints: list[float]
    target: list[float]
    opening: float
    enabled: bool
    commands: int
    commanded_at: float
    falls: int


class LeaderTruth(Model):
    """A leader as it really is."""

    joints: list[float]
    opening: float
    locked: bool


class Truth(Model):
    """A twin as it really is. `solved` is None for a scene without a goal, and `faults` are pairs of part and fault."""

    followers: dict[str, FollowerTruth]
    leaders: dict[str, LeaderTruth]
    objects: dict[str, list[float]]
    solved: bool | None
    light: str | None
    faults: list[tuple[str, str]]


class Twin:
    """The control channel of the twin that runs in a folder. Threads may share it.

    Attributes:
        rig: The settings that are right for it, with its cameras' true poses. They are also in `rig_file`.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.rig_file = folder, folder / "rig.yaml"
        self._channel = Caller(str(folder / "control"))
        self.rig: RigSettings = load_rig(file=self.rig_file)

    def inject(self, part: str, fault: str, value: int | str | None = None) -> float:
        """Breaks a part in one of the ways of `faults.FAULTS`, and returns when, by `time.monotonic()`."""
        return float(self._call("inject", part=part, fault=fault, value=value))

    def undo(self, part: str, fault: str) -> None:
        """Takes a fault away, if it is there."""
        self._call("undo", part=part, fault=fault)

    def power_cycle(self, side: str) -> None:
        """Restarts a follower, which comes back disabled, and with only those alarms whose cause lasts."""
        self._call("power_cycle", side=side)

    def move_leader(
        self, side: str, joints: Sequence[float] | None = None, opening: float | None = None, seconds: float = 0.5
    ) -> None:
        """Starts a leader and its trigger on a straight way, and returns at once."""
        target = None if joints is None else [float(angle) for angle in joints]
        self._call("move_leader", side=side, joints=target, opening=opening, seconds=seconds)

    def press(self, side: str, button: str, seconds: float = 0.2) -> None:
        """Holds `A`, `B` or the `sensor` of a DOBOT leader for a time, and returns at once."""
        self._call("press", side=side, button=button, seconds=seconds)

    def arrange(self, seed: int) -> None:
        """Lays the scene's objects out anew. The arms stay where they are."""
        self._call("arrange", seed=seed)

    def truth(self) -> Truth:
        return Truth(**self._call("truth"))

    def measure(self) -> dict[str, Any]:
        """Returns the lowest and the highest of each measure since the last call. The first starts measuring."""
        return dict(self._call("measure"))

    def close(self) -> None:
        self._channel.close()

    def _call(self, name: str, **arguments: object) -> Any:
        return self._channel.call(name, **arguments).content


@contextmanager
def start_twin(
    robot: str,
    scene: Scene | None = None,
    *,
    seed: int = 0,
    shared_bus: bool = False,
    button_sensor: bool = False,
    replay_frames: bool = False,
) -> Iterator[Twin]:
    """Runs a twin for the length of a block. It also ends with this process, however that ends.

    Args:
        shared_bus: Each PiPER leader is on its follower's bus.
        button_sensor: The DOBOT leaders are of the sensor version.
        replay_frames: Each camera renders one view, and repeats it ever after.
    """
    if rig_settings(robot).robot not in LAYOUTS:
        raise InputError(f"The robot {robot} has no twin. These have: {', '.join(LAYOUTS)}.")
    if shared_bus and robot != "piper":
        raise InputError("Only a PiPER's leader can share its follower's bus.")
    with tempfile.TemporaryDirectory(prefix="aspire-twin-", ignore_cleanup_errors=True) as name:
        rig = twin_rig(robot, folder := Path(name), shared_bus)
        rig = rig.changed({"button_sensor": True}) if button_sensor else rig
        (folder / "rig.yaml").write_text(rig.as_yaml(), encoding="utf-8")
        order = {"rig": rig.model_dump(mode="json"), "scene": (scene or Scene()).model_dump(), "folder": name}
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "aspire_real.twin.process"],
            env=os.environ | {"LP_NUM_THREADS": "0", "OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,  # Ctrl-C is for the command, which still needs a robot to stop.
        ) as process:
            assert process.stdin and process.stdout
            print(json.dumps(order | {"seed": seed, "replay_frames": replay_frames}), file=process.stdin, flush=True)
            if (answer := process.stdout.readline()) != "\n":
                raise InputError(answer.strip()) if answer else EngineError("The twin did not start.")
            with closing(Twin(folder)) as twin:
                yield twin
