import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from aspire.contracts.errors import InputError
from aspire.episodes.record import recording_of
from aspire.evaluation.tasks import all_tasks
from aspire_envs import reference
from support import LIFT, PROGRAMS, TASK, TWO_ARMS, WIPE


def name_of(task):
    return f"aspire/{task.replace(':', '-')}-v0"


def test_every_task_is_registered():
    assert {name for name in gymnasium.registry if name.startswith("aspire/")} == set(map(name_of, all_tasks()))


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("task", "options"), [(TASK, {"cameras": ["agentview"], "depth": True}), (WIPE, {}), (TWO_ARMS, {})]
)
def test_check_env_passes(task, options):
    with gymnasium.make(name_of(task), **options) as env:
        check_env(env.unwrapped)


def test_actions_mean_what_they_do_in_stock():
    stock, random = reference.new_episode(TWO_ARMS, 1001), np.random.default_rng(0)
    with gymnasium.make(name_of(TWO_ARMS)) as env:
        env.reset(seed=1001)
        for _ in range(20):
            action = random.choice([-3, -0.5, 0, 0.25, 1], 16).astype(np.float32)
            ours, theirs = env.step(action)[0], stock.step(action.astype(np.float64))[0]
    np.testing.assert_allclose(np.sin(ours["joint_positions"][7:]), theirs["robot1_joint_pos_sin"], atol=1e-6)
    np.testing.assert_allclose(ours["gripper_positions"][1] * 0.04, theirs["robot1_gripper_qpos"][0], atol=1e-6)
    np.testing.assert_allclose(ours["object_positions"], stock.sim.data.qpos[-7:], atol=1e-6)


def test_success_terminates_and_the_tick_limit_truncates(run):
    recording = recording_of(run((PROGRAMS / "robosuite/cube_lifting.py").read_text(), task=LIFT))
    with gymnasium.make(name_of(LIFT)) as env:
        observation, _ = env.reset(seed=1001)
        for (target,), (gripper,) in zip(recording["joint_targets"], recording["gripper_commands"], strict=True):
            action = np.append(np.clip((target - observation["joint_positions"]) / 0.05, -1, 1), 1 - 2 * gripper)
            observation, reward, terminated, truncated, info = env.step(action)
        assert (reward, terminated, truncated, info) == (1, True, False, {"is_success": True})
        assert env.reset()[1]["seed"] > 1000
        with pytest.raises(InputError, match="finite"):
            env.step(np.full(8, np.nan))
        assert [env.step(np.zeros(8))[3] for _ in range(1000)] == [False] * 999 + [True]
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(np.zeros(8))


def test_vector_envs_agree():
    observations = []
    for mode, options in (("sync", {}), ("async", {"context": "spawn"})):
        envs = gymnasium.make_vec(name_of(LIFT), 2, mode, vector_kwargs=options, cameras=["robot0_eye_in_hand"])
        envs.reset(seed=1001)
        observations.append(envs.step(np.full((2, 8), 0.5, np.float32))[0])
        envs.close()
    np.testing.assert_equal(*observations)
    assert not np.array_equal(*observations[0]["object_positions"])
