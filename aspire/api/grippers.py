"""Grippers."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from pydantic import Field

from aspire.api.arguments import check_gripper, check_openings
from aspire.api.execution import follow
from aspire.api.registry import tool
from aspire.api.rig import Rig
from aspire.contracts.motion import LAST_WAYPOINT, Motion, StopCondition
from aspire.contracts.results import ExecutionResult


def _command(rig: Rig, positions: Mapping[str, float], until: StopCondition) -> ExecutionResult:
    for arm in positions:
        check_gripper(rig, arm)
    openings = check_openings(rig, {arm: np.array([position]) for arm, position in positions.items()})
    return follow(rig, Motion({}, openings, until))


@tool
def set_gripper(rig: Rig, position: float, *, arm: str = "primary") -> ExecutionResult:
    """Closes (0) or opens (1) the gripper. The command is held through later moves; values between are `unsupported`.

    It takes 30 ticks on Robosuite. On LIBERO it takes up to 60, and ends within 0.05 of its target, or after 5 ticks in
    which the fingers stood still. Around a wide object they stand still that long before they start to open.
    """
    return _command(rig, {arm: position}, rig.adapter.gripper_stop)


@tool
def set_grippers(rig: Rig, positions: Annotated[dict[str, float], Field(min_length=1)]) -> ExecutionResult:
    """Commands several grippers, by arm, for one tick. The fingers go on moving through later ticks."""
    return _command(rig, positions, LAST_WAYPOINT)


@tool
def open_gripper(rig: Rig, *, arm: str = "primary") -> ExecutionResult:
    """Is `set_gripper(1)`."""
    return set_gripper(rig, 1.0, arm=arm)


@tool
def close_gripper(rig: Rig, *, arm: str = "primary") -> ExecutionResult:
    """Is `set_gripper(0)`. Read the opening from the robot's state to learn whether it holds anything."""
    return set_gripper(rig, 0.0, arm=arm)
