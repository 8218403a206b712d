"""The rules of motion that are particular to Robosuite."""

import numpy as np
import pytest

from aspire.episodes.record import recording_of
from support import TWO_ARMS, WIPE

HEADER = """
import numpy as np
state = get_robot_state()
joints, tools = state.joint_positions, state.end_effector_poses
def raised(arm, height):
    return Pose(tools[arm].position + [0, 0, height], tools[arm].quaternion_wxyz, "robot0_base")
def both(**changes):
    fields = dict(joint_positions={arm: [joints[arm]] * 3 for arm in state.arms}, dt_s=0.05, planner="mine",
                  joint_names=state.joint_names, collision_aware=False, expected_start=state)
    return SynchronizedTrajectory(**(fields | changes))
"""


def test_both_arms_are_in_the_first_ones_frame_with_the_grip_sites_orientation(result_of):
    state, down, ik = result_of(
        HEADER
        + "result = [state, tool_orientation([0, 0, -1], [0, 1, 0]), solve_ik(tools['secondary'], arm='secondary')]",
        task=TWO_ARMS,
    )
    first, second = (state["end_effector_poses"][arm]["position"] for arm in ("primary", "secondary"))
    assert (state["base_frame"], state["embodiment"]) == ("robot0_base", "robosuite")
    assert state["joint_names"]["secondary"] == [f"panda_joint{number}" for number in range(1, 8)]
    np.testing.assert_allclose(second, [1.12 - first[0], -first[1], first[2]], atol=1e-6)
    np.testing.assert_allclose(np.abs(down), [0, 0.707, 0.707, 0], atol=1e-3)
    assert abs(np.dot(down, state["end_effector_poses"]["primary"]["quaternion_wxyz"])) > 0.99
    assert (ik["arm"], ik["joint_positions"]) == ("secondary", pytest.approx(state["joint_positions"]["secondary"]))


def test_arms_move_together_to_a_pose_and_to_joints(run):
    record = run(
        HEADER
        + """
targets = {"primary": raised("primary", 0.1), "secondary": joints["secondary"] + 0.1}
plan = plan_synchronized_motion(targets).value
result = [plan.waypoint_count, plan.joint_positions, move_synchronized(targets)]
""",
        task=TWO_ARMS,
    )
    count, waypoints, move = record.outcome.result
    assert count == len(waypoints["primary"]) == len(waypoints["secondary"]) > 2
    assert (move["status"], move["final_errors"]["position_m"] < 0.01) == ("success", True)
    sent = recording_of(record)["joint_targets"][:count]
    np.testing.assert_array_equal(sent, np.stack([waypoints["primary"], waypoints["secondary"]], axis=1))


def test_idle_arms_and_gripper_calls_hold_the_last_commanded_target(run):
    record = run(
        HEADER
        + """
step(RobotAction({"secondary": ArmCommand("joint_position", joints["secondary"] + 0.1)}))
result = [close_gripper(arm="secondary"), set_grippers({"primary": 0, "secondary": 1})]
move_to_joints(joints["primary"] + 0.1)
""",
        task=TWO_ARMS,
    )
    recording = recording_of(record)
    assert [(move["ok"], move["steps_executed"]) for move in record.outcome.result] == [(True, 30), (True, 1)]
    assert len(np.unique(recording["joint_targets"][:, 1], axis=0)) == 1
    assert len(np.unique(recording["joint_targets"][:32, 0], axis=0)) == 1
    assert recording["gripper_commands"][[0, 1, 30, 31, -1]].tolist() == [[1, 1], [1, 0], [1, 0], [0, 1], [0, 1]]


@pytest.mark.parametrize(
    ("call", "status"),
    [
        ("both(gripper_positions={'secondary': [0, 0, 0]})", "success"),
        ("both(gripper_positions={'secondary': [0]})", "invalid_request"),
        (
            "both(joint_positions={'primary': [joints['primary']], 'secondary': [joints['secondary']] * 2})",
            "invalid_request",
        ),
        ("both(joint_positions={})", "invalid_request"),
        ("both(embodiment='libero')", "invalid_request"),
        ("close_gripper(arm='secondary') and both()", "stale_plan"),
    ],
)
def test_a_synchronized_trajectory_is_checked_for_every_arm(result_of, call, status):
    move = result_of(f"{HEADER}result = execute_trajectory({call})", task=TWO_ARMS)
    assert (move["status"], move["steps_executed"]) == (status, 3 * (status == "success"))


def test_the_wiper_has_no_gripper_to_control(result_of):
    state, moves, controller = result_of(
        "moves = [open_gripper(), set_grippers({'primary': 0})]\n"
        "result = [get_robot_state(), moves, robosuite.get_controller_metadata()]",
        task=WIPE,
    )
    assert state["gripper_positions"] == {"primary": 1.0}
    assert [(move["status"], move["steps_executed"]) for move in moves] == [("unsupported", 0)] * 2
    assert (controller["action_dimension"], controller["controllable_gripper_arms"]) == (7, [])
