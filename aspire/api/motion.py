"""Moving to joints and poses."""

import math
from dataclasses import replace

from aspire.api.arguments import PoseLike, Steps, Targets, Tolerance
from aspire.api.execution import check_arrival, execute_trajectory, follow
from aspire.api.ik import joints_for
from aspire.api.planning import PLANNED_STEP_RAD, plan
from aspire.api.registry import tool
from aspire.api.rig import Rig, require
from aspire.contracts.errors import ToolError
from aspire.contracts.geometry import Pose
from aspire.contracts.motion import Motion, MotionStrategy, StopCondition
from aspire.contracts.results import ExecutionResult
from aspire.contracts.values import Joints

_HOME_ATTEMPTS = 4


@tool
def move_to_joints(
    rig: Rig, target: Joints, tolerance: Tolerance = 0.01, max_steps: Steps = 120, *, arm: str = "primary"
) -> ExecutionResult:
    """Drives straight at joint positions, until each is within `tolerance` (radians) or `max_steps` ticks are over."""
    waypoints = {arm: joints_for(rig, arm, target, rig.joints(arm))[None]}
    return follow(rig, Motion(waypoints, {}, StopCondition("joints", tolerance, max_steps - 1)))


@tool
def move_to_pose(
    rig: Rig,
    target_pose: PoseLike,
    tolerance: Tolerance = 0.01,
    max_steps: Steps = 120,
    *,
    arm: str = "primary",
    strategy: MotionStrategy | None = None,
) -> ExecutionResult:
    """Plans as `plan_motion` does (else `planner_failed`), executes that, and checks where the tool is.

    A plan that is longer than `max_steps` waypoints of 0.05 rad is an `invalid_request`. Ending more than `tolerance`
    (metres) or 10 degrees off is `controller_failed`. The arm lags behind an interpolated plan, so its tool
    may swing centimetres off the straight line: use `move_linear` next to objects. A move of over about 1 rad times out
    before the arm has arrived: call it again.
    """
    return move_synchronized(rig, {arm: target_pose}, tolerance, max_steps, strategy)


@tool
def move_synchronized(
    rig: Rig,
    targets: Targets,
    tolerance: Tolerance = 0.01,
    max_steps: Steps = 120,
    strategy: MotionStrategy | None = None,
) -> ExecutionResult:
    """Does what `move_to_pose` does for several arms at once, given a pose or joints for each."""
    trajectory = plan(rig, targets, strategy)
    steps = trajectory.waypoint_count
    if trajectory.collision_aware:  # Its waypoints lie closer, which makes the move no longer.
        steps = math.ceil(steps * rig.robot.joint_step_rad / PLANNED_STEP_RAD)
    if steps > max_steps:
        raise ToolError(f"The move needs {steps} waypoints, but max_steps is {max_steps}.")
    poses = {arm: target for arm, target in targets.items() if isinstance(target, Pose)}
    return check_arrival(rig, execute_trajectory(rig, trajectory), poses, tolerance)


@tool
def go_home(rig: Rig, *, arm: str = "primary") -> ExecutionResult:
    """Drives straight at the arm's starting joints, in up to four tries of 120 ticks."""
    require("arm", arm, rig.robot.arms)
    started = rig.adapter.ticks
    for _ in range(_HOME_ATTEMPTS):
        result = move_to_joints(rig, rig.robot.home_joints[arm], arm=arm)
        if result.ok or result.truncated:
            break
    return replace(result, steps_executed=rig.adapter.ticks - started)
