"""What the tools' back ends must offer. Implementations are found through entry points."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from aspire.contracts.geometry import GraspCandidate, Pose
from aspire.contracts.observation import Observation, Segmentation
from aspire.contracts.values import Floats


class Segmenter(Protocol):
    """Finds objects in a camera's present frame. It is constructed with the adapter."""

    def segment_text(self, camera: str, text: str) -> list[Segmentation]:
        """Returns the matches, best first."""

    def segment_points(self, camera: str, pixels: Sequence[tuple[int, int]]) -> list[Segmentation]:
        """Returns what lies under some (column, row) pixels, best first."""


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
