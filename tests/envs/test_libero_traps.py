"""Each of these has cost a published project a wrong number."""

import subprocess
import sys

import mujoco
import numpy as np
import pytest
from libero.libero.benchmark import get_benchmark

from aspire.contracts.errors import EngineError, InputError
from aspire.evaluation.tasks import all_tasks, benchmark_of
from aspire.scene.transforms import unproject
from aspire_envs.libero.adapter import LiberoAdapter
from aspire_envs.libero.stock import make_env, start_episode
from support import BOWL_ON_PLATE, TASK, calls_of

# One with a drawer that starts open, and one with a stove that starts lit.
SAMPLE = ["libero_spatial_swap:4", "libero_10_swap:8"]


def test_the_instruction_comes_from_inside_the_task_file():
    task = "libero_object_task:0"
    assert "alphabet soup" in get_benchmark("libero_object_task")().get_task(0).language
    assert benchmark_of(task).instruction(task) == "Pick the cream cheese and place it in the basket"


@pytest.mark.parametrize(
    "task", [task if task in SAMPLE else pytest.param(task, marks=pytest.mark.exhaustive) for task in all_tasks()]
)
def test_a_reused_adapter_gives_the_scene_of_a_new_env(task):
    fresh = make_env(task)
    start_episode(fresh, 1003)
    adapter = LiberoAdapter(task, redundant_solves=True)
    starts = []
    for seed in (1003, 1001, 1002, 1003):
        adapter.reset(seed, "seeded", 0)
        starts.append(adapter.recording()["qpos"][0])
    np.testing.assert_array_equal(starts[0], starts[3])
    assert not np.array_equal(starts[0], starts[1])
    np.testing.assert_allclose(starts[3], fresh.sim.data.qpos, rtol=0, atol=2e-12)
    np.testing.assert_array_equal(adapter.env.sim.model.body_pos, fresh.sim.model.body_pos)
    np.testing.assert_array_equal(adapter.env.sim.model.body_quat, fresh.sim.model.body_quat)
    assert adapter.task_context().language.lower() == fresh.language_instruction.lower()
    adapter.close()
    fresh.close()


def test_a_saved_state_goes_on_top_of_the_seeded_fixtures(adapter):
    saved = get_benchmark("libero_goal_swap")().get_task_init_states(8)[6]
    objects_xy = [9, 10, 16, 17, 23, 24, 30, 31]
    adapter.reset(7, "seeded", 0)
    fixtures, seeded = adapter.env.sim.model.body_pos.copy(), adapter.recording()["qpos"][0]
    adapter.reset(1001, "seeded", 0)
    assert not np.array_equal(adapter.env.sim.model.body_pos, fixtures)
    adapter.reset(7, "saved", 0)
    np.testing.assert_array_equal(adapter.env.sim.model.body_pos, fixtures)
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


@pytest.mark.parametrize("camera", ["agentview", "robot0_eye_in_hand"])
def test_each_cameras_cloud_lies_on_the_true_surfaces(adapter, camera):
    adapter.reset(1001, "seeded", 0)
    model, data = adapter.env.sim.model._model, adapter.env.sim.data._data
    view = adapter.camera(camera)
    pixels = np.random.default_rng(0).choice(np.flatnonzero(view.depth_m < 1.5), 400).astype(np.int32)
    camera_in_base = view.camera_pose.as_matrix()
    rays = unproject(pixels, view.depth_m, view.intrinsics) @ camera_in_base[:3, :3].T
    eye = camera_in_base[:3, 3] + data.body("robot0_base").xpos
    np.testing.assert_allclose(eye, data.camera(camera).xpos, atol=1e-6)
    visual, hit = np.array([0, 1, 0, 0, 0, 0], np.uint8), np.zeros(1, np.int32)
    lengths = np.linalg.norm(rays, axis=1)
    # Starting past the near plane, as the renderer does. The wrist camera sits inside the hand's mesh.
    ways = rays / lengths[:, None]
    true = [0.03 + mujoco.mj_ray(model, data, eye + 0.03 * way, way, visual, 1, -1, hit) for way in ways]
    errors = np.abs(lengths - true)
    assert np.median(errors) < 1e-4
    assert np.mean(errors < 1e-3) > 0.98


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

        monkeypatch.setattr(adapter.env.placement_initializer, "sample", fail)
        with pytest.raises(expected):
            adapter.reset(1001, "seeded", 0)


def test_importing_robosuite_opens_no_shared_log_and_prints_nothing():
    script = """
import sys
sys.addaudithook(lambda event, details: event == "open" and "robosuite.log" in str(details[0]) and print("opened"))
import aspire_envs.libero.adapter
"""
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert imported.stdout + imported.stderr == ""
