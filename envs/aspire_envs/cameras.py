"""Cameras that render a moment of an episode only when somebody reads it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import mujoco
import numpy as np
from numpy.typing import NDArray

from aspire.contracts.protocols import Recording
from aspire.contracts.values import Floats
from aspire.scene.renderer import Renderer, Surfaces
from aspire_envs.scene import Scene

_KEPT_FRAMES = 4


@dataclass(frozen=True, eq=False)
class Instant:
    """A tick of a recording. Frames are kept by its identity, since a reset moves things that `qpos` does not show."""

    recording: Recording
    tick: int

    @property
    def qpos(self) -> Floats:
        return np.asarray(self.recording["qpos"][self.tick], np.float64)


class LazyCameras:
    """Views of any instant. They use a copy of the state, so looking never disturbs the physics."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._data = mujoco.MjData(scene.model)
        self.surfaces = lru_cache(_KEPT_FRAMES)(self._render_surfaces)
        self.colour = lru_cache(_KEPT_FRAMES)(self._render_colour)

    def posed(self, qpos: Floats) -> mujoco.MjData:
        """Returns the positions of all bodies at `qpos`, valid until the next call."""
        model = self._scene.model
        self._data.qpos = qpos
        mujoco.mj_kinematics(model, self._data)
        mujoco.mj_comPos(model, self._data)
        mujoco.mj_camlight(model, self._data)
        return self._data

    def close(self) -> None:
        if "_renderer" in vars(self):
            vars(self).pop("_renderer").close()

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(self._scene.model, textured=self._scene.textured_model)

    def _staged(self, instant: Instant) -> mujoco.MjData:
        self._scene.dress(instant.recording, instant.tick)
        return self.posed(instant.qpos)

    def _render_surfaces(self, camera: str, instant: Instant) -> Surfaces:
        return self._renderer.surfaces(self._staged(instant), camera)

    def _render_colour(self, camera: str, instant: Instant) -> NDArray[np.uint8]:
        return self._renderer.colour(self._staged(instant), camera)
