"""Imports robosuite and LIBERO without their side effects. Import this before either of them."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from unittest import mock

import numpy as np

# On import robosuite warns that its private settings are missing, and opens /tmp/robosuite.log, which fails for the
# second user of a shared machine. LIBERO must be imported first, since it adapts robosuite to numpy 2.
sys.modules.setdefault("robosuite.macros_private", ModuleType("robosuite.macros_private"))
with (
    mock.patch("logging.FileHandler", lambda _path: logging.NullHandler()),
    warnings.catch_warnings(action="ignore", category=SyntaxWarning),  # Its logo has an invalid escape.
):
    from libero.libero.envs.env_wrapper import ControlEnv

import robosuite  # noqa: E402

__all__ = ["WITHOUT_CAMERAS", "ControlEnv", "global_seed", "robosuite"]

WITHOUT_CAMERAS = {"use_camera_obs": False, "has_offscreen_renderer": False, "ignore_done": True}


@contextmanager
def global_seed(seed: int) -> Iterator[None]:
    """Lends numpy's global generator to the benchmark, and gives it back as it was."""
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)
