import numpy as np
import pytest

from aspire.episodes.diagnosis import EMPTY_OPENING
from support import recording_of

HEADER = """
import numpy as np
state = get_robot_state()
home, start = state.joint_positions["primary"], state.end_effector_poses["primary"].position
def down(offset):
    return Pose(start + offset, [0, 1, 0, 0], "robot_base")
def trajectory(**changes):
    fields = dict(joint_positions=[home + 0.01] * 3, dt_s=0.05, joint_names=state.joint_names["primary"],
                  planner="mine", collision_aware=False, expected_start=state)
    return Trajectory(**(fields | changes))
"""


def test_ik_and_the_simulator_agree_on_where_the_tool_is(result_of):
    missed_m, joint_error = result_of(
        HEADER
        + """
target = Pose(start + [0.05, 0.1, 0.05], tool_orientation([0.3, 0, -1], [0.4, 1, 0]), "robot_base")
state = move_to_joints(solve_ik(target).joint_positions).final_observation.robot_state
reached, joints = state.end_effector_poses["primary"], state.joint_positions["primary"]
result = [np.linalg.norm(reached.position - target.position), np.abs(solve_ik(reached).joint_positions - joints).max()]
"""
    )
    assert missed_m < 0.01
    assert joint_error < 1e-9


def test_pointing_down_and_closing_along_y_is_the_documented_quaternion(result_of):
    both = result_of("result = [tool_orientation([0, 0, -1], [0, side, 0]) for side in (1, -1)]")
    np.testing.assert_allclose(np.abs(both), [[0, 1, 0, 0]] * 2, atol=1e-12)


def test_move_to_pose_takes_a_pose_or_a_dict(result_of):
    moves = result_of(
        HEADER
        + """
back = {"position": start, "rpy_deg": [180, 0, 0], "frame": "robot_base"}
result = [move_to_pose(down([0, 0.05, 0])), move_to_pose(back)]
"""
    )
    assert [move["status"] for move in moves] == ["success"] * 2
    assert all(move["steps_executed"] > 5 and move["final_errors"]["position_m"] < 0.01 for move in moves)


def test_move_linear_keeps_to_its_line(run, adapter):
    record = run(HEADER + "move_to_pose(down(0))\nresult = move_linear(down([0.1, 0.2, 0.1]))")
    assert record.outcome.result["ok"]
    states = recording_of(record)["qpos"][-record.outcome.result["steps_executed"] :]
    path = np.array([adapter._cameras.posed(qpos).site("gripper0_grip_site").xpos.copy() for qpos in states])
    assert np.linalg.norm(np.cross(path - path[-1], [1, 2, 1]), axis=1).max() / np.sqrt(6) < 0.005


@pytest.mark.parametrize(("stop_on_contact", "ok"), [(True, True), (False, False)])
def test_move_linear_into_the_table_ends_early(result_of, stop_on_contact, ok):
    move = result_of(HEADER + f"result = move_linear(down([0, 0, -0.45]), stop_on_contact={stop_on_contact})")
    assert (move["ok"], move["diagnostics"]["end"]) == (ok, "stalled")
    assert move["final_errors"]["position_m"] > 0.1


@pytest.mark.parametrize(
    ("call", "status"),
    [
        ("move_to_pose(down([2, 0, 0]))", "planner_failed"),
        ("move_linear(down([1e300, 0, 0]))", "planner_failed"),
        ("move_to_pose(down([0, 0.3, 0]), max_steps=2)", "invalid_request"),
        ("move_to_pose(Pose(start, [0, 1, 0, 0], 'world'))", "invalid_request"),
        ("move_linear([down(0.01), Pose(start, [0, 1, 0, 0], 'world')])", "invalid_request"),
        ("move_to_joints(home[:6])", "invalid_request"),
        ("move_to_joints(home + 9)", "invalid_request"),
        ("close_gripper(arm='secondary')", "invalid_request"),
        ("set_gripper(0.5)", "unsupported"),
        ("set_gripper(2)", "invalid_request"),
        ("execute_trajectory(trajectory(joint_positions=[np.degrees(home)]))", "invalid_request"),
        ("execute_trajectory(trajectory(dt_s=0.1))", "invalid_request"),
        ("execute_trajectory(trajectory(embodiment='piper'))", "invalid_request"),
        ("execute_trajectory(trajectory(gripper_positions=[1]))", "invalid_request"),
        ("execute_trajectory(plan_motion(home, home + 0.1).trajectory)", "stale_plan"),
    ],
)
def test_a_bad_request_is_refused_before_anything_moves(run, call, status):
    outcome = run(f"{HEADER}result = {call}").outcome
    assert (outcome.result["ok"], outcome.result["status"], outcome.ticks) == (False, status, 0)


def test_a_trajectory_sends_a_waypoint_a_tick_and_holds_the_last_for_119(result_of):
    near, far = result_of(
        HEADER
        + """
near = execute_trajectory(trajectory(joint_positions=[home] * 7))
result = [near, execute_trajectory(trajectory(joint_positions=[home + [0, 0, 0, 0, 0, 0, 1.5]] * 3))]
"""
    )
    assert (near["status"], near["steps_executed"]) == ("success", 7)
    assert (far["status"], far["steps_executed"]) == ("timeout", 3 + 119)


def test_go_home_tries_again_and_estimate_ticks_is_close(result_of):
    estimate, move = result_of(
        HEADER
        + "move_to_joints(home + [0, 0, 0, 0, 0, 0, 1.5], max_steps=300)\nresult = [estimate_ticks(home), go_home()]"
    )
    assert move["ok"]
    assert move["steps_executed"] > 120
    assert estimate == pytest.approx(move["steps_executed"], rel=0.15)


def test_the_gripper_command_is_held_through_later_moves(result_of):
    assert (
        result_of(HEADER + "close_gripper()\ngo_home()\nmove_to_joints(home + 0.1)\nresult = get_robot_state()")[
            "gripper_positions"
        ]["primary"]
        < EMPTY_OPENING
    )


def test_opening_lets_go_of_an_object_nearly_as_wide_as_the_gripper(result_of):
    held, opened = result_of(
        """
from skills import grasp_from_above, locate_object
grasp_from_above(locate_object("alphabet soup"))
result = [get_robot_state().gripper_positions, open_gripper().final_observation.robot_state.gripper_positions]
""",
        task="libero_object_swap:0",
    )
    assert 0.7 < held["primary"] < 0.9
    assert opened["primary"] >= 0.95


def test_motion_is_truncated_at_the_tick_limit(run):
    outcome = run(
        HEADER + "result = [move_to_joints(home + 0.5), open_gripper(), get_task_context()]", tick_limit=20
    ).outcome
    first, second, context = outcome.result
    assert [(move["status"], move["truncated"], move["steps_executed"]) for move in (first, second)] == [
        ("truncated", True, 20),
        ("truncated", True, 0),
    ]
    assert context["metadata"] == {"episode_max_steps": 20, "episode_steps_used": 20, "episode_steps_remaining": 0}
    assert (outcome.termination_reason, outcome.program_ok) == ("tick_limit", True)
