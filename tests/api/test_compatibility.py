"""The names, the order of arguments and the fields that programs written for ASPIRE v1.0 rely on."""

import dataclasses
import inspect
import json
import re
from pathlib import Path

import numpy as np
import pytest

from aspire.api import TOOLS
from aspire.api.reference import api_reference
from aspire.contracts.errors import ErrorCode
from aspire.contracts.results import ExecutionStatus
from aspire.contracts.values import Value
from support import TWO_ARMS, calls_of

SIGNATURES = """
get_task_context()
get_observation(camera_names=None)
get_robot_state()
segment_text(camera_name, text)
segment_points(camera_name, points_px)
mask_to_point_cloud(mask, camera_name, target_frame=None)
crop_point_cloud(point_cloud, lower_xyz, upper_xyz)
estimate_geometry(point_cloud)
localize_object(query, *, camera_name=None, target_frame=None)
generate_grasps(camera_name, mask, *, backend=None, max_candidates=5, arm=None)
select_grasp(grasps, strategy='top_down')
solve_ik(target_pose, seed_joints=None, *, arm='primary', backend=None)
plan_motion(goal, start_joints=None, *, arm='primary', strategy=None, target_point_cloud=None)
plan_synchronized_motion(targets, strategy=None)
step(action)
execute_trajectory(trajectory, stop_on_termination=True)
move_to_joints(target, tolerance=0.01, max_steps=120, *, arm='primary')
move_to_pose(target_pose, tolerance=0.01, max_steps=120, *, arm='primary', strategy=None)
move_synchronized(targets, tolerance=0.01, max_steps=120, strategy=None)
set_gripper(position, *, arm='primary')
set_grippers(positions)
open_gripper(*, arm='primary')
close_gripper(*, arm='primary')
go_home(*, arm='primary')
"""
PLAN = "joint_positions dt_s joint_names planner collision_aware expected_start"
FIELDS = {
    "Pose": "position quaternion_wxyz frame .position_m .as_matrix",
    "MotionStrategy": "ik_solver trajectory_planner pose_planner time_dilation_factor interpolation_dt_s"
    " maximum_trajectory_dt_s",
    "ArmCommand": "mode target gripper_position embodiment",
    "RobotAction": "arms",
    "Trajectory": f"{PLAN} arm gripper_positions embodiment .waypoints",
    "SynchronizedTrajectory": f"{PLAN} gripper_positions embodiment .waypoint_count",
    "TaskContext": "suite task_id task_name language family metadata",
    "Observation": "cameras robot_state task_context timestamp_s",
    "CameraObservation": "rgb depth_m intrinsics frame camera_pose timestamp_s",
    "RobotState": "joint_positions joint_velocities end_effector_poses gripper_positions joint_names base_frame"
    " timestamp_s embodiment .arms",
    "Segmentation": "mask label score camera_name frame box_xyxy",
    "SegmentationSet": "segmentations .value .ok .error .diagnostics",
    "PointCloud": "points frame colors",
    "ObjectGeometry": "pose extents point_count .frame",
    "GraspCandidate": "pose score width_m approach_distance_m metadata .frame .transform",
    "GraspSet": "grasps .value .ok .error .diagnostics",
    "LocalizationResult": "geometry segmentation point_cloud .value .ok .error .diagnostics",
    "IKResult": "joint_positions arm embodiment .value .ok .error .diagnostics",
    "PlanResult": "trajectory .value .ok .error .diagnostics",
    "SynchronizedPlanResult": "trajectory .value .ok .error .diagnostics",
    "StepResult": "observation terminated truncated reward .ok .error .diagnostics",
    "ExecutionResult": "steps_executed status final_observation terminated truncated final_errors"
    " .ok .error .diagnostics",
    "ApiError": "code message recoverable details",
}
ONE_OF_EACH = """
import numpy as np
found, seen = localize_object("plate"), get_observation()
state, masks, pose = seen.robot_state, segment_text("agentview", "bowl"), seen.robot_state.end_effector_poses["primary"]
grasps = generate_grasps("agentview", masks.value[0])
plan, together = plan_motion(pose), plan_synchronized_motion({"primary": pose})
command = ArmCommand("joint_position", state.joint_positions["primary"])
values = [
    pose, MotionStrategy(), command, RobotAction({"primary": command}), plan, plan.value, together, together.value,
    seen, seen.task_context, seen.cameras["agentview"], state, masks, masks.value[0], found, found.point_cloud,
    found.value, grasps, grasps.value[0], solve_ik(pose), step(RobotAction({})), go_home(),
    localize_object("banana").error,
]
"""


@pytest.mark.parametrize("signature", SIGNATURES.strip().splitlines())
def test_each_tool_takes_its_arguments(signature):
    name = signature.partition("(")[0]
    bare = [parameter.replace(annotation=parameter.empty) for parameter in TOOLS[name].signature.parameters.values()]
    assert f"{name}{inspect.Signature(bare)}" == signature


@pytest.mark.parametrize("name", FIELDS)
def test_fields_are_in_positional_order(name):
    positional = [field.name for field in dataclasses.fields(Value.types[name]) if not field.kw_only]
    assert positional == [field for field in FIELDS[name].split() if not field.startswith(".")]


def test_every_field_reaches_a_program_frozen_and_read_only(result_of):
    empty, changed, writable, kinds = result_of(
        f"{ONE_OF_EACH}fields = {FIELDS!r}"
        + """
empty, changed, writable = [], [], []
for value in values:
    for name in fields[type(value).__name__].replace(".", "").split():
        content = getattr(value, name)
        empty += [name] * (content is None)
        writable += [name] * (isinstance(content, np.ndarray) and content.flags.writeable)
try:
    pose.frame = "world"
    changed.append("frame")
except AttributeError:
    pass
result = [sorted(set(empty)), changed, writable, [type(value).__name__ for value in values]]
"""
    )
    assert sorted(kinds) == sorted(FIELDS)
    unset = (
        "gripper_position gripper_positions ik_solver interpolation_dt_s maximum_trajectory_dt_s time_dilation_factor"
    )
    assert empty == sorted(["error", "reward", *unset.split()])
    assert (changed, writable) == ([], ["transform"])  # That one is made anew for each reader.


def test_statuses_and_codes_print_as_programs_compare_them(result_of):
    statuses = "success terminated truncated timeout cancelled stale_plan planner_failed controller_failed"
    assert [status.value for status in ExecutionStatus] == [
        *statuses.split(),
        "invalid_request",
        "unsupported",
        "failed",
    ]
    codes = """invalid_request not_found perception_failed no_segmentation point_cloud_failed grasp_failed no_grasp
        ik_failed ik_unreachable planning_failed execution_failed controller_failed provider_error
        provider_unavailable adapter_failed timeout cancelled terminated truncated stale_plan safety_interlock
        unsupported internal"""
    assert [code.value for code in ErrorCode] == codes.split()
    program = (
        "status = move_to_joints([0] * 7, max_steps=1).status\nresult = [str(status), status == 'timeout', status]"
    )
    assert result_of(program) == ["ExecutionStatus.TIMEOUT", True, "timeout"]


def test_frames_cameras_and_time(result_of):
    seen = result_of("move_to_joints([0] * 7, max_steps=3)\nresult = get_observation()")
    state, camera = seen["robot_state"], seen["cameras"]["robot0_eye_in_hand"]
    assert list(seen["cameras"]) == ["agentview", "robot0_eye_in_hand"]
    assert (camera["frame"], camera["camera_pose"]["frame"]) == ("camera/robot0_eye_in_hand", "robot_base")
    assert seen["timestamp_s"] == state["timestamp_s"] == camera["timestamp_s"] == pytest.approx(0.15)
    assert state["joint_names"] == {"primary": [f"robot0_joint{number}" for number in range(1, 8)]}
    assert (state["base_frame"], state["embodiment"]) == ("robot_base", "libero")
    assert np.abs(state["joint_velocities"]["primary"]).max() > 0.05


def test_each_benchmark_has_its_namespace(run, result_of):
    shared = {"family", "language", "task_id", "task_name", "task_ref"}
    task, controller = result_of("result = [libero.get_task_metadata(), libero.get_controller_metadata()]")
    assert set(task) == shared | {"suite", "init_state_count"}
    assert (task["suite"], task["task_id"], task["init_state_count"]) == ("libero_goal_swap", 8, 50)
    keys = """action_dimension action_lower_bounds action_upper_bounds arm_names base_frame camera_names controller
        control_frequency_hz control_period_s gripper_semantics controllable_gripper_arms supported_action_modes"""
    assert set(controller) == set(keys.split())
    assert (controller["action_dimension"], controller["control_frequency_hz"]) == (8, 20)
    assert "NameError" in run("robosuite.get_task_metadata()").outcome.error
    task = result_of("result = robosuite.get_task_metadata()", task=TWO_ARMS)
    assert set(task) == shared | {"arms", "camera_names", "environment", "robots", "suite_name"}
    assert task["camera_names"] == ["agentview", "robot0_eye_in_hand", "robot1_eye_in_hand"]


def test_foreign_back_ends_map_to_ours_and_the_record_says_so(run):
    record = run("""
tool = get_robot_state().end_effector_poses["primary"]
solve_ik(tool, backend="pyroki")
plan = plan_motion(tool, strategy=MotionStrategy(pose_planner="curobo-integrated")).trajectory
generate_grasps("agentview", localize_object("bowl").segmentation, backend="contact-graspnet", max_candidates=1)
result = [plan.planner, plan.collision_aware, solve_ik(tool, backend="ikfast").error.message]
""")
    planner, aware, refusal = record.outcome.result
    assert (planner, aware) == ("collision_free", True)
    assert re.search(r"'ikfast'.*Valid choices: mink, mink-restarts, pyroki, curobo", refusal)
    assert calls_of(record)[1]["backends"] == {"ik_solvers": {"pyroki": "mink"}}
    assert json.loads(record.files["run.json"])["backends"] == {
        "ik_solvers": {"pyroki": "mink", "curobo-integrated": "mink-restarts", "mink": "mink"},
        "planners": {"curobo-integrated": "collision_free"},
        "graspers": {"contact-graspnet": "antipodal"},
    }


def test_the_manuals_reference_is_the_generated_one():
    manual = Path(__file__).parents[2] / "docs/api-reference.md"
    assert manual.read_text() == api_reference(), "Run: aspire api > docs/api-reference.md"
    assert all(f"\n{name}(" in api_reference() for name in TOOLS)


def test_values_compare_sort_and_annotate_as_programs_expect(result_of):
    assert all(
        result_of("""
def best(found: SegmentationSet) -> Segmentation:
    return max((each.score, each) for each in found.value)[1]
drawers, state = segment_text("agentview", "drawer"), get_robot_state()
command = ArmCommand("joint_position", list(state.joint_positions["primary"]), None, None)
result = [
    best(drawers) == drawers.value[0] != drawers.value[1], drawers.value.index(drawers.value[2]) == 2,
    best(drawers).label == "drawer", state == get_robot_state(), command.embodiment == "libero",
]
""")
    )
