import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspire.api import TOOLS, Rig
from aspire.api.ik import joints_for
from aspire.contracts.errors import ToolError
from aspire.contracts.geometry import Pose
from aspire.scene.chains import link_frames
from aspire.scene.transforms import pose_of

SEEDS = st.integers(0, 2**32 - 1)


@pytest.fixture(scope="module")
def rig(adapter, config):
    adapter.reset(1001, "seeded", 0)
    return Rig(adapter, config.conditions)


def tool_at(rig, joints):
    return pose_of(link_frames(rig.adapter.chains["primary"], joints)[-1], "robot_base")


@given(SEEDS)
def test_the_chain_puts_the_tool_where_the_simulator_does(rig, seed):
    qpos = rig.adapter.recording()["qpos"][:1].copy()
    qpos[0, :7] = np.random.default_rng(seed).uniform(*rig.robot.joint_limits["primary"].T)
    (true,) = rig.adapter.recall({"qpos": qpos}, 0).tools_in_base()
    np.testing.assert_allclose(tool_at(rig, qpos[0, :7]).as_matrix(), true, atol=1e-9)


@given(SEEDS)
def test_a_solution_is_within_the_limits_and_near_its_seed(rig, seed):
    random, (lower, upper) = np.random.default_rng(seed), rig.robot.joint_limits["primary"].T
    start = rig.robot.home_joints["primary"] + random.uniform(-0.5, 0.5, 7)
    known = np.clip(start + random.uniform(-0.3, 0.3, 7), lower, upper)
    joints = joints_for(rig, "primary", tool_at(rig, known), start)
    assert ((lower <= joints) & (joints <= upper)).all()
    np.testing.assert_allclose(tool_at(rig, joints).as_matrix(), tool_at(rig, known).as_matrix(), atol=2e-3)
    assert np.linalg.norm(joints - start) <= np.linalg.norm(known - start) + 0.05


def test_restarts_reach_poses_that_the_seed_does_not_lead_to(rig):
    known = np.random.default_rng(0).uniform(*rig.robot.joint_limits["primary"].T, (12, 7))

    def reached(joints, backend):
        try:
            return joints_for(rig, "primary", tool_at(rig, joints), rig.joints("primary"), backend) is not None
        except ToolError:
            return False

    assert not all(reached(joints, "pyroki") for joints in known)
    assert all(reached(joints, "curobo") for joints in known)


@pytest.mark.parametrize(("metres", "radians", "ok"), [(0.019, 0.14, True), (0.021, 0, False), (0, 0.16, False)])
def test_a_residual_above_2_cm_or_015_rad_fails(rig, monkeypatch, metres, radians, ok):
    monkeypatch.setattr(rig.ik_solver(None, "primary"), "solve", lambda _, seed: (seed, metres, radians))
    pose = Pose([0.5, 0, 0.2], [0, 1, 0, 0], "robot_base")
    assert TOOLS["solve_ik"](rig, {"target_pose": pose}).ok == ok
