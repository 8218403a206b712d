"""The fused stepper against stock robosuite, through whole episodes that solve their task."""

import numpy as np
import pytest

from aspire.contracts.errors import PhysicsDivergedError
from aspire.contracts.motion import LAST_WAYPOINT, Motion
from aspire.episodes.record import recording_of
from aspire.evaluation.tasks import benchmark_of, resolve_tasks
from aspire_envs import reference
from aspire_envs.adapter import SimAdapter
from support import BOWL_ON_PLATE, PROGRAMS, TASK, WIPE, pick_and_place

ARM = slice(0, 7)


def differences(run, task, source):
    """Yields each mode's distance from stock in every coordinate, having checked that all three solve the task."""
    recording = recording_of(run(source, task=task, seed=1001))
    env = reference.new_episode(task, 1001)
    stock = reference.repeat(env, recording)
    assert reference.is_solved(env)
    fast = benchmark_of(task).open(task)
    for adapter in (fast, SimAdapter(fast.scene, redundant_solves=True)):
        adapter.reset(1001, "seeded", 1000)
        adapter.repeat(recording)
        assert adapter.task_success()
        yield np.abs(adapter.recording()["qpos"] - stock)
    fast.close()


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


@pytest.mark.parametrize(
    "task",
    [
        task if task == WIPE else pytest.param(task, marks=pytest.mark.exhaustive)
        for task in resolve_tasks(["robosuite"])
    ],
)
def test_both_modes_follow_stock_on_robosuite(run, task):
    fast, redundant = differences(run, task, (PROGRAMS / f"{task.replace(':', '/')}.py").read_text())
    assert redundant.max() <= 2e-12
    # As with the bowl, the fast mode misses the can's bounds where a held object strikes something.
    arm, others = (1e-4, 5e-2) if task.endswith(("nut_assembly", "handover")) else (1e-6, 2e-4)
    assert fast[:, ARM].max() <= arm
    assert fast.max() <= others


def test_a_diverged_simulation_has_its_own_error_and_the_next_reset_recovers(adapter):
    adapter.reset(1001, "seeded", 10)
    start = adapter.recording()["qpos"][0].copy()
    adapter.scene.data.qvel[-1] = 1e12
    with pytest.raises(PhysicsDivergedError):
        adapter.follow(Motion({}, {}, LAST_WAYPOINT))
    adapter.reset(1001, "seeded", 10)
    np.testing.assert_array_equal(adapter.recording()["qpos"][0], start)
