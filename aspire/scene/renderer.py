"""Draws a MuJoCo scene, paying only for the channels that are asked for."""

from collections.abc import Callable
from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from aspire.contracts.errors import EngineError
from aspire.contracts.values import Floats
from aspire.scene.memory import discard
from aspire.scene.transforms import transform
from aspire.stopwatch import charged_to

WIDTH, HEIGHT = 800, 512

_COLLISION_GROUP = 0
# MuJoCo's cameras look along -z with y up; ours look along +z with y down.
OPTICAL_AXES = np.diag([1.0, -1.0, -1.0])


class Surfaces(NamedTuple):
    """For each pixel, the distance along the optical axis and the geom seen (-1 for none)."""

    depth_m: NDArray[np.float32]
    geoms: NDArray[np.int32]


def _new_gl_context() -> Any:
    """Uses EGL, which needs no display, and no GPU where Mesa is installed."""
    try:
        from mujoco.egl import GLContext

        gl = GLContext(WIDTH, HEIGHT)
    except (AttributeError, ImportError, RuntimeError) as error:
        raise EngineError(
            f"Cannot start OpenGL ({error}). On Debian or Ubuntu, install libegl1, libgl1 and libgl1-mesa-dri."
        ) from error
    gl.make_current()
    return gl


def renderer_name() -> str:
    """Names the GL implementation, on which the exact pixels depend."""
    gl = _new_gl_context()
    from OpenGL import GL  # Only after MuJoCo has chosen the platform.

    name = f"{GL.glGetString(GL.GL_RENDERER).decode()}, {GL.glGetString(GL.GL_VERSION).decode()}"
    gl.free()
    return name


def intrinsics(model: mujoco.MjModel, camera: str, width: int = WIDTH, height: int = HEIGHT) -> Floats:
    """Returns the pinhole matrix, with pixel centres at whole coordinates."""
    focal = height / 2 / np.tan(np.radians(model.camera(camera).fovy[0]) / 2)
    return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])


def camera_in_world(data: mujoco.MjData, camera: str) -> Floats:
    """Returns the 4x4 transform from a camera's optical frame to the world."""
    placed = data.camera(camera)
    return transform(placed.xpos, placed.xmat.reshape(3, 3) @ OPTICAL_AXES)


class Renderer:
    """Renders upright images of one model. It takes the textures out of the model, so a model can have only one.

    Args:
        textured: For a model that has placeholders, returns another with the real textures.
    """

    @charged_to("rendering")
    def __init__(
        self,
        model: mujoco.MjModel,
        width: int = WIDTH,
        height: int = HEIGHT,
        textured: Callable[[], mujoco.MjModel] | None = None,
    ) -> None:
        self._model, self._shape, self._textured = model, (height, width), textured
        self._gl = _new_gl_context()  # Its own, because Mesa gives back all of a scene's memory only with the context.
        model.vis.global_.offwidth, model.vis.global_.offheight = width, height
        model.vis.quality.offsamples = 0  # Multisampling would blend the ids and depths of neighbours.
        if not model.light_castshadow.any():
            model.vis.quality.shadowsize = 0
        self._scene = mujoco.MjvScene(model, maxgeom=model.ngeom + model.nsite)
        self._viewport = mujoco.MjrRect(0, 0, width, height)
        self._context = self._context_without_textures()
        self._has_textures = False

    @charged_to("rendering")
    def colour(self, data: mujoco.MjData, camera: str) -> NDArray[np.uint8]:
        """Returns the RGB image."""
        self._gl.make_current()
        if not self._has_textures:
            source = self._textured() if self._textured else self._model
            for texture, texels in enumerate(np.split(source.tex_data, source.tex_adr)[1:]):
                mujoco.mjr_uploadTexture(source, self._context, texture)
                mujoco.mjr_finish()  # Lets Mesa free its staging copy before it makes the next.
                discard(texels)
            self._has_textures = True
        return self._draw(data, camera, depth=None)[::-1].copy()

    @charged_to("rendering")
    def surfaces(self, data: mujoco.MjData, camera: str) -> Surfaces:
        """Returns depth and geom ids, both from one pass."""
        self._gl.make_current()
        nearness = np.empty(self._shape, np.float32)
        coded = self._draw(data, camera, depth=nearness)[::-1]
        near, far = self._scene.camera[0].frustum_near, self._scene.camera[0].frustum_far
        depth_m = near * far / (near + nearness[::-1] * (far - near))
        # Each pixel's colour is its geom's place in the scene plus one, low byte first.
        geom_of_code = np.array([-1, *(geom.objid for geom in self._scene.geoms[: self._scene.ngeom])], np.int32)
        return Surfaces(depth_m, geom_of_code.take(coded[..., 0] + (coded[..., 1].astype(np.uint16) << 8)))

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def _context_without_textures(self) -> mujoco.MjrContext:
        """Textures take a second and hundreds of megabytes to upload, and only colour images need them."""
        model = self._model
        sizes = model.tex_width.copy(), model.tex_height.copy()
        model.tex_width[:] = model.tex_height[:] = 1
        context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
        model.tex_width[:], model.tex_height[:] = sizes
        context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR  # Keeps float precision at a distance.
        return context

    def _meshes_out_of_view(self, data: mujoco.MjData, camera: str) -> NDArray[np.bool_]:
        """Flags those whose box lies beyond a side of the image. Mesa would work through each of their triangles."""
        model, placed, (height, width) = self._model, data.camera(camera), self._shape
        up = height / 2 / intrinsics(model, camera, width, height)[1, 1]
        side = up * width / height
        outward = np.array([[1, 0, side], [-1, 0, side], [0, 1, up], [0, -1, up]]) @ placed.xmat.reshape(3, 3).T
        in_geoms, boxes = outward @ data.geom_xmat.reshape(-1, 3, 3), model.geom_aabb[:, None]
        nearest_corners = (in_geoms * boxes[..., :3] - np.abs(in_geoms) * boxes[..., 3:]).sum(axis=2)
        beyond = (data.geom_xpos - placed.xpos) @ outward.T + nearest_corners > 0
        return np.asarray(beyond.any(axis=1) & (model.geom_type == mujoco.mjtGeom.mjGEOM_MESH))

    def _draw(self, data: mujoco.MjData, camera: str, depth: NDArray[np.float32] | None) -> NDArray[np.uint8]:
        """Draws colours, or id codes when a depth buffer is given. Rows run bottom to top."""
        coded = depth is not None
        options = mujoco.MjvOption()
        options.geomgroup[_COLLISION_GROUP] = False
        if coded:
            options.sitegroup[:] = False
        view = mujoco.MjvCamera()
        view.type, view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, self._model.camera(camera).id
        groups = self._model.geom_group.copy()
        if coded:  # In colour, what is out of view can still be mirrored or cast a shadow.
            self._model.geom_group[self._meshes_out_of_view(data, camera)] = _COLLISION_GROUP
        mujoco.mjv_updateScene(self._model, data, options, None, view, mujoco.mjtCatBit.mjCAT_ALL, self._scene)
        self._model.geom_group[:] = groups
        self._scene.flags[mujoco.mjtRndFlag.mjRND_SEGMENT] = coded
        self._scene.flags[mujoco.mjtRndFlag.mjRND_IDCOLOR] = coded
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        image = np.empty((*self._shape, 3), np.uint8)
        mujoco.mjr_readPixels(image, depth, self._viewport, self._context)
        return image
