"""Executing commands and trajectories."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from aspire.api.arguments import check_joints, check_openings
from aspire.api.registry import tool
from aspire.api.rig import Rig, require
from aspire.api.sensing import get_observation, observe
from aspire.contracts.errors import ErrorCode, ToolError
from aspire.contracts.geometry import Pose
from aspire.contracts.motion import (
    LAST_WAYPOINT,
    Motion,
    RobotAction,
    StopCondition,
    SynchronizedTrajectory,
    Trajectory,
)
from aspire.contracts.observation import RobotState
from aspire.contracts.results import ApiError, ExecutionResult, StepResult
from aspire.contracts.values import Floats, defer
from aspire.scene.transforms import rotation_between

_TRAJECTORY_END = StopCondition("joints", tolerance=0.01, hold_ticks=119)
_STILL_RAD_S = 0.01
_STALE_START = 0.02
_AT_LIMIT_RAD = 0.03
_ORIENTATION_TOLERANCE_RAD = math.radians(10)
_OUT_OF_TICKS = ApiError(ErrorCode.TRUNCATED, "The episode has used all its ticks.", recoverable=False)


def follow(rig: Rig, motion: Motion) -> ExecutionResult:
    """Hands the adapter one whole motion, and says how it went."""
    started = rig.adapter.ticks
    end = rig.adapter.follow(motion)
    gaps = {arm: float(np.abs(rig.joints(arm) - path[-1]).max()) for arm, path in motion.waypoints.items()}
    result = ExecutionResult(
        steps_executed=rig.adapter.ticks - started,
        final_observation=get_observation(rig),
        final_errors={"joint_rad": max(gaps.values())} if gaps else {},
        diagnostics={"end": end},
    )
    if end == "truncated":
        return failed(result, _OUT_OF_TICKS)
    if end == "timeout":
        return failed(result, ApiError(ErrorCode.TIMEOUT, _why_late(rig, gaps)))
    return result


def _why_late(rig: Rig, gaps: Mapping[str, float]) -> str:
    if not gaps:
        return "Time ran out with the fingers still moving."
    arm = max(gaps, key=gaps.__getitem__)
    is_still = np.abs(rig.adapter.now().robot_state.joint_velocities[arm]).max() < _STILL_RAD_S
    state = "Something holds the arm still" if is_still else "It was still moving"
    return f"Time ran out with a joint{rig.of(arm)} {gaps[arm]:.3f} rad from its target. {state}.{_at_limits(rig, arm)}"


def _at_limits(rig: Rig, arm: str) -> str:
    """Says which joints can go no further, since a stall is otherwise taken for a collision."""
    room = np.abs(rig.robot.joint_limits[arm] - rig.joints(arm)[:, None]).min(axis=1)
    return "".join(f" Joint {joint + 1} is at its limit." for joint in np.flatnonzero(room < _AT_LIMIT_RAD))


def check_arrival(rig: Rig, result: ExecutionResult, targets: Mapping[str, Pose], tolerance: float) -> ExecutionResult:
    """Adds to a result how far the tools are from their poses, and fails it if one is too far."""
    if not targets:
        return result
    distances = {arm: float(np.linalg.norm(rig.tool_pose(arm).position - at.position)) for arm, at in targets.items()}
    farthest = max(distances, key=distances.__getitem__)
    metres = distances[farthest]
    radians = max(float(np.linalg.norm(rotation_between(rig.tool_pose(arm), at))) for arm, at in targets.items())
    result = replace(result, final_errors=result.final_errors | {"position_m": metres, "orientation_rad": radians})
    if result.ok and (metres > tolerance or radians > _ORIENTATION_TOLERANCE_RAD):
        message = f"The tool{rig.of(farthest)} stopped {metres:.3f} m and {math.degrees(radians):.0f} degrees off."
        return failed(result, ApiError(ErrorCode.CONTROLLER_FAILED, message + _at_limits(rig, farthest)))
    return result


def failed(result: ExecutionResult, error: ApiError) -> ExecutionResult:
    """Returns a motion's result as a failure."""
    failure = ExecutionResult.failure(error)
    return replace(result, ok=False, error=error, status=failure.status, truncated=failure.truncated)


def _checked_motion(rig: Rig, trajectory: Trajectory | SynchronizedTrajectory) -> Motion:
    if isinstance(trajectory, Trajectory):
        arm = trajectory.arm
        waypoints, names = {arm: trajectory.joint_positions}, {arm: trajectory.joint_names}
        given = {arm: trajectory.gripper_positions}
    else:
        waypoints, names, given = trajectory.joint_positions, trajectory.joint_names, trajectory.gripper_positions or {}
    grippers: dict[str, Floats] = {arm: openings for arm, openings in given.items() if openings is not None}
    require("embodiment", trajectory.embodiment, [rig.robot.embodiment])
    for arm, joints in waypoints.items():
        check_joints(rig, arm, joints)
        if names.get(arm) != rig.robot.joint_names[arm]:
            raise ToolError(f"joint_names must be {rig.robot.joint_names[arm]} for the arm {arm!r}.")
    if not math.isclose(trajectory.dt_s, rig.robot.tick_s):
        raise ToolError(f"dt_s must be {rig.robot.tick_s}, one tick.")
    if not any(map(len, waypoints.values())):
        raise ToolError("The trajectory has no waypoint.")
    if len({*map(len, waypoints.values()), *map(len, grippers.values())}) > 1:
        raise ToolError("Every arm, and gripper_positions, needs one value for each waypoint.")
    motion = Motion(waypoints, check_openings(rig, grippers), _TRAJECTORY_END)
    _check_start(rig, trajectory.expected_start)
    return motion


def _check_start(rig: Rig, expected: RobotState) -> None:
    state = rig.adapter.now().robot_state
    for arm in rig.robot.arms:
        if arm not in expected.joint_positions or arm not in expected.gripper_positions:
            raise ToolError(f"expected_start lacks the arm {arm!r}.")
        joints = np.abs(check_joints(rig, arm, expected.joint_positions[arm]) - state.joint_positions[arm]).max()
        if max(joints, abs(expected.gripper_positions[arm] - state.gripper_positions[arm])) > _STALE_START:
            raise ToolError("The robot is not where the trajectory starts. Plan again.", ErrorCode.STALE_PLAN)


@tool
def step(rig: Rig, action: RobotAction) -> StepResult:
    """Takes one tick toward joint targets. With `RobotAction({})` it waits for one tick."""
    waypoints, grippers = {}, {}
    for arm, command in action.arms.items():
        require("mode", command.mode, ["joint_position"])
        require("embodiment", command.embodiment, [rig.robot.embodiment])
        waypoints[arm] = check_joints(rig, arm, command.target)[None]
        if command.gripper_position is not None:
            grippers[arm] = np.array([command.gripper_position])
    end = rig.adapter.follow(Motion(waypoints, check_openings(rig, grippers), LAST_WAYPOINT))
    moment = rig.adapter.now()
    observation = defer(lambda: observe(moment, rig.robot.cameras))
    if end == "truncated":
        return StepResult(observation, truncated=True, ok=False, error=_OUT_OF_TICKS)
    return StepResult(observation, truncated=rig.adapter.ticks == rig.adapter.tick_limit)


@tool
def execute_trajectory(
    rig: Rig, trajectory: Trajectory | SynchronizedTrajectory, stop_on_termination: bool = True
) -> ExecutionResult:
    """Sends one waypoint a tick, then holds the last for up to 119 ticks, until every joint is within 0.01 rad.

    Otherwise it is a `timeout`. It needs `dt_s` 0.05, and `expected_start` within 0.02 of every arm and gripper, or it
    is a `stale_plan`. `stop_on_termination` has no effect, since no episode terminates early.
    """
    return follow(rig, _checked_motion(rig, trajectory))
