"""Trajectories as programs hold them, and motions as adapters execute them."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np

from aspire.contracts.observation import RobotState
from aspire.contracts.values import Floats, Value, array_field

RUNNING_EMBODIMENT: ContextVar[str] = ContextVar("RUNNING_EMBODIMENT", default="")


class Trajectory(Value):
    """Joint waypoints for one arm, one a tick, with an optional gripper command for each."""

    joint_positions: Annotated[Floats, array_field(np.float64, "waypoints", "joints")]
    dt_s: float
    joint_names: tuple[str, ...]
    planner: str
    collision_aware: bool
    expected_start: RobotState
    arm: str = "primary"
    gripper_positions: Annotated[Floats, array_field(np.float64, "waypoints")] | None = None
    embodiment: str = field(default_factory=lambda: RUNNING_EMBODIMENT.get())

    @property
    def waypoints(self) -> Floats:
        return self.joint_positions


@dataclass(frozen=True)
class StopCondition:
    """When a motion ends.

    Attributes:
        watch: The quantity that must arrive: the arm's joints (radians) or its gripper (0 to 1).
        tolerance: How close to the last waypoint counts as arrived.
        hold_ticks: The most ticks that the motion may take beyond one for each waypoint.
        stall_ticks: This many ticks in a row without movement end the motion; 0 waits on.
        stall_change: A tick's change up to this is no movement.
    """

    watch: Literal["joints", "gripper"]
    tolerance: float
    hold_ticks: int
    stall_ticks: int = 0
    stall_change: float = 0.0


@dataclass(frozen=True)
class Motion:
    """A whole move of one arm, which the adapter runs in its own inner loop.

    Attributes:
        waypoints: Joint targets, (ticks, joints).
        gripper: A command for each waypoint; None keeps the last one.
        max_lead: The next waypoint waits while it is further than this from any joint, in radians. So a loaded arm
            keeps to its path, and a blocked one comes to rest instead of sliding away.
    """

    arm: str
    waypoints: Floats
    gripper: Floats | None
    until: StopCondition
    max_lead: float = np.inf


MotionEnd = Literal["arrived", "stalled", "timeout", "truncated"]
