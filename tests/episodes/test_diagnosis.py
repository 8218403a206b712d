import pytest

from support import BOWL_ON_PLATE

HEADER = (
    "p = get_robot_state().end_effector_poses['primary']; at = lambda *d: Pose(p.position + d, [0, 1, 0, 0], p.frame)\n"
)
CASES = {
    "nothing_found": (HEADER + "found = localize_object('banana')\nfound.geometry.pose", 2),
    "unreachable": (HEADER + "localize_object('banana')\nmove_to_pose(at(2, 0, 0))", 3),
    "stalled": (HEADER + "move_linear(at(0, 0, -0.45))", 2),
    "closed_on_nothing": (HEADER + "close_gripper()\nmove_linear(at(0, 0, 0.05))", 2),
    "out_of_ticks": (HEADER + "for side in [1, 0] * 9: move_linear(at(0, 0.2 * side, 0))", 2),
    "program_error": (HEADER + "try: estimate_ticks(at(2, 0, 0))\nexcept ValueError: pass\n1 / 0", 4),
    "goal_missed": (HEADER + "localize_object('banana')\nmove_linear(at(0, 0, 0.05))", None),
}


@pytest.mark.parametrize("failure", CASES)
def test_the_first_thing_that_went_wrong_is_named(run, failure):
    source, line = CASES[failure]
    diagnosis = run(source, tick_limit=300).outcome.diagnosis
    assert (diagnosis.failure, diagnosis.line) == (failure, line)


def test_a_drop_is_placed_in_the_skill_where_it_showed(run):
    source = BOWL_ON_PLATE.read_text().replace('"plate"', '"cabinet"').replace('"bowl"', '"plate"')
    diagnosis = run(source, task="libero_goal_task:4").outcome.diagnosis
    assert (diagnosis.failure, diagnosis.skill, diagnosis.line) == ("dropped", "carry_over", 6)


def test_success_is_asked_however_the_program_ends(run):
    outcome = run(BOWL_ON_PLATE.read_text() + "raise RuntimeError('late')").outcome
    assert (outcome.task_success, outcome.program_ok, outcome.diagnosis) == (True, False, None)


def test_a_move_that_worked_when_repeated_is_not_blamed(run):
    move = "move_to_joints(get_robot_info().home_joints['primary'] + 0.1, max_steps=12)\n"
    assert [run(move * tries).outcome.diagnosis.failure for tries in (1, 2)] == ["stalled", "goal_missed"]
