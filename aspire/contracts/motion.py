"""Commands, trajectories and strategies as programs hold them, and motions as adapters execute them."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, PositiveFloat

from aspire.contracts.observation import RobotState
from aspire.contracts.values import Floats, Joints, Value, array_field

RUNNING_EMBODIMENT: ContextVar[str] = ContextVar("RUNNING_EMBODIMENT", default="")

Waypoints = Annotated[Floats, array_field(np.float64, "waypoints", "joints")]
Openings = Annotated[Floats, array_field(np.float64, "waypoints")]


def _running_embodiment() -> str:
    return RUNNING_EMBODIMENT.get()


Embodiment = Annotated[str, BeforeValidator(lambda given: _running_embodiment() if given is None else given)]


class MotionStrategy(Value):
    """Which back ends work out a move, and how fast it runs.

    `trajectory_planner` is `interpolation` or `collision_free`. A `pose_planner` other than `composed` (IK, then the
    trajectory planner) names the planner for pose goals. A collision-free plan advances by at most 0.05 rad times
    `time_dilation_factor` times `interpolation_dt_s / 0.05` a waypoint. `maximum_trajectory_dt_s` has no effect.
    """

    ik_solver: str | None = None
    trajectory_planner: str | None = "interpolation"
    pose_planner: str | None = "composed"
    time_dilation_factor: PositiveFloat | None = None
    interpolation_dt_s: PositiveFloat | None = None
    maximum_trajectory_dt_s: PositiveFloat | None = None


class ArmCommand(Value):
    """One tick's command for one arm. The mode is `joint_position`; without a gripper position, the last one holds."""

    mode: str
    target: Joints
    gripper_position: float | None = None
    embodiment: Embodiment = field(default_factory=_running_embodiment)


class RobotAction(Value):
    """One tick's commands, by arm. An arm that is left out holds still."""

    arms: dict[str, ArmCommand]


class Trajectory(Value):
    """Joint waypoints for one arm, one a tick, with an optional gripper command for each.

    `expected_start` is a whole `RobotState`, and `planner` is free text.
    """

    joint_positions: Waypoints
    dt_s: float
    joint_names: tuple[str, ...]
    planner: str
    collision_aware: bool
    expected_start: RobotState
    arm: str = "primary"
    gripper_positions: Openings | None = None
    embodiment: Embodiment = field(default_factory=_running_embodiment)

    @property
    def waypoints(self) -> Floats:
        return self.joint_positions


class SynchronizedTrajectory(Value):
    """A trajectory for several arms. The dicts are by arm, and every arm has the same number of waypoints."""

    joint_positions: dict[str, Waypoints]
    dt_s: float
    joint_names: dict[str, tuple[str, ...]]
    planner: str
    collision_aware: bool
    expected_start: RobotState
    gripper_positions: dict[str, Openings | None] | None = None
    embodiment: Embodiment = field(default_factory=_running_embodiment)

    @property
    def waypoint_count(self) -> int:
        return max(map(len, self.joint_positions.values()), default=0)


@dataclass(frozen=True)
class StopCondition:
    """When a motion ends.

    Attributes:
        watch: What must arrive: the joints (radians) or the grippers (0 to 1) that the motion commands.
        tolerance: How close to the last waypoint counts as arrived.
        hold_ticks: The most ticks that the motion may take beyond one for each waypoint.
        stall_ticks: This many ticks in a row without movement end the motion; 0 waits on.
        stall_change: A tick's change up to this is no movement.
        min_ticks: It does not end before this many ticks.
    """

    watch: Literal["joints", "gripper"]
    tolerance: float
    hold_ticks: int
    stall_ticks: int = 0
    stall_change: float = 0.0
    min_ticks: int = 0


LAST_WAYPOINT = StopCondition("joints", tolerance=np.inf, hold_ticks=0)


@dataclass(frozen=True)
class Motion:
    """A whole move, which the adapter runs in its own inner loop.

    Attributes:
        waypoints: Joint targets by arm, each (waypoints, joints). An arm that is left out holds still.
        grippers: A command for each waypoint, by arm. A gripper that is left out keeps its last one.
        max_lead: The next waypoint waits while it is further than this from any joint, in radians. So a loaded arm
            keeps to its path, and a blocked one comes to rest instead of sliding away.
        until_contact: The program expects to touch something. To a real robot, any other contact is a fault.
    """

    waypoints: Mapping[str, Floats]
    grippers: Mapping[str, Floats]
    until: StopCondition
    max_lead: float = np.inf
    until_contact: bool = False


MotionEnd = Literal["arrived", "stalled", "timeout", "truncated"]
