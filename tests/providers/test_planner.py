"""The collision-free planner, judged by MuJoCo's own contacts."""

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from aspire.episodes.record import recording_of
from aspire.providers.collision_free.clearance import MARGIN_M, clearances, place, sort_into_cells
from aspire.providers.collision_free.planner import CollisionFreePlanner
from aspire.providers.spheres import clusters_of
from aspire.scene.chains import link_frames
from support import TWO_ARMS

HEADER = """
import numpy as np
AROUND = MotionStrategy(trajectory_planner="collision_free")
bottle = localize_object("wine bottle")
top = bottle.point_cloud.points[bottle.point_cloud.points[:, 2].argmax()]
def beside(x, y, z, orientation=(0, 1, 0, 0)):
    return Pose(top + [x, y, z], orientation, "robot_base")
"""


def touched(adapter, record, since=0):
    """Returns the pairs of things that touch at any tick, apart from what rests on the table."""
    adapter.reset(1001, "seeded", 0)
    model, data, pairs = adapter.scene.model, mujoco.MjData(adapter.scene.model), set()
    for data.qpos in recording_of(record)["qpos"][since:]:
        mujoco.mj_fwdPosition(model, data)
        for roots in model.body_rootid[model.geom_bodyid[data.contact.geom]]:
            pairs.add(" ".join(sorted(model.body(root).name.split("_")[0] for root in roots)))
    return {pair for pair in pairs if "table" not in pair.split() or "robot0" in pair} - {"robot0 robot0"}


@pytest.mark.parametrize(("strategy", "expected"), [("None", {"robot0 wine"}), ("AROUND", set())])
def test_the_arm_goes_around_a_bottle(run, adapter, strategy, expected):
    record = run(
        HEADER
        + f"""
first = move_to_pose(beside(0, 0.16, -0.06), strategy=AROUND)
result = [first.ok, move_to_pose(beside(-0.1, -0.02, -0.06), strategy={strategy}).ok]
"""
    )
    assert record.outcome.result[0]
    assert touched(adapter, record) == expected
    assert expected or record.outcome.result == [True, True]


@pytest.mark.parametrize(("strategy", "touches"), [("None", True), ("AROUND", False)])
def test_what_the_gripper_holds_goes_around_too(run, adapter, strategy, touches):
    record = run(
        HEADER
        + f"""
from skills import grasp_by_rim, locate_object
held = grasp_by_rim(locate_object("bowl"))
goal = beside(-0.11 - held["offset"][0], -0.02 - held["offset"][1], -0.05, held["orientation"])
move_to_pose(beside(-held["offset"][0], 0.13 - held["offset"][1], -0.03, held["orientation"]), strategy=AROUND)
result = [get_task_context().metadata["episode_steps_used"], move_to_pose(goal, strategy={strategy}).ok]
"""
    )
    since, arrived = record.outcome.result
    assert ("akita wine" in touched(adapter, record, since)) == touches
    assert touches or (arrived and touched(adapter, record, since) == {"akita robot0"})


def test_a_goal_inside_an_object_is_refused_unless_that_is_the_target(result_of):
    refused, allowed, again = result_of(
        HEADER
        + """
inside = beside(0, 0, -0.06)
result = [plan_motion(inside, strategy=AROUND, target_point_cloud=cloud) for cloud in (None, *[bottle.point_cloud] * 2)]
"""
    )
    assert (refused["error"]["code"], "target_point_cloud" in refused["error"]["message"]) == ("planning_failed", True)
    assert allowed["ok"]
    assert again == allowed


def test_two_arms_pass_each_other(run):
    program = """
def at(arm, x, y):
    return Pose([x, y, 0.25], get_robot_state().end_effector_poses[arm].quaternion_wxyz, "robot0_base")
AROUND = MotionStrategy(trajectory_planner="collision_free")
side_by_side = {"primary": at("primary", 0.56, 0.2), "secondary": at("secondary", 0.56, -0.2)}
apart = move_synchronized(side_by_side, strategy=AROUND)
swapped = {"primary": at("primary", 0.56, -0.2), "secondary": at("secondary", 0.56, 0.2)}
together = plan_synchronized_motion(dict.fromkeys(swapped, swapped["primary"]), AROUND)
result = [apart.ok, together.ok, move_synchronized(swapped, strategy=STRATEGY).ok]
"""
    straight, around = (run(program.replace("STRATEGY", name), task=TWO_ARMS) for name in ("None", "AROUND"))
    assert (straight.outcome.result, around.outcome.result) == ([True, False, False], [True, False, True])


@given(st.integers(0, 2**32 - 1))
def test_compiled_clearances_equal_brute_force(adapter, seed):
    random, chain = np.random.default_rng(seed), adapter.chains["primary"]
    joints, points = random.uniform(*chain.limits.T), random.uniform(-0.9, 0.9, (3000, 3))
    clusters = clusters_of(adapter.chains, adapter.now().robot_state)
    body, _ = CollisionFreePlanner(adapter.chains)._body(clusters, ["primary"])
    placed = np.empty_like(body.spheres)
    place(body, joints, placed)
    cloud = sort_into_cells(np.column_stack([points, np.zeros(len(points))]), -np.ones(3), np.ones(3), 0.0)
    from_cloud, between_pairs = clearances(body, cloud, placed)
    spheres = [cluster.placed(link_frames(chain, joints)) for cluster in clusters["primary"]]
    for cluster in body.moving:
        true = cdist(spheres[cluster][:, :3], points).min(axis=1) - spheres[cluster][:, 3]
        ours = from_cloud[body.starts[cluster] + 1 : body.starts[cluster + 1]]
        np.testing.assert_allclose(ours, np.minimum(true, MARGIN_M), atol=1e-9)
    for (this, that), ours in zip(body.pairs, between_pairs, strict=True):
        gaps = cdist(spheres[this][:, :3], spheres[that][:, :3]) - spheres[this][:, 3:] - spheres[that][:, 3]
        assert ours >= min(gaps.min(), MARGIN_M) - 1e-9
        assert ours == pytest.approx(min(gaps.min(), MARGIN_M)) or gaps.min() < 0


def test_an_object_that_was_let_go_is_an_obstacle_again(run, adapter):
    record = run(
        HEADER
        + """
from skills import grasp_by_rim, locate_object
held = grasp_by_rim(locate_object("bowl"))
tool = open_gripper().final_observation.robot_state.end_effector_poses["primary"]
since = get_task_context().metadata["episode_steps_used"]
result = [since, move_to_pose(Pose(tool.position + [0, 0.15, 0], tool.quaternion_wxyz, tool.frame), strategy=AROUND).ok]
"""
    )
    since, arrived = record.outcome.result
    assert (arrived, touched(adapter, record, since + 5)) == (True, set())
