"""LIBERO's own environment: imported without side effects, and run as the reference for ours."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any
from unittest import mock

import numpy as np

from aspire.contracts.values import Floats
from aspire_envs.libero.benchmark import REST_TICKS, task_file

# On import robosuite warns that its private settings are missing, and opens /tmp/robosuite.log, which fails for the
# second user of a shared machine. LIBERO must be imported first, since it adapts robosuite to numpy 2.
sys.modules.setdefault("robosuite.macros_private", ModuleType("robosuite.macros_private"))
with mock.patch("logging.FileHandler", lambda _path: logging.NullHandler()):
    from libero.libero.envs.env_wrapper import ControlEnv


@contextmanager
def global_seed(seed: int) -> Iterator[None]:
    """Lends numpy's global generator to the benchmark, and gives it back as it was."""
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)


def make_env(task: str, **options: object) -> Any:
    """Returns a stock `ControlEnv` under joint-position control. It has no cameras unless `options` add them."""
    defaults = {"use_camera_obs": False, "has_offscreen_renderer": False, "ignore_done": True}
    with global_seed(0):
        return ControlEnv(str(task_file(task)), controller="JOINT_POSITION", **(defaults | options))


def step_toward(env: Any, joint_targets: Floats, gripper: float) -> None:
    """Takes one tick of the stock loop, under the command that the fused stepper would be given."""
    robot = env.robots[0]
    action = (joint_targets - robot._joint_positions) / robot.controller.output_max
    env.step(np.append(np.clip(action, -1, 1), 1 - 2 * gripper))


def start_episode(env: Any, seed: int) -> None:
    """Starts an episode as the protocol describes it, with the stock reset and the stock loop."""
    with global_seed(seed):
        env.reset()
    for _ in range(REST_TICKS):
        step_toward(env, env.robots[0]._joint_positions, gripper=1.0)


def stock_replay(task: str, seed: int, joint_targets: Floats, grippers: Floats) -> tuple[Floats, bool]:
    """Sends commands to a new environment. Returns `qpos` before the first tick and after each, and the success."""
    env = make_env(task)
    start_episode(env, seed)
    states = [env.sim.data.qpos.copy()]
    for command in zip(joint_targets, grippers, strict=True):
        step_toward(env, *command)
        states.append(env.sim.data.qpos.copy())
    solved = bool(env.check_success())
    env.close()
    return np.array(states), solved
