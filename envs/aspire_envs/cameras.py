"""Cameras that render a moment of an episode only when somebody reads it."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import mujoco
import numpy as np
from numpy.typing import NDArray

from aspire.contracts.observation import CameraObservation
from aspire.contracts.values import Floats, defer
from aspire.scene import renderer
from aspire.scene.renderer import Renderer, Surfaces
from aspire.scene.transforms import pose_of

_KEPT_FRAMES = 4


class LazyCameras:
    """Views of any `qpos`. They use a copy of the state, so looking never disturbs the physics.

    Args:
        dress: Brings what the model only displays, such as a burner's glow, in line with a `qpos`.
    """

    def __init__(
        self, model: mujoco.MjModel, world_in_base: Floats, base_frame: str, dress: Callable[[Floats], None]
    ) -> None:
        self._model = model
        self._data = mujoco.MjData(model)
        self._world_in_base = world_in_base
        self._base_frame = base_frame
        self._dress = dress
        self._surfaces = lru_cache(_KEPT_FRAMES)(self._render_surfaces)
        self._colour = lru_cache(_KEPT_FRAMES)(self._render_colour)

    def posed(self, qpos: Floats) -> mujoco.MjData:
        """Returns the positions of all bodies at `qpos`, valid until the next call."""
        self._data.qpos = qpos
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_comPos(self._model, self._data)
        mujoco.mj_camlight(self._model, self._data)
        return self._data

    def observe(self, camera: str, qpos: Floats, timestamp_s: float) -> CameraObservation:
        camera_in_base = self._world_in_base @ renderer.camera_in_world(self.posed(qpos), camera)
        return CameraObservation(
            rgb=defer(lambda: self.colour(camera, qpos)),
            depth_m=defer(lambda: self.surfaces(camera, qpos).depth_m),
            intrinsics=renderer.intrinsics(self._model, camera),
            frame=f"camera/{camera}",
            camera_pose=pose_of(camera_in_base, self._base_frame),
            timestamp_s=timestamp_s,
        )

    def colour(self, camera: str, qpos: Floats) -> NDArray[np.uint8]:
        return self._colour(camera, qpos.tobytes())

    def surfaces(self, camera: str, qpos: Floats) -> Surfaces:
        return self._surfaces(camera, qpos.tobytes())

    def forget(self) -> None:
        """Drops the kept frames. A reset moves fixtures, which `qpos` does not show."""
        self._surfaces.cache_clear()
        self._colour.cache_clear()

    def close(self) -> None:
        if "_renderer" in vars(self):
            self._renderer.close()

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(self._model)

    def _render_surfaces(self, camera: str, qpos: bytes) -> Surfaces:
        return self._renderer.surfaces(self.posed(np.frombuffer(qpos)), camera)

    def _render_colour(self, camera: str, qpos: bytes) -> NDArray[np.uint8]:
        self._dress(np.frombuffer(qpos))
        return self._renderer.colour(self.posed(np.frombuffer(qpos)), camera)
