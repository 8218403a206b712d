import numpy as np
import pytest

from aspire.contracts.errors import InputError
from aspire.contracts.motion import LAST_WAYPOINT, Motion
from aspire.episodes.record import recording_of
from aspire.evaluation.tasks import benchmark_of
from aspire_envs import reference
from support import LIFT, PROGRAMS, WIPE


@pytest.mark.parametrize("task", [LIFT, "robosuite:two_arm_handover"])
def test_the_reused_model_equals_a_newly_compiled_one(task):
    simulator = benchmark_of(task).open(task)
    for seed in (1002, 1001):
        simulator.reset(seed, "seeded", 0)
    ours, stock = simulator.scene.model, reference.new_episode(task, 1001).sim.model._model
    # MuJoCo leaves part of mesh_polynormal uninitialised.
    arrays = [name for name in dir(stock) if isinstance(getattr(stock, name), np.ndarray) and name != "mesh_polynormal"]
    assert [name for name in arrays if not np.array_equal(getattr(ours, name), getattr(stock, name))] == []
    assert (ours.stat.meaninertia, ours.stat.extent) == (stock.stat.meaninertia, stock.stat.extent)
    simulator.close()


def test_dirt_goes_at_the_same_ticks_as_in_stock_and_then_is_not_seen(run):
    source = (
        "before = segment_text('agentview', 'brown spill').ok\n" + (PROGRAMS / "robosuite/spill_wipe.py").read_text()
    )
    record = run(source + "\nresult = [before, segment_text('robot0_eye_in_hand', 'spill').ok]", task=WIPE)
    recording, env = recording_of(record), reference.new_episode(WIPE, 1001)
    wiped_at = {}
    for tick, command in enumerate(zip(recording["joint_targets"], recording["gripper_commands"], strict=True), 1):
        reference.step_toward(env, *command)
        wiped_at = dict.fromkeys(env.wiped_markers, tick) | wiped_at
    assert recording["wiped_at"].tolist() == [wiped_at[marker] for marker in env.model.mujoco_arena.markers]
    assert record.outcome.result == [True, False]


def test_restack_starts_with_red_on_green_and_needs_green_squarely_on_red():
    task = "robosuite:cube_restack"
    simulator = benchmark_of(task).open(task)
    red, green = (simulator.scene.data.joint(f"cube{name}_joint0").qpos for name in "AB")

    def settled():
        simulator.follow(Motion({}, {"primary": np.ones(4)}, LAST_WAYPOINT))
        return simulator.task_success()

    for offset, solved in ((0.015, True), (0.021, False), (0.1, False)):
        simulator.reset(1001, "seeded", 20)
        assert not settled()
        np.testing.assert_allclose(red[:3] - green[:3], [0, 0, 0.045], atol=0.001)
        red[:], green[:] = [0, 0, 0.82, 1, 0, 0, 0], [offset / 2**0.5, offset / 2**0.5, 0.865, 1, 0, 0, 0]
        assert settled() == solved
    simulator.close()


def test_there_are_no_saved_starts():
    with pytest.raises(InputError, match="Valid choices on Robosuite: seeded"):
        benchmark_of(LIFT).check_start(1, "saved")
