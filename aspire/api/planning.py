"""Planning, without moving."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from aspire.api.arguments import PoseLike, Targets, check_joints
from aspire.api.ik import joints_for
from aspire.api.registry import tool
from aspire.api.rig import Rig, require
from aspire.api.sensing import get_observation, observe
from aspire.contracts.errors import ToolError
from aspire.contracts.geometry import PointCloud, Pose
from aspire.contracts.motion import MotionStrategy, SynchronizedTrajectory, Trajectory
from aspire.contracts.providers import PlanRequest
from aspire.contracts.results import PlanResult, SynchronizedPlanResult
from aspire.contracts.values import Floats, Joints
from aspire.stopwatch import charged_to

PLANNED_STEP_RAD = 0.05

_INTERPOLATION, _COMPOSED = "interpolation", "composed"
_MAX_WAYPOINTS = 100_000


def resample(corners: Floats, step_rad: float) -> Floats:
    """Returns evenly timed waypoints along a joint path, without its start, that move no joint by more than a step."""
    travelled = np.concatenate([[0], np.abs(np.diff(corners, axis=0)).max(axis=1).cumsum()])
    if travelled[-1] >= _MAX_WAYPOINTS * step_rad:
        raise ToolError(f"At that speed the move needs over {_MAX_WAYPOINTS:,} waypoints.")
    stops = np.linspace(0, travelled[-1], max(math.ceil(travelled[-1] / step_rad), 1) + 1)[1:]
    return np.column_stack([np.interp(stops, travelled, joint) for joint in corners.T])


def plan(
    rig: Rig,
    targets: Mapping[str, Pose | Floats],
    strategy: MotionStrategy | None,
    starts: Mapping[str, Floats] | None = None,
    exempt: PointCloud | None = None,
) -> SynchronizedTrajectory:
    """Returns the trajectory on which some arms reach their targets together, from `starts` or from where they are."""
    strategy, tick_s = strategy or MotionStrategy(), rig.robot.tick_s
    asked = _planner_name(rig, strategy, any(isinstance(target, Pose) for target in targets.values()))
    state = rig.adapter.now().robot_state
    state = replace(state, joint_positions=state.joint_positions | dict(starts or {}))
    # A planner that comes with IK of its own, as cuRobo does, brings that along.
    solver = strategy.ik_solver or (asked if asked in rig.conditions.aliases.ik_solvers else None)
    goals = {}
    for arm, target in targets.items():
        require("arm", arm, rig.robot.arms)
        goals[arm] = joints_for(rig, arm, target, state.joint_positions[arm], solver)

    step_rad = PLANNED_STEP_RAD
    corners: Mapping[str, Floats] = {arm: np.array([state.joint_positions[arm], goal]) for arm, goal in goals.items()}
    if asked != _INTERPOLATION:
        if exempt:
            require("frame", exempt.frame, [rig.robot.base_frame])
        seen = get_observation(rig), observe(rig.first_moment, rig.robot.cameras[:1])
        commands = rig.adapter.recording()["gripper_commands"][-1:].ravel()
        closed = [arm for arm, command in zip(rig.robot.arms, commands, strict=False) if command == 0]
        touchable = exempt.points if exempt else np.empty((0, 3))
        request = PlanRequest(state.joint_positions, goals, *seen, closed, touchable)
        with charged_to("providers"):
            corners = rig.planner(asked).plan(request)
        slowing = (strategy.time_dilation_factor or 1) * (strategy.interpolation_dt_s or tick_s) / tick_s
        step_rad = min(step_rad * slowing, rig.robot.joint_step_rad)  # Any faster, and the arm would leave the path.

    waypoints = resample(np.hstack(list(corners.values())), step_rad)
    columns = np.cumsum([path.shape[1] for path in corners.values()])[:-1]
    return SynchronizedTrajectory(
        joint_positions=dict(zip(corners, np.hsplit(waypoints, columns), strict=True)),
        dt_s=tick_s,
        joint_names={arm: rig.robot.joint_names[arm] for arm in corners},
        planner=rig.resolve("planners", asked, _INTERPOLATION),
        collision_aware=asked != _INTERPOLATION,
        expected_start=state,
        embodiment=rig.robot.embodiment,
    )


def _planner_name(rig: Rig, strategy: MotionStrategy, to_pose: bool) -> str:
    """Checks every name in a strategy, also those that this move does not need."""
    rig.resolve("ik_solvers", strategy.ik_solver or rig.conditions.ik)
    for_joints, for_poses = strategy.trajectory_planner or _INTERPOLATION, strategy.pose_planner or _COMPOSED
    rig.resolve("planners", for_joints, _INTERPOLATION)
    rig.resolve("planners", for_poses, _COMPOSED)
    return for_poses if to_pose and for_poses != _COMPOSED else for_joints


@tool
def plan_motion(
    rig: Rig,
    goal: PoseLike | Joints,
    start_joints: Joints | None = None,
    *,
    arm: str = "primary",
    strategy: MotionStrategy | None = None,
    target_point_cloud: PointCloud | None = None,
) -> PlanResult:
    """Plans a move to a pose or to joints: by default a line in joint space at 0.05 rad a waypoint, avoiding nothing.

    With `MotionStrategy(trajectory_planner="collision_free")` it goes around what the cameras see, the robot itself
    and what it holds, as fast as the arm can track. Only the object in `target_point_cloud` may then be touched.
    """
    starts = {} if start_joints is None else {arm: check_joints(rig, arm, start_joints)}
    planned = plan(rig, {arm: goal}, strategy, starts, target_point_cloud)
    shared = {name: getattr(planned, name) for name in ("planner", "collision_aware", "expected_start", "embodiment")}
    return PlanResult(
        Trajectory(planned.joint_positions[arm], planned.dt_s, planned.joint_names[arm], arm=arm, **shared)
    )


@tool
def plan_synchronized_motion(
    rig: Rig, targets: Targets, strategy: MotionStrategy | None = None
) -> SynchronizedPlanResult:
    """Plans for a pose or joints for each of several arms, which start and arrive together."""
    return SynchronizedPlanResult(plan(rig, targets, strategy))
