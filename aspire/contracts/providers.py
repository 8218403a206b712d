"""What the tools' back ends must offer. Implementations are found through entry points."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.geometry import GraspCandidate, Pose
from aspire.contracts.observation import Observation, RobotState
from aspire.contracts.trials import PerceptionData, PerceptionSettings
from aspire.contracts.values import Floats

# Left, top, right and bottom, in pixels. The last two lie just outside.
Box = tuple[int, int, int, int]


# Compared by identity: the same frame is handed over until the robot moves, so what is found in it can be kept.
@dataclass(frozen=True, eq=False)
class Frame:
    """All that a provider of the `pixels` track learns about a scene.

    Attributes:
        depth_m: Along the optical axis, and 0 where the camera has no reading.
        camera_in_base: The 4x4 transform from the camera's frame to the robot's base frame.
    """

    camera: str
    rgb: NDArray[np.uint8]
    depth_m: NDArray[np.float32]
    intrinsics: Floats
    camera_in_base: Floats
    robot_state: RobotState


class Match(NamedTuple):
    """The pixels of one object or part, at least one, with a score from 0 to 1."""

    score: float
    mask: NDArray[np.bool_]


class Segmenter(Protocol):
    """Finds objects in frames.

    It is constructed for each episode, with the `ArmChain` of every arm, by arm, and what `locate` returned.
    """

    @staticmethod
    def locate(settings: PerceptionSettings) -> PerceptionData:
        """Finds its examples or weights before anything runs. Raises `InputError`, with the remedy, if it cannot."""

    def segment_text(self, frame: Frame, text: str) -> Sequence[Match]:
        """Returns the matches, best first."""

    def segment_points(self, frame: Frame, pixels: Sequence[tuple[int, int]]) -> Sequence[Match]:
        """Returns what lies under some (column, row) pixels, best first."""


@runtime_checkable
class BoxSegmenter(Protocol):
    """A `Segmenter` may offer this too. One that does not is asked about pixels all over the box."""

    def segment_box(self, frame: Frame, box: Box) -> Sequence[Match]:
        """Returns what a box is drawn around, best first."""


class IkSolver(Protocol):
    """Inverse kinematics of one arm. It is constructed with the arm's `ArmChain`."""

    def solve(self, target: Pose, seed_joints: Floats) -> tuple[Floats, float, float]:
        """Returns the closest joints found, with their residual in metres and in radians."""


class Grasper(Protocol):
    """Proposes grasps. It is constructed with the `ArmChain` of every arm, by arm."""

    def propose(self, target: Floats, observation: Observation, arm: str) -> Iterator[GraspCandidate]:
        """Yields tool poses that grasp an object's base-frame points (n, 3), best first, in reach or not."""


@dataclass(frozen=True)
class PlanRequest:
    """A move to plan.

    Attributes:
        starts: The joints of every arm.
        goals: The joints of the arms that move.
        first: The fixed camera at the episode's start, which may show what the arms hide in the `present` one.
        closed: The arms whose gripper was last told to close.
        exempt: The points (n, 3) of an object that may be touched.
    """

    starts: Mapping[str, Floats]
    goals: Mapping[str, Floats]
    present: Observation
    first: Observation
    closed: Sequence[str]
    exempt: Floats


class Planner(Protocol):
    """Plans around obstacles. It is constructed for each episode, with the `ArmChain` of every arm, by arm."""

    def plan(self, request: PlanRequest) -> Mapping[str, Floats]:
        """Returns the corners (n, joints) of a path for each arm with a goal, or raises `ToolError`."""
