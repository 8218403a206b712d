"""What every task must do, checked against a new stock environment. The quick suite takes a sample."""

import json
import re
from contextlib import nullcontext

import mujoco
import numpy as np
import pytest

from aspire.api import Rig
from aspire.api.registry import tools_for
from aspire.contracts.motion import RobotAction
from aspire.evaluation.tasks import benchmark_of, resolve_tasks
from aspire.sandbox.plain import plain
from aspire.scene.transforms import apply, transform, unproject
from aspire_envs import reference
from aspire_envs.adapter import SimAdapter
from aspire_envs.textures import Textures

# A drawer that starts open, a stove that starts lit, sizes that are drawn for each seed, and two arms.
SAMPLE = ["libero_spatial_swap:4", "libero_10_swap:8", "robosuite:cube_lifting", "robosuite:two_arm_handover"]
OTHER_SUITES = [
    "libero_goal:0",
    "libero_10_lan:3",
    "libero_10_object:2",
    "libero_90:33",
    "libero_90:60",
    "libero_90:88",
]
SEED, TICKS = 1003, 15


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(task, marks=[pytest.mark.xdist_group(task), *[pytest.mark.exhaustive] * (task not in SAMPLE)])
        for task in [*resolve_tasks(["libero_pro", "robosuite"]), *OTHER_SUITES]
    ],
)
def simulator(request):
    simulator = benchmark_of(request.param).open(request.param)
    yield simulator
    simulator.close()


def scene_of(model, qpos):
    placed_and_sized = ("body_pos", "body_quat", "body_mass", "body_inertia", "geom_size", "geom_pos", "geom_friction")
    return np.concatenate([qpos, *(getattr(model, name).ravel() for name in placed_and_sized)])


def test_scenes_states_and_success_are_those_of_a_new_stock_env(simulator):
    exact, task, robot = SimAdapter(simulator.scene, redundant_solves=True), simulator.scene.task, simulator.robot
    random, arms = np.random.default_rng(0), len(robot.arms)
    commands = {
        "joint_targets": robot.home_joints["primary"] + random.normal(0, 0.1, (3, arms, 7)).repeat(TICKS // 3, axis=0),
        "gripper_commands": random.integers(0, 2, (3, arms)).repeat(TICKS // 3, axis=0).astype(float),
    }
    scenes = []
    for seed in (SEED, 1001, 1002, SEED):
        exact.reset(seed, "seeded", TICKS)
        scenes.append(scene_of(exact.scene.model, exact.recording()["qpos"][0]))
        exact.repeat(commands)
    # Decoding pictures would take most of this test. The sample is compared with a stock that has them.
    with nullcontext() if task in SAMPLE else Textures().left_out():
        stock = reference.new_episode(task, SEED)
    np.testing.assert_array_equal(scenes[0], scenes[3])
    np.testing.assert_allclose(scenes[3], scene_of(stock.sim.model._model, stock.sim.data.qpos), rtol=0, atol=2e-12)
    assert len({scene.tobytes() for scene in scenes}) == 3

    states = reference.repeat(stock, commands)
    np.testing.assert_allclose(exact.recording()["qpos"], states, rtol=0, atol=2e-12)
    assert exact.task_success() == reference.is_solved(stock)
    simulator.reset(SEED, "seeded", TICKS)
    simulator.repeat(commands)
    gaps = np.abs(simulator.recording()["qpos"] - states)
    assert gaps[:, simulator.arms.qpos].max() <= 1e-6
    assert gaps.max() <= 2e-4
    assert simulator.task_success() == reference.is_solved(stock)
    if task.startswith("libero"):
        assert simulator.now().task_context.language.lower() == stock.language_instruction.lower()
    stock.close()


def test_each_cameras_cloud_lies_on_the_true_surfaces(simulator):
    simulator.reset(SEED, "seeded", 0)
    model, data = simulator.scene.model, mujoco.MjData(simulator.scene.model)
    data.qpos = simulator.recording()["qpos"][0]
    mujoco.mj_forward(model, data)
    base_in_world = transform(data.body("robot0_base").xpos, data.body("robot0_base").xmat)
    visual, hit = np.array([0, 1, 1, 0, 0, 0], np.uint8), np.zeros(1, np.int32)
    for camera in simulator.robot.cameras:
        view, eye = simulator.now().camera(camera), data.camera(camera).xpos
        pixels = np.random.default_rng(0).choice(np.flatnonzero(view.depth_m < 1.8), 200).astype(np.int32)
        points = apply(base_in_world @ view.camera_pose.as_matrix(), unproject(pixels, view.depth_m, view.intrinsics))
        ways = (points - eye) / np.linalg.norm(points - eye, axis=1, keepdims=True)
        # From 3 mm before each point, a ray must meet a surface within 6 mm.
        starts = points - 0.003 * ways
        met = np.array([mujoco.mj_ray(model, data, *ray, visual, 1, -1, hit) for ray in zip(starts, ways, strict=True)])
        assert np.median(np.abs(met - 0.003)) < 1e-4
        # A pixel on an outline may show a surface that the ray through its centre just misses.
        assert np.count_nonzero((met < 0) | (met > 0.006)) <= 1, camera


def test_a_program_learns_neither_success_nor_which_instance_is_which(simulator, config, monkeypatch):
    def everything_told():
        simulator.reset(SEED, "seeded", 2)
        rig, robot = Rig(simulator, config.conditions), simulator.robot
        tools = tools_for(robot.embodiment)
        calls = [(name, {}) for name, tool in tools.items() if "get_" in name]
        calls += [
            ("segment_text", {"camera_name": "agentview", "text": text}) for text in ("object", "handle", "spill")
        ]
        calls += [("step", {"action": RobotAction({})}), ("go_home", {})]
        return json.dumps([plain(tools[name](rig, arguments)) for name, arguments in calls])

    told = everything_told()
    monkeypatch.setattr(type(simulator.scene.env), "_check_success", lambda _: True)
    monkeypatch.setattr(SimAdapter, "task_success", lambda _: True)
    assert everything_told() == told
    instances = {re.sub(r"_?\*.*|/.*", "", thing.geoms) for thing in simulator.scene.things}
    numbered = {name for name in instances if re.search(r"[0-9AB]$", name)}
    assert not [name for name in numbered if name in told]
    assert not re.search(rf'"label": "[^"]*\d|"seed"|init_state_index|\b{SEED}\b', told)
