"""Tools that move the robot. Each hands the adapter one whole motion with its stop condition."""

import math
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from aspire.api.planning import PoseLike, check_joints, check_limits, interpolated, joints_for, straight_path
from aspire.api.registry import Rig, require, tool
from aspire.api.sensing import get_observation
from aspire.contracts.errors import ErrorCode, ToolError
from aspire.contracts.geometry import Pose
from aspire.contracts.motion import Motion, StopCondition, Trajectory
from aspire.contracts.results import ApiError, ExecutionResult
from aspire.contracts.values import Floats, Joints
from aspire.scene.transforms import rotation_between

Tolerance = Annotated[float, Field(gt=0)]
Steps = Annotated[int, Field(ge=1)]

_TRAJECTORY_END = StopCondition("joints", tolerance=0.01, hold_ticks=119)
_GRIPPER_END = StopCondition("gripper", tolerance=0.05, hold_ticks=59, stall_ticks=5, stall_change=0.005)
_LINE_END = StopCondition("joints", tolerance=0.004, hold_ticks=40, stall_ticks=5, stall_change=0.0003)
_LINE_LEAD_RAD = 0.06
_STALE_START = 0.02
_ORIENTATION_TOLERANCE_RAD = math.radians(10)
_HOME_ATTEMPTS = 4


def _follow(rig: Rig, motion: Motion) -> ExecutionResult:
    started = rig.adapter.ticks
    end = rig.adapter.follow(motion)
    observation = get_observation(rig)
    joint_error = float(np.abs(observation.robot_state.joint_positions[motion.arm] - motion.waypoints[-1]).max())
    result = ExecutionResult(
        steps_executed=rig.adapter.ticks - started,
        final_observation=observation,
        final_errors={"joint_rad": joint_error},
        diagnostics={"end": end},
    )
    if end == "truncated":
        return _failed(result, ErrorCode.TRUNCATED, "The episode has used all its ticks.")
    if end == "timeout":
        return _failed(result, ErrorCode.TIMEOUT, f"Time ran out with a joint {joint_error:.3f} rad from its target.")
    return result


def _failed(result: ExecutionResult, code: ErrorCode, message: str) -> ExecutionResult:
    failure = ExecutionResult.failure(ApiError(code, message, recoverable=code is not ErrorCode.TRUNCATED))
    return replace(result, ok=False, error=failure.error, status=failure.status, truncated=failure.truncated)


def _check_arrival(rig: Rig, arm: str, result: ExecutionResult, target: Pose, tolerance: float) -> ExecutionResult:
    reached = rig.tool_pose(arm)
    metres = float(np.linalg.norm(reached.position - target.position))
    radians = float(np.linalg.norm(rotation_between(reached, target)))
    result = replace(result, final_errors=result.final_errors | {"position_m": metres, "orientation_rad": radians})
    if result.ok and (metres > tolerance or radians > _ORIENTATION_TOLERANCE_RAD):
        message = f"The tool stopped {metres:.3f} m and {math.degrees(radians):.0f} degrees from its target."
        return _failed(result, ErrorCode.CONTROLLER_FAILED, message)
    return result


def _check_gripper(positions: Floats) -> Floats:
    if ((positions < 0) | (positions > 1)).any():
        raise ToolError("A gripper position lies between 0 (closed) and 1 (open).")
    if ((positions > 0) & (positions < 1)).any():
        raise ToolError("This gripper only closes (0) or opens (1).", ErrorCode.UNSUPPORTED)
    return positions


def _check_trajectory(rig: Rig, trajectory: Trajectory) -> None:
    waypoints = check_limits(rig, trajectory.arm, trajectory.joint_positions)
    require("embodiment", trajectory.embodiment, [rig.robot.embodiment])
    if trajectory.joint_names != rig.robot.joint_names[trajectory.arm]:
        raise ToolError(f"joint_names must be {rig.robot.joint_names[trajectory.arm]}.")
    if not math.isclose(trajectory.dt_s, rig.robot.tick_s):
        raise ToolError(f"dt_s must be {rig.robot.tick_s}, one tick.")
    if not len(waypoints):
        raise ToolError("The trajectory has no waypoint.")
    grippers = trajectory.gripper_positions
    if grippers is not None and len(_check_gripper(grippers)) != len(waypoints):
        raise ToolError("gripper_positions needs one value for each waypoint.")
    expected, state = trajectory.expected_start, rig.adapter.robot_state()
    for arm in rig.robot.arms:
        if arm not in expected.joint_positions or arm not in expected.gripper_positions:
            raise ToolError(f"expected_start lacks the arm {arm!r}.")
        joints = np.abs(check_joints(rig, arm, expected.joint_positions[arm]) - state.joint_positions[arm]).max()
        if max(joints, abs(expected.gripper_positions[arm] - state.gripper_positions[arm])) > _STALE_START:
            raise ToolError("The robot is not where the trajectory starts. Plan again.", ErrorCode.STALE_PLAN)


@tool
def execute_trajectory(rig: Rig, trajectory: Trajectory, stop_on_termination: bool = True) -> ExecutionResult:
    """Sends one waypoint a tick, then holds the last for up to 119 ticks, until every joint is within 0.01 rad."""
    _check_trajectory(rig, trajectory)
    motion = Motion(trajectory.arm, trajectory.joint_positions, trajectory.gripper_positions, _TRAJECTORY_END)
    return _follow(rig, motion)


@tool
def move_to_joints(
    rig: Rig, target: Joints, tolerance: Tolerance = 0.01, max_steps: Steps = 120, *, arm: str = "primary"
) -> ExecutionResult:
    """Drives straight at joint positions, for at most `max_steps` ticks."""
    joints = joints_for(rig, arm, target, rig.joints(arm))
    return _follow(rig, Motion(arm, joints[None], None, StopCondition("joints", tolerance, max_steps - 1)))


@tool
def move_to_pose(
    rig: Rig, target_pose: PoseLike, tolerance: Tolerance = 0.01, max_steps: Steps = 120, *, arm: str = "primary"
) -> ExecutionResult:
    """Solves IK and executes the joint interpolation, then checks `tolerance` (metres) and 10 degrees."""
    trajectory = interpolated(rig, arm, target_pose)
    if len(trajectory.waypoints) > max_steps:
        raise ToolError(f"The move needs {len(trajectory.waypoints)} waypoints, but max_steps is {max_steps}.")
    return _check_arrival(rig, arm, execute_trajectory(rig, trajectory), target_pose, tolerance)


@tool
def move_linear(
    rig: Rig,
    pose_or_poses: PoseLike | Annotated[list[PoseLike], Field(min_length=1, max_length=200)],
    tolerance: Tolerance = 0.01,
    *,
    arm: str = "primary",
    stop_on_contact: bool = False,
) -> ExecutionResult:
    """Moves the tool in straight lines through poses, without stopping at each.

    It ends as soon as something holds the arm still. That is a failure, unless `stop_on_contact` is set.
    """
    poses = pose_or_poses if isinstance(pose_or_poses, list) else [pose_or_poses]
    path = straight_path(rig, arm, poses)
    until = replace(_LINE_END, hold_ticks=_LINE_END.hold_ticks + len(path) // 2)
    result = _follow(rig, Motion(arm, path, None, until, _LINE_LEAD_RAD))
    checked = _check_arrival(rig, arm, result, poses[-1], tolerance)
    if stop_on_contact and result.diagnostics["end"] == "stalled":
        return replace(result, final_errors=checked.final_errors)
    return checked


@tool
def set_gripper(rig: Rig, position: float, *, arm: str = "primary") -> ExecutionResult:
    """Closes (0) or opens (1) the gripper, until it arrives or stalls. The command is held through later moves."""
    return _follow(rig, Motion(arm, rig.joints(arm)[None], _check_gripper(np.array([position])), _GRIPPER_END))


@tool
def open_gripper(rig: Rig, *, arm: str = "primary") -> ExecutionResult:
    """Opens the gripper."""
    return set_gripper(rig, 1.0, arm=arm)


@tool
def close_gripper(rig: Rig, *, arm: str = "primary") -> ExecutionResult:
    """Closes the gripper. Read its opening from the robot's state to learn whether it holds anything."""
    return set_gripper(rig, 0.0, arm=arm)


@tool
def go_home(rig: Rig, *, arm: str = "primary") -> ExecutionResult:
    """Returns the arm to its starting joints, in up to four tries of 120 ticks."""
    require("arm", arm, rig.robot.arms)
    started = rig.adapter.ticks
    for _ in range(_HOME_ATTEMPTS):
        result = move_to_joints(rig, rig.robot.home_joints[arm], arm=arm)
        if result.ok or result.truncated:
            break
    return replace(result, steps_executed=rig.adapter.ticks - started)
