import numpy as np
import pytest

from aspire.episodes.record import recording_of
from aspire.providers.antipodal.hand import measure_hand
from aspire.providers.antipodal.pinches import find_pinches
from support import LIFT, PROGRAMS, TASK

LIFTING = """
open_gripper()
grasp = generate_grasps("agentview", segment_text("agentview", PHRASE).value[0]).grasps[0]
pose = grasp.pose
def moved(offset):
    return Pose(pose.position + offset, pose.quaternion_wxyz, pose.frame)
before = moved(-grasp.approach_distance_m * grasp.transform[:3, 2])
move_to_pose(before, strategy=MotionStrategy(trajectory_planner="collision_free"))
move_linear(pose)
close_gripper()
move_linear(moved([0, 0, 0.15]))
"""


@pytest.mark.parametrize(
    ("task", "phrase"),
    [
        *((TASK, phrase) for phrase in ("bowl", "plate", "wine bottle", "cream cheese")),
        (LIFT, "cube"),
        ("libero_10_swap:6", "mug handle"),
        ("libero_object_swap:0", "soup can"),
    ],
)
def test_the_top_candidate_lifts_the_object(run, task, phrase):
    qpos = recording_of(run(LIFTING.replace("PHRASE", repr(phrase)), task=task))["qpos"]
    rises = (qpos[-1] - qpos[0])[11::7][: (qpos.shape[1] - 9) // 7]
    assert np.count_nonzero(rises > 0.04) == 1


@pytest.mark.parametrize(
    ("name", "task"), [("open_drawer", "libero_goal:0"), ("turn_knob", "libero_goal:7"), ("close_door", "libero_90:33")]
)
def test_drawers_knobs_and_doors_can_be_worked(run, name, task):
    assert run((PROGRAMS / f"{name}.py").read_text(), task=task).outcome.task_success


def test_candidates_are_ranked_reachable_and_selectable(result_of):
    grasps, reached, chosen, refusals = result_of("""
import numpy as np
grasps = generate_grasps("agentview", segment_text("agentview", "wine bottle").value[0].mask, max_candidates=8)
reached = [np.abs(solve_ik(g.pose).joint_positions - g.metadata["joint_positions"]).max() < 1e-9 for g in grasps.value]
def tilted(degrees, score):
    half = np.radians(degrees) / 2
    return GraspCandidate(Pose([0, 0, 0], [-np.sin(half), np.cos(half), 0, 0], "robot_base"), score, 0.01, 0.1)
mixed = [tilted(0, 0.1), tilted(36, 0.2), tilted(38, 0.3)]
chosen = [select_grasp(mixed).score, select_grasp(mixed, "highest_score").score, select_grasp(mixed[2:])]
table, hand = (generate_grasps("agentview", localize_object(name).segmentation) for name in ("table", "gripper"))
result = [grasps.grasps, reached, [*chosen, select_grasp(table)], [table.error.code, hand.error.code]]
""")
    scores = [grasp["score"] for grasp in grasps]
    assert (len(scores), scores) == (8, sorted(scores, reverse=True))
    assert all(reached)
    assert all(0 < grasp["width_m"] < 0.08 for grasp in grasps)
    assert (chosen, refusals) == ([0.2, 0.3, None, None], ["no_grasp"] * 2)


@pytest.mark.parametrize(
    ("width", "wall_at", "fits"), [(0.04, 1, True), (0.085, 1, False), (0.04, 0.035, False), (0.04, 0.09, False)]
)
def test_a_pinch_must_fit_the_fingers_and_the_palm(adapter, width, wall_at, fits):
    x, y = (axis.ravel() for axis in np.meshgrid(np.arange(-0.02, 0.02, 0.001), np.arange(-0.5, 0.5, 0.01)))
    top = np.column_stack([x, y * width, np.zeros(len(x))])
    wall = np.column_stack([x, wall_at + y * 0.005, np.full(len(x), -0.05 if wall_at > 0.05 else 0.0)])
    pinches = find_pinches(
        top, wall, np.eye(3), top.min(axis=0), top.max(axis=0), measure_hand(adapter.chains["primary"])
    )
    assert bool(len(pinches)) == fits
    np.testing.assert_allclose(pinches[:, [1, 3]], np.tile([0, width], (len(pinches), 1)), atol=0.003)
