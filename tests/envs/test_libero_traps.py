"""Each of these has cost a published project a wrong number. The conformance suite covers the others."""

import subprocess
import sys

import numpy as np
import pytest
from libero.libero.benchmark import get_benchmark

from aspire.contracts.errors import EngineError, InputError
from aspire.evaluation.tasks import benchmark_of
from support import BOWL_ON_PLATE, TASK, calls_of


def test_the_instruction_comes_from_inside_the_task_file():
    task = "libero_object_task:0"
    assert "alphabet soup" in get_benchmark("libero_object_task")().get_task(0).language
    assert benchmark_of(task).instruction(task) == "Pick the cream cheese and place it in the basket"


def test_a_saved_state_goes_on_top_of_the_seeded_fixtures(adapter):
    saved = get_benchmark("libero_goal_swap")().get_task_init_states(8)[6]
    objects_xy = [9, 10, 16, 17, 23, 24, 30, 31]
    adapter.reset(7, "seeded", 0)
    fixtures, seeded = adapter.scene.model.body_pos.copy(), adapter.recording()["qpos"][0]
    adapter.reset(1001, "seeded", 0)
    assert not np.array_equal(adapter.scene.model.body_pos, fixtures)
    adapter.reset(7, "saved", 0)
    np.testing.assert_array_equal(adapter.scene.model.body_pos, fixtures)
    np.testing.assert_allclose(
        adapter.recording()["qpos"][0][objects_xy], saved[1:][objects_xy], atol=2e-3
    )  # It settles.
    assert np.abs(seeded[objects_xy] - saved[1:][objects_xy]).max() > 5e-3


@pytest.mark.parametrize("seed", [0, 51, 101])
def test_saved_states_are_for_held_out_seeds_only(seed):
    with pytest.raises(InputError, match="1-50"):
        benchmark_of(TASK).check_start(seed, "saved")


def test_success_neither_stops_a_program_nor_reaches_it(run):
    record = run(BOWL_ON_PLATE.read_text() + "result = [go_home(), get_observation(), get_task_context()]")
    going_home = record.outcome.result[0]
    assert record.outcome.task_success
    assert (going_home["status"], going_home["terminated"]) == ("success", False)
    assert going_home["steps_executed"] > 20
    told = str([record.outcome.result, calls_of(record)])
    assert not any(secret in told for secret in ("task_success", "reward", "done", "'seed'", "_1'"))


def test_the_scene_and_the_global_generator_leave_each_other_alone(adapter, run):
    starts = []
    for noise in (1, 2):
        np.random.seed(noise)
        adapter.reset(1001, "seeded", 0)
        run(BOWL_ON_PLATE.read_text(), tick_limit=5)
        assert np.random.rand() == np.random.RandomState(noise).rand()
        starts.append(adapter.recording()["qpos"][0])
    np.testing.assert_array_equal(*starts)


def test_both_cameras_agree_on_an_object(result_of):
    bounds = result_of("""
import numpy as np
clouds = [localize_object("plate", camera_name=name).point_cloud.points for name in get_robot_info().cameras]
result = [np.concatenate([points.min(axis=0)[:2], points.max(axis=0)]) for points in clouds]
""")
    np.testing.assert_allclose(*bounds, atol=0.003)


def test_a_failing_reset_raises_instead_of_looping(adapter, monkeypatch):
    from robosuite.utils.errors import RandomizationError

    for thrown, expected in [(RandomizationError("full"), EngineError), (KeyError("broken"), KeyError)]:

        def fail(thrown=thrown):
            raise thrown

        monkeypatch.setattr(adapter.scene.env.placement_initializer, "sample", fail)
        with pytest.raises(expected):
            adapter.reset(1001, "seeded", 0)


def test_importing_robosuite_opens_no_shared_log_and_prints_nothing():
    script = """
import sys
sys.addaudithook(lambda event, details: event == "open" and "robosuite.log" in str(details[0]) and print("opened"))
import aspire_envs.robosuite.scene, aspire_envs.libero.scene
"""
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert imported.stdout + imported.stderr == ""
