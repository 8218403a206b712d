"""Tools that work out motions without moving."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, TypeAdapter
from scipy.spatial.transform import Rotation

from aspire.api.registry import Rig, require, tool
from aspire.contracts.errors import ErrorCode, ToolError
from aspire.contracts.geometry import Pose
from aspire.contracts.motion import Trajectory
from aspire.contracts.results import IKResult, PlanResult
from aspire.contracts.values import Floats, Joints, Vector3
from aspire.scene.transforms import interpolate, quaternion_of, rotation_between

_IK_TOLERANCE_M, _IK_TOLERANCE_RAD = 0.02, 0.15
_PLANNED_STEP_RAD = 0.05
# Between IK solutions this close, a straight line in joint space bends the tool's path by under a millimetre.
_LINE_STEP_M, _LINE_STEP_RAD = 0.04, 0.25
_MAX_LINE_M = 5.0
# Ticks that the soft controller needs to catch up with the end of a path.
_SETTLING_TICKS = 10


def _from_rpy(given: object) -> object:
    if not isinstance(given, dict) or "rpy_deg" not in given:
        return given
    if "quaternion_wxyz" in given:
        raise ValueError("give quaternion_wxyz or rpy_deg, not both")
    rotation = Rotation.from_euler("xyz", _VECTOR.validate_python(given["rpy_deg"]).copy(), degrees=True)
    rest = {key: content for key, content in given.items() if key != "rpy_deg"}
    return rest | {"quaternion_wxyz": rotation.as_quat(scalar_first=True)}


_VECTOR: TypeAdapter[Floats] = TypeAdapter(Vector3)
PoseLike = Annotated[Pose, BeforeValidator(_from_rpy)]


def check_joints(rig: Rig, arm: str, joints: Floats) -> Floats:
    """Returns joint positions, or rows of them, if they fit the arm."""
    require("arm", arm, rig.robot.arms)
    count = len(rig.robot.joint_names[arm])
    if joints.shape[-1] != count:
        raise ToolError(f"The arm has {count} joints, but {joints.shape[-1]} positions were given.")
    return joints


def check_limits(rig: Rig, arm: str, joints: Floats) -> Floats:
    """Returns joint positions, or rows of them, if the arm can take them."""
    check_joints(rig, arm, joints)
    lower, upper = rig.robot.joint_limits[arm].T
    # With some slack, since a measured joint can rest just past its soft limit.
    if (np.abs(joints - np.clip(joints, lower, upper)) > 0.05).any():
        raise ToolError("A joint position lies outside the arm's limits. Angles are in radians.")
    return joints


def joints_for(rig: Rig, arm: str, goal: Pose | Floats, seed_joints: Floats) -> Floats:
    """Returns the joint positions of a goal, which for a pose are those nearest the seed."""
    if not isinstance(goal, Pose):
        return check_limits(rig, arm, goal)
    require("frame", goal.frame, [rig.robot.base_frame])
    where = goal.position.round(3).tolist()
    if np.abs(goal.position).max() > _MAX_LINE_M:
        raise ToolError(f"The pose at {where} is far out of reach. Positions are in metres.", ErrorCode.IK_UNREACHABLE)
    joints, metres, radians = rig.ik_solvers[arm].solve(goal, seed_joints)
    if metres > _IK_TOLERANCE_M or radians > _IK_TOLERANCE_RAD:
        message = f"The pose at {where} is out of reach, by {metres:.3f} m and {radians:.2f} rad."
        raise ToolError(message, ErrorCode.IK_UNREACHABLE)
    return joints


def resample(corners: Floats, step_rad: float) -> Floats:
    """Returns evenly timed waypoints along a joint path, without its start, that move no joint by more than a step."""
    travelled = np.concatenate([[0], np.abs(np.diff(corners, axis=0)).max(axis=1).cumsum()])
    stops = np.linspace(0, travelled[-1], max(math.ceil(travelled[-1] / step_rad), 1) + 1)[1:]
    return np.column_stack([np.interp(stops, travelled, joint) for joint in corners.T])


def straight_path(rig: Rig, arm: str, poses: Sequence[Pose]) -> Floats:
    """Returns waypoints that take the tool in straight lines through the poses, as fast as the arm can track."""
    corners, start = [rig.joints(arm)], rig.tool_pose(arm)
    for end in poses:
        metres = min(float(np.abs(end.position - start.position).max()), _MAX_LINE_M)
        radians = float(np.linalg.norm(rotation_between(start, end)))
        steps = max(math.ceil(max(metres / _LINE_STEP_M, radians / _LINE_STEP_RAD)), 1)
        require("frame", end.frame, [rig.robot.base_frame])
        for step in range(1, steps + 1):
            corners.append(joints_for(rig, arm, interpolate(start, end, step / steps), corners[-1]))
        start = end
    return resample(np.array(corners), rig.robot.joint_step_rad)


def _start(rig: Rig, arm: str, given: Floats | None) -> Floats:
    measured = rig.joints(arm)
    return measured if given is None else joints_for(rig, arm, given, measured)


@tool
def solve_ik(rig: Rig, target_pose: PoseLike, seed_joints: Joints | None = None, *, arm: str = "primary") -> IKResult:
    """Returns joints that reach a pose, near the seed or the present ones. Fails above 0.02 m or 0.15 rad."""
    seed = rig.joints(arm) if seed_joints is None else check_joints(rig, arm, seed_joints)
    return IKResult(joints_for(rig, arm, target_pose, seed), arm, rig.robot.embodiment)


def interpolated(rig: Rig, arm: str, goal: Pose | Floats, start_joints: Floats | None = None) -> Trajectory:
    """Returns the straight joint-space trajectory to a goal."""
    start = _start(rig, arm, start_joints)
    state = rig.adapter.robot_state()
    return Trajectory(
        joint_positions=resample(np.array([start, joints_for(rig, arm, goal, start)]), _PLANNED_STEP_RAD),
        dt_s=rig.robot.tick_s,
        joint_names=rig.robot.joint_names[arm],
        planner="interpolation",
        collision_aware=False,
        expected_start=replace(state, joint_positions=state.joint_positions | {arm: start}),
        arm=arm,
        embodiment=rig.robot.embodiment,
    )


@tool
def plan_motion(
    rig: Rig, goal: PoseLike | Joints, start_joints: Joints | None = None, *, arm: str = "primary"
) -> PlanResult:
    """Plans a straight line in joint space to a pose or to joints, at 0.05 rad a waypoint. It avoids nothing."""
    return PlanResult(interpolated(rig, arm, goal, start_joints))


@tool
def estimate_ticks(rig: Rig, goal: PoseLike | Joints, *, arm: str = "primary") -> int:
    """Returns about how many ticks a move to a pose or to joints would take. Raises ValueError if out of reach."""
    start = rig.joints(arm)
    travel = float(np.abs(joints_for(rig, arm, goal, start) - start).max())
    return math.ceil(travel / rig.robot.joint_step_rad) + _SETTLING_TICKS


@tool
def tool_orientation(rig: Rig, approach: Vector3, closing: Vector3, *, arm: str = "primary") -> Floats:
    """Returns the quaternion that points the tool along `approach`, with its fingers closing along `closing`.

    Both are base-frame directions. Of the two orientations that close along that line, it gives the one that is
    the shorter turn from the tool's present one.
    """
    sideways = np.cross(closing, approach)
    if not 1e-6 < np.linalg.norm(sideways) < np.inf:
        raise ToolError("approach and closing must be two directions that are not parallel.")
    x, z = sideways / np.linalg.norm(sideways), approach / np.linalg.norm(approach)
    if x @ rig.tool_pose(arm).as_matrix()[:3, 0] < 0:
        x = -x
    return quaternion_of(np.column_stack([x, np.cross(z, x), z]))
