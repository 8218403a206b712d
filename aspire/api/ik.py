"""Poses and joints."""

import math

import numpy as np

from aspire.api.arguments import PoseLike, check_joints
from aspire.api.registry import tool
from aspire.api.rig import Rig, require
from aspire.contracts.errors import ErrorCode, ToolError
from aspire.contracts.geometry import Pose
from aspire.contracts.results import IKResult
from aspire.contracts.values import Floats, Joints, Vector3
from aspire.scene.transforms import quaternion_of, tool_rotation
from aspire.stopwatch import charged_to

FARTHEST_M = 5.0

_TOLERANCE_M, _TOLERANCE_RAD = 0.02, 0.15
# Ticks that the soft controller needs to catch up with the end of a path.
_SETTLING_TICKS = 10


def joints_for(rig: Rig, arm: str, goal: Pose | Floats, seed_joints: Floats, backend: str | None = None) -> Floats:
    """Returns the joint positions of a goal, which for a pose are those nearest the seed."""
    if not isinstance(goal, Pose):
        lower, upper = rig.robot.joint_limits[arm].T
        is_feasible = ((lower <= check_joints(rig, arm, goal)) & (goal <= upper)).all()
        if not is_feasible and len(goal) == 7 and abs(np.linalg.norm(goal[3:]) - 1) < 1e-3:
            raise ToolError("These seven numbers are read as joints, but look like a pose. Make a Pose of them.")
        return goal
    require("frame", goal.frame, [rig.robot.base_frame])
    where = goal.position.round(3).tolist()
    if np.abs(goal.position).max() > FARTHEST_M:
        raise ToolError(f"The pose at {where} is far out of reach. Positions are in metres.", ErrorCode.IK_UNREACHABLE)
    with charged_to("providers"):
        joints, metres, radians = rig.ik_solver(backend, arm).solve(goal, seed_joints)
    if metres > _TOLERANCE_M or radians > _TOLERANCE_RAD:
        message = f"The pose at {where} is out of reach{rig.of(arm)}, by {metres:.3f} m and {radians:.2f} rad."
        raise ToolError(message, ErrorCode.IK_UNREACHABLE)
    return joints


@tool
def solve_ik(
    rig: Rig,
    target_pose: PoseLike,
    seed_joints: Joints | None = None,
    *,
    arm: str = "primary",
    backend: str | None = None,
) -> IKResult:
    """Returns joints within the limits that reach a pose, near the seed or the present ones.

    It fails above 0.02 m or 0.15 rad of residual. The back end `mink-restarts` then tries from other seeds, and takes
    the least travel.
    """
    seed = rig.joints(arm) if seed_joints is None else check_joints(rig, arm, seed_joints)
    return IKResult(joints_for(rig, arm, target_pose, seed, backend), arm, rig.robot.embodiment)


@tool
def estimate_ticks(rig: Rig, goal: PoseLike | Joints, *, arm: str = "primary") -> int:
    """Returns about how many ticks a move to a pose or to joints would take. Raises ValueError if out of reach."""
    start = rig.joints(arm)
    travel = float(np.abs(joints_for(rig, arm, goal, start) - start).max())
    return math.ceil(travel / rig.robot.joint_step_rad) + _SETTLING_TICKS


@tool
def tool_orientation(
    rig: Rig, approach: Vector3, closing: Vector3, *, arm: str = "primary", flipped: bool = False
) -> Floats:
    """Returns the quaternion that points the tool along `approach`, with its fingers closing along `closing`.

    Both are base-frame directions, so it is right on every robot. Of the two orientations that close along that line,
    it gives the one that is the shorter turn from the tool's present one, or if `flipped` the other.
    """
    if not 1e-6 < np.linalg.norm(np.cross(closing, approach)) < np.inf:
        raise ToolError("approach and closing must be two directions that are not parallel.")
    present = rig.tool_pose(arm).as_matrix()[:3, :3]
    both = (tool_rotation(approach, sign * closing, rig.adapter.chains[arm].closing) for sign in (1, -1))
    return quaternion_of((min if flipped else max)(both, key=lambda rotation: (rotation * present).sum()))
