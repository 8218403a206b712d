"""What a benchmark, a robot and a provider must offer. Implementations are found through entry points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.geometry import Pose
from aspire.contracts.motion import Motion, MotionEnd
from aspire.contracts.observation import CameraObservation, RobotInfo, RobotState, Segmentation, TaskContext
from aspire.contracts.trials import StartMode
from aspire.contracts.values import Floats

Recording = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class ArmChain:
    """The kinematics of a serial arm with revolute joints.

    Attributes:
        offsets: 4x4 transforms at zero angles: base to first joint, joint to joint, then last joint to tool.
        axes: Each joint's axis in its own frame, (joints, 3).
        limits: Lower and upper bounds, (joints, 2).
    """

    offsets: Sequence[Floats]
    axes: Floats
    limits: Floats


@dataclass(frozen=True)
class Appearance:
    """How someone looking at an object might name it.

    Attributes:
        names: Phrases for the object, the usual one first. The last word of each is a noun.
        words: Further words that fit it: colours, shape and material.
    """

    names: Sequence[str]
    words: Sequence[str] = ()


class Adapter(Protocol):
    """One robot in one task. Only the host holds it; programs reach it through the tools."""

    robot: RobotInfo
    chains: Mapping[str, ArmChain]

    @property
    def ticks(self) -> int:
        """The ticks used since the reset."""

    def reset(self, seed: int, start: StartMode, tick_limit: int) -> None:
        """Starts an episode."""

    def task_context(self) -> TaskContext: ...

    def robot_state(self) -> RobotState: ...

    def camera(self, name: str) -> CameraObservation: ...

    def follow(self, motion: Motion) -> MotionEnd:
        """Runs a whole motion, and says how it ended."""

    def task_success(self) -> bool:
        """Asks the benchmark's own predicate."""

    def recording(self) -> Recording:
        """Returns the commands and states of the episode so far."""

    def close(self) -> None: ...


class Simulator(Adapter, Protocol):
    """An adapter that knows what each pixel shows, and can draw any recorded moment again."""

    def visible_items(self, camera: str, wanted: Sequence[Appearance]) -> list[tuple[Appearance, NDArray[np.bool_]]]:
        """Returns a mask for each object or part in view that has one of the wanted appearances."""

    def appearances(self) -> Sequence[Appearance]:
        """Returns the appearance of every object and part in the scene."""

    def draw(self, camera: str, recording: Recording, tick: int) -> NDArray[np.uint8]:
        """Renders one tick of a recording that began with the same reset as the present episode."""


class Benchmark(Protocol):
    """A family of tasks with their seeds and limits. It must be cheap to import.

    Attributes:
        suites: The number of tasks in each suite.
        groups: Names that stand for several suites.
        seeds: The sets `dev`, `unseen` and `heldout`.
        tick_limits: The ticks that each protocol allows.
        distributions: The installed packages whose versions can change a result.
    """

    suites: Mapping[str, int]
    groups: Mapping[str, Sequence[str]]
    seeds: Mapping[str, range]
    tick_limits: Mapping[str, int]
    distributions: Sequence[str]

    def instruction(self, task: str) -> str: ...

    def check_start(self, seed: int, start: StartMode) -> None:
        """Raises `InputError` if this seed cannot be started in this mode."""

    def open(self, task: str) -> Simulator: ...


class Segmenter(Protocol):
    """Finds objects by text. It is constructed with the adapter."""

    def segment_text(self, camera: str, text: str) -> list[Segmentation]:
        """Returns the matches in the camera's present frame, best first."""


class IkSolver(Protocol):
    """Inverse kinematics of one arm. It is constructed with the arm's `ArmChain`."""

    def solve(self, target: Pose, seed_joints: Floats) -> tuple[Floats, float, float]:
        """Returns the closest joints found, with their residual in metres and in radians."""
