"""The benchmarks' stock loop, as the reference for ours in tests and benchmarks."""

from typing import Any

import numpy as np

from aspire.contracts.protocols import Recording
from aspire.contracts.values import Floats
from aspire.evaluation.tasks import benchmark_of
from aspire_envs.libero.benchmark import LiberoBenchmark
from aspire_envs.libero.scene import LiberoScene, make_env
from aspire_envs.robosuite.benchmark import RobosuiteBenchmark
from aspire_envs.robosuite.environments import environment_class, environment_options
from aspire_envs.stock import ControlEnv, global_seed


def new_episode(task: str, seed: int, **options: object) -> Any:
    """Returns a new stock environment at the start of an episode. It has no cameras unless `options` add them."""
    benchmark = benchmark_of(task)
    if isinstance(benchmark, LiberoBenchmark):
        return restart(make_env(benchmark.task_file(task), **options), seed)
    assert isinstance(benchmark, RobosuiteBenchmark)
    definition = benchmark.definition(task)
    with global_seed(seed):
        env = environment_class(definition)(**(environment_options(definition) | options))
        env.reset()
    return env


def restart(env: Any, seed: int) -> Any:
    """Resets an environment in the stock way. Only a new one then has the protocol's scene."""
    with global_seed(seed):
        env.reset()
    for _ in range(LiberoScene.rest_ticks if isinstance(env, ControlEnv) else 0):
        step_toward(env, env.robots[0]._joint_positions[None], np.ones(1))
    return env


def step_toward(env: Any, joint_targets: Floats, grippers: Floats) -> None:
    """Takes one tick, under the commands for each arm that the fused stepper would be given."""
    action = []
    for robot, target, gripper in zip(env.robots, joint_targets, grippers, strict=True):
        action += list(np.clip((target - robot._joint_positions) / robot.controller.output_max, -1, 1))
        action += [1 - 2 * gripper] * robot.gripper.dof
    env.step(np.array(action))


def repeat(env: Any, recording: Recording) -> Floats:
    """Sends a recording's commands. Returns `qpos` before the first tick and after each."""
    states = [env.sim.data.qpos.copy()]
    for command in zip(recording["joint_targets"], recording["gripper_commands"], strict=True):
        step_toward(env, *command)
        states.append(env.sim.data.qpos.copy())
    return np.array(states)


def is_solved(env: Any) -> bool:
    """Asks the benchmark's own predicate."""
    return bool((env.env if isinstance(env, ControlEnv) else env)._check_success())
