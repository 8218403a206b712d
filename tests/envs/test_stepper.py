"""The fused stepper against stock robosuite, through whole recorded pick-and-places."""

import numpy as np
import pytest

from aspire.contracts.errors import PhysicsDivergedError
from aspire.contracts.motion import Motion, StopCondition
from aspire_envs.libero.adapter import LiberoAdapter
from aspire_envs.libero.stock import stock_replay
from support import BOWL_ON_PLATE, TASK, pick_and_place, recording_of

ARM = slice(0, 7)


def replay(adapter, seed, recording):
    adapter.reset(seed, "seeded", 1000)
    until = StopCondition("joints", tolerance=np.inf, hold_ticks=0)
    adapter.follow(Motion("primary", recording["joint_targets"], recording["gripper_commands"], until))
    return adapter.recording()["qpos"]


def differences(run, task, source):
    """Yields each mode's distance from stock in every coordinate, having checked that all three solve the task."""
    recording = recording_of(run(source, task=task, seed=1001))
    stock, solved = stock_replay(task, 1001, recording["joint_targets"], recording["gripper_commands"])
    assert solved
    for redundant_solves in (False, True):
        adapter = LiberoAdapter(task, redundant_solves=redundant_solves)
        yield np.abs(replay(adapter, 1001, recording) - stock)
        assert adapter.task_success()
        adapter.close()


def test_both_modes_follow_stock_with_a_can(run):
    source = pick_and_place("alphabet soup", "basket", "grasp_from_above")
    fast, redundant = differences(run, "libero_object_swap:0", source)
    assert fast[:, ARM].max() <= 1e-6
    assert fast.max() <= 2e-4
    assert redundant.max() <= 2e-12


def test_both_modes_follow_stock_with_a_bowl(run):
    fast, redundant = differences(run, TASK, BOWL_ON_PLATE.read_text())
    assert redundant.max() <= 2e-12
    # The fast mode meets the can's bounds only until the grasp: a light bowl that rocks in the fingers is sensitive
    # to the solver's warm start. docs/performance.md has the figures.
    before_grasp = fast[:130]
    assert before_grasp[:, ARM].max() <= 1e-6
    assert before_grasp.max() <= 2e-4
    assert fast.max() <= 1e-2


def test_recorded_commands_reproduce_the_recorded_states(run, adapter):
    recording = recording_of(run(BOWL_ON_PLATE.read_text(), seed=1002))
    np.testing.assert_array_equal(replay(adapter, 1002, recording).astype(np.float32), recording["qpos"])


def test_a_diverged_simulation_has_its_own_error_and_the_next_reset_recovers(adapter):
    adapter.reset(1001, "seeded", 10)
    start = adapter.recording()["qpos"][0].copy()
    adapter.env.sim.data.qvel[-1] = 1e12
    with pytest.raises(PhysicsDivergedError):
        adapter.follow(Motion("primary", start[None, ARM], None, StopCondition("joints", 1.0, 0)))
    adapter.reset(1001, "seeded", 10)
    np.testing.assert_array_equal(adapter.recording()["qpos"][0], start)
