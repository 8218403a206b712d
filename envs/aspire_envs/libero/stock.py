"""Imports and builds LIBERO's own environment, without its side effects."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any
from unittest import mock

import numpy as np

from aspire_envs.libero.benchmark import task_file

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
