"""What a benchmark and a robot must offer. Implementations are found through entry points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.kinematics import ArmChain
from aspire.contracts.motion import Motion, MotionEnd, StopCondition
from aspire.contracts.observation import CameraObservation, RobotInfo, RobotState, TaskContext
from aspire.contracts.trials import Judgement, Program, StartMode

Recording = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Appearance:
    """How someone looking at an object or a part might name it.

    Attributes:
        names: Phrases for it, the usual one first. The last word of each is a noun.
        colours: The dominant one first.
        words: Further words that fit it, such as its shape, its material and what it is part of.
        role: `object`, `part`, or `scenery` for the table and the robot.
        aliases: Phrases that fit only whole: a stove is a "hot plate", but no "plate".
    """

    names: tuple[str, ...]
    colours: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    role: str = "object"
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Variation:
    """How a scene is to differ from its task's own, at random from a seed."""

    seed: int
    rearranged: bool = False
    camera_moved: bool = False
    relit: bool = False


class Moment(Protocol):
    """One instant of an episode. It stays as it was, however the robot moves on."""

    @property
    def robot_state(self) -> RobotState: ...

    @property
    def gripper_positions(self) -> dict[str, float]:
        """That part of `robot_state`, for callers that cannot afford the rest on every tick."""

    @property
    def task_context(self) -> TaskContext: ...

    def camera(self, name: str) -> CameraObservation: ...


class Adapter(Protocol):
    """One robot in one task. Only the host holds it; programs reach it through the tools.

    Attributes:
        gripper_stop: When a call that moves only a gripper ends.
        task_metadata: What programs find in the benchmark's namespace. It never holds the seed.
    """

    robot: RobotInfo
    chains: Mapping[str, ArmChain]
    gripper_stop: StopCondition
    task_metadata: Mapping[str, object]

    @property
    def ticks(self) -> int:
        """The ticks used since the reset."""

    @property
    def tick_limit(self) -> int: ...

    def reset(self, seed: int, start: StartMode, tick_limit: int) -> None:
        """Starts an episode."""

    def now(self) -> Moment: ...

    def follow(self, motion: Motion) -> MotionEnd:
        """Runs a whole motion, and says how it ended."""

    def task_success(self) -> bool:
        """Asks the benchmark's own predicate."""

    def recording(self) -> Recording:
        """Returns the commands and states of the episode so far."""

    def close(self) -> None: ...


class Simulator(Adapter, Protocol):
    """An adapter that knows what each pixel shows, and can return to any recorded moment."""

    def visible_items(self, camera: str, wanted: Sequence[Appearance]) -> list[tuple[Appearance, NDArray[np.bool_]]]:
        """Returns a mask for each object or part in view that has one of the wanted appearances."""

    def appearances(self) -> Sequence[Appearance]:
        """Returns the appearance of every object and part in the scene."""

    def vary(self, variation: Variation) -> None:
        """Changes the scene until the next reset, for teaching and testing perception. No episode may run in it."""

    def recall(self, recording: Recording, tick: int) -> Moment:
        """Returns a moment of a recording that began with the same reset as the present episode, without velocities."""

    def repeat(self, recording: Recording) -> None:
        """Sends a recording's commands again."""


@runtime_checkable
class RealRobot(Adapter, Protocol):
    """An adapter whose episodes cannot be had again, so each leaves a record however it ends.

    Attributes:
        verdict: Whether the task is solved, as the operator answered when `task_success` asked.
    """

    verdict: Judgement

    def admit(self, program: Program) -> None:
        """Raises `InputError` for a program that assumes another robot."""


class Benchmark(Protocol):
    """A family of tasks with their seeds and limits. It must be cheap to import.

    Attributes:
        suites: The ids of each suite's tasks. A real robot's suite lists none, since its users name their own.
        groups: Names that stand for several suites.
        seeds: The sets `dev`, `unseen` and `heldout`.
        tick_limits: The ticks that each protocol allows.
        distributions: The installed packages whose versions can change a result.
        sources: The files, and the modules outside its own package, that define its tasks.
    """

    suites: Mapping[str, Sequence[str]]
    groups: Mapping[str, Sequence[str]]
    seeds: Mapping[str, range]
    tick_limits: Mapping[str, int]
    distributions: Sequence[str]

    @property
    def sources(self) -> Sequence[str | Path]: ...

    def instruction(self, task: str) -> str: ...

    def check_start(self, seed: int, start: StartMode) -> None:
        """Raises `InputError` if this seed cannot be started in this mode."""

    def open(self, task: str) -> Simulator: ...
