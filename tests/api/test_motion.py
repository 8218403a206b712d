import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from aspire.api import Rig
from aspire.api.execution import check_arrival
from aspire.api.motion import go_home
from aspire.contracts.observation import EMPTY_OPENING
from aspire.contracts.results import ExecutionResult
from aspire.episodes.record import recording_of
from aspire.scene.transforms import pose_of, transform
from support import calls_of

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
    flipped = result_of("result = tool_orientation([0, 0, -1], [0, 1, 0], flipped=True)")
    assert np.abs(flipped) == pytest.approx([0, 0, 1, 0])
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
    path = np.array([adapter.cameras.posed(qpos).site("gripper0_grip_site").xpos.copy() for qpos in states])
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
        ("move_arc(start, [0, 0, 0], 1)", "invalid_request"),
        ("move_to_pose(down(0.01), strategy=MotionStrategy(ik_solver='ikfast'))", "invalid_request"),
        ("move_to_pose(down(0.01), strategy=MotionStrategy(None, 'curobo', None, 1e-300))", "invalid_request"),
        ("move_synchronized({'primary': down(0.01), 'left': home})", "invalid_request"),
        ("set_grippers({'primary': 0.5})", "unsupported"),
        ("execute_trajectory(trajectory(joint_positions=np.zeros((0, 7)), gripper_positions=[]))", "invalid_request"),
        ("execute_trajectory(trajectory(joint_names=['a'] * 7))", "invalid_request"),
        ("move_synchronized({'primary': [*start, 0, 1, 0, 0]})", "invalid_request"),
        ("execute_trajectory(plan_motion(down(9)).trajectory)", "invalid_request"),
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


def test_a_libero_gripper_call_ends_within_005_of_its_target_or_after_five_still_ticks(run):
    record = run(
        """
from skills import grasp_from_above, locate_object
grasp_from_above(locate_object("alphabet soup"))
result = [close_gripper(), open_gripper(), open_gripper()]
""",
        task="libero_object_swap:0",
    )
    again, *_, opened = record.outcome.result
    openings = recording_of(record)["qpos"][:, 7] / 0.04
    assert (again["ok"], again["steps_executed"], again["diagnostics"]["end"]) == (True, 5, "stalled")
    assert 0.7 < again["final_observation"]["robot_state"]["gripper_positions"]["primary"] < 0.9
    assert opened["final_observation"]["robot_state"]["gripper_positions"]["primary"] == pytest.approx(openings[-1])
    assert openings[-2] < 0.95 <= openings[-1]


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


def test_a_joint_moves_at_most_0008_rad_a_tick_and_a_quarter_turn_takes_215(run):
    record = run(HEADER + "result = move_to_joints(home + [0, 0, 0, 0, 0, 0, np.pi / 2], max_steps=300)")
    assert record.outcome.result["steps_executed"] == pytest.approx(215, abs=5)
    assert 0.007 < np.abs(np.diff(recording_of(record)["qpos"][:, :7], axis=0)).max() <= 0.008


def test_move_to_joints_times_out_after_max_steps_and_may_push_against_a_limit(result_of):
    move = result_of(HEADER + "result = move_to_joints(home + [0, 0, 0, 0, 0, 0, 3], max_steps=9)")
    assert (move["status"], move["error"]["code"], move["steps_executed"]) == ("timeout", "timeout", 9)
    assert "still moving" in move["error"]["message"]


def test_a_joint_at_its_limit_is_named(result_of):
    move = result_of(HEADER + "result = move_to_joints(home + [0, 0, 0, 0, 0, 0, 3], max_steps=400)")
    assert move["error"]["message"].endswith("Something holds the arm still. Joint 7 is at its limit.")


def test_a_blocked_move_says_so(result_of):
    move = result_of(HEADER + "result = [move_to_pose(down([0, 0, -0.35])) for _ in range(2)][1]")
    assert (move["status"], "Something holds the arm still" in move["error"]["message"]) == ("timeout", True)


def test_a_result_in_the_place_of_its_value_is_explained(result_of):
    assert "a PlanResult was given whole" in result_of(
        HEADER + "result = execute_trajectory(plan_motion(home)).error.message"
    )


def test_a_blocked_path_fails_even_if_it_ends_where_the_tool_is(result_of):
    move = result_of(
        HEADER
        + """
move_linear(down([0, 0, -0.45]), stop_on_contact=True)
here = get_robot_state().end_effector_poses["primary"]
result = move_linear([Pose(here.position - [0, 0, 0.1], here.quaternion_wxyz, here.frame), here], 0.02)
"""
    )
    assert "blocked the path" in move["error"]["message"]


def test_a_plan_interpolates_at_005_rad_a_waypoint_and_a_collision_free_one_can_be_slowed(result_of):
    plans = result_of(
        HEADER
        + """
strategies = [MotionStrategy(None, name, None, 0.5, 0.01) for name in (None, "collision_free")]
result = [plan_motion(home + [0.489, 0, 0, 0, 0, 0, 0.1], strategy=strategy).value for strategy in strategies]
"""
    )
    assert [len(plan["joint_positions"]) for plan in plans] == [10, 98]
    np.testing.assert_allclose(
        np.diff(plans[0]["joint_positions"], axis=0), [[0.0489, 0, 0, 0, 0, 0, 0.01]] * 9, atol=1e-12
    )
    assert (plans[0]["planner"], plans[0]["collision_aware"], plans[0]["dt_s"]) == ("interpolation", False, 0.05)


def test_move_to_pose_fails_outside_its_tolerance(result_of):
    move = result_of(HEADER + "result = move_to_pose(down([0, 0.05, 0]), tolerance=1e-5)")
    assert (move["status"], move["steps_executed"] > 5) == ("controller_failed", True)


def test_arriving_more_than_ten_degrees_off_is_a_controller_failure(adapter, config):
    adapter.reset(1001, "seeded", 0)
    rig = Rig(adapter, config.conditions)
    tool = rig.tool_pose("primary")
    turned = [
        tool.as_matrix() @ transform(np.zeros(3), Rotation.from_euler("z", a, degrees=True).as_matrix())
        for a in (9, 11)
    ]
    results = [check_arrival(rig, ExecutionResult(), {"primary": pose_of(pose, tool.frame)}, 0.01) for pose in turned]
    assert [result.status for result in results] == ["success", "controller_failed"]


def test_a_trajectory_is_stale_once_a_joint_or_the_gripper_is_002_off(result_of):
    statuses = result_of(
        HEADER
        + """
def expecting(joint, gripper):
    fields = [{"primary": home + joint}, state.joint_velocities, state.end_effector_poses]
    fields += [{"primary": state.gripper_positions["primary"] - gripper}, state.joint_names, "robot_base", 0, ""]
    return execute_trajectory(trajectory(joint_positions=[home], expected_start=RobotState(*fields))).status
result = [expecting(0.021, 0), expecting(0, 0.021), expecting(0.019, 0.019)]
"""
    )
    assert statuses == ["stale_plan", "stale_plan", "success"]


def test_go_home_gives_up_after_four_tries(adapter, config, monkeypatch):
    adapter.reset(1001, "seeded", 1000)
    rig = Rig(adapter, config.conditions)
    monkeypatch.setitem(rig.robot.home_joints, "primary", rig.joints("primary") + np.array([0, 0, 0, 0, 0, 0, 3]))
    result = go_home(rig)
    assert (result.status, result.steps_executed) == ("timeout", 4 * 120)


@pytest.mark.parametrize("turn_tool", [True, False])
def test_move_arc_keeps_to_its_circle(run, adapter, turn_tool):
    record = run(
        HEADER + f"move_linear(down(0))\nresult = move_arc(start + [0.1, 0, 0], [0, 0, 2], 0.8, turn_tool={turn_tool})"
    )
    recording, ticks = recording_of(record), record.outcome.result["steps_executed"]
    tools = np.array([adapter.recall(recording, -tick).tools_in_base()[0] for tick in range(ticks, 0, -1)])
    spokes = tools[:, :3, 3] - tools[0, :3, 3] - [0.1, 0, 0]
    np.testing.assert_allclose(np.linalg.norm(spokes, axis=1), 0.1, atol=0.004)
    np.testing.assert_allclose(spokes[-1], [-0.1 * np.cos(0.8), -0.1 * np.sin(0.8), 0], atol=0.005)
    turn = Rotation.from_matrix(tools[-1, :3, :3] @ tools[0, :3, :3].T).as_rotvec()
    np.testing.assert_allclose(turn, [0, 0, 0.8 * turn_tool], atol=0.02)


def test_a_loop_of_steps_equals_a_trajectory_and_is_traced_as_one_call(run):
    waypoints = HEADER + "path = [home + 0.004 * tick for tick in range(30)]\n"
    loop = run(
        waypoints
        + """
steps = []
for joints in path:
    steps.append(step(RobotAction({"primary": ArmCommand("joint_position", joints, 0)})))
    get_robot_state()
result = [steps[4], steps[4].observation.cameras["agentview"].timestamp_s]
"""
    )
    whole = run(waypoints + "execute_trajectory(trajectory(joint_positions=path, gripper_positions=[0] * 30))")
    np.testing.assert_array_equal(recording_of(loop)["qpos"], recording_of(whole)["qpos"][:31])
    fifth, seconds = loop.outcome.result
    assert (fifth["ok"], fifth["terminated"], fifth["truncated"], fifth["reward"], seconds) == (
        True,
        False,
        False,
        None,
        0.25,
    )
    assert fifth["observation"]["robot_state"]["joint_positions"]["primary"] == pytest.approx(
        recording_of(loop)["qpos"][5, :7]
    )
    traced = [(call["tool"], call["repeats"], call["ticks"]) for call in calls_of(loop)[1:]]
    assert traced == [("step", 30, [0, 30]), ("get_robot_state", 1, [30, 30])]


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("ArmCommand('velocity', home)", "invalid_request"),
        ("ArmCommand('joint_position', home[:3])", "invalid_request"),
        ("ArmCommand('joint_position', home, embodiment='robosuite')", "invalid_request"),
        ("ArmCommand('joint_position', home, 0.3)", "unsupported"),
    ],
)
def test_a_bad_step_is_refused(run, command, code):
    outcome = run(f"{HEADER}result = step(RobotAction({{'primary': {command}}}))").outcome
    assert (outcome.result["error"]["code"], outcome.ticks) == (code, 0)


def test_steps_say_when_the_ticks_have_run_out(result_of):
    steps = result_of("result = [step(RobotAction({})) for _ in range(3)]", tick_limit=2)
    assert [(step["ok"], step["truncated"]) for step in steps] == [(True, False), (True, True), (False, True)]
