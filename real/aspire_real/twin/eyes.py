"""A twin's cameras. A view is rendered only if somebody is streaming it, it has changed, and the arms are at rest."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import mujoco
import numpy as np

from aspire.contracts.values import Floats
from aspire.scene.renderer import Renderer, intrinsics
from aspire_real.channel import WithBytes
from aspire_real.settings import WRIST_CAMERAS
from aspire_real.twin.faults import Faults
from aspire_real.twin.layout import HEIGHT, LAYOUTS, WIDTH
from aspire_real.twin.world import World

# Images are cut from larger ones, since no real camera's axis runs through the middle of its image.
_RENDERED, _LEFT, _TOP = (WIDTH + 16, HEIGHT + 16), 2, 11
_AT_REST_RAD_S, _UNCHANGED = 0.05, 2e-4
_NEAREST_M, _FARTHEST_M, _SHADOW_STEP_M = 0.07, 3.0, 0.03
_REPLACEMENT = "309622300099"
_DARKNESS = bytes(5 * WIDTH * HEIGHT)


class _View(NamedTuple):
    number: int
    qpos: Floats
    raw: bytes


class Eyes:
    """While an arm moves, and always if `replaying`, each camera repeats its last view.

    Args:
        snapshot: Returns a copy of `qpos` and of `qvel`.
    """

    def __init__(
        self, world: World, faults: Faults, snapshot: Callable[[], tuple[Floats, Floats]], replaying: bool
    ) -> None:
        self._world, self._faults, self._snapshot, self._replaying = world, faults, snapshot, replaying
        self._layout, self._data = LAYOUTS[world.rig.robot], mujoco.MjData(world.model)
        self._views: dict[str, _View] = {}
        self._rendered = 0
        self._thread = ThreadPoolExecutor(1)  # A GL context belongs to one thread.
        self._renderer = self._thread.submit(Renderer, world.model, *_RENDERED).result()

    def cameras(self) -> list[dict[str, Any]]:
        listings = []
        for serial, name in self._plugged_in().items():
            matrix, is_slow = (
                intrinsics(self._world.model, name, *_RENDERED),
                self._faults.has(f"camera.{name}", "usb2"),
            )
            centre = matrix[:2, 2] - (_LEFT, _TOP)
            ppx, ppy = (WIDTH - 1, HEIGHT - 1) - centre if self._world.rig.cameras[name].upside_down else centre
            listings.append(
                {
                    "serial": serial,
                    "name": self._layout.camera,
                    "usb": "2.1" if is_slow else "3.2",
                    "rates": [6] if is_slow else [6, 15, 30],
                    "depth_unit_m": self._layout.depth_unit_m,
                    "lens": {
                        "width": WIDTH,
                        "height": HEIGHT,
                        "fx": matrix[0, 0],
                        "fy": matrix[1, 1],
                        "ppx": ppx,
                        "ppy": ppy,
                    },
                }
            )
        return listings

    def frame(self, serial: str, known: int) -> WithBytes | None:
        """Returns the number of a camera's view, with its depth and colour unless it is the one that is `known`."""
        name = self._plugged_in().get(serial)
        if not name or self._faults.has(f"camera.{name}", "silent"):
            return None
        (qpos, qvel), view, is_frozen = (
            self._snapshot(),
            self._views.get(name),
            self._faults.has(f"camera.{name}", "frozen"),
        )
        is_live = not (is_frozen or self._replaying) and np.abs(qvel[self._world.addresses]).max() < _AT_REST_RAD_S
        if not view or (is_live and np.abs(qpos - view.qpos).max() > _UNCHANGED):
            view = self._views[name] = self._thread.submit(self._render, name, qpos).result()
        if self._faults.has(f"camera.{name}", "covered") and not is_frozen:
            view = _View(0, qpos, _DARKNESS)
        return WithBytes({"view": view.number, "frozen": is_frozen}, b"" if view.number == known else view.raw)

    def _plugged_in(self) -> dict[str, str]:
        """Returns the place of each camera, by its serial number."""
        faults, serials = self._faults, {name: str(camera.serial) for name, camera in self._world.rig.cameras.items()}
        if any(faults.has(f"camera.{name}", "swapped") for name in serials):
            serials |= dict(zip(WRIST_CAMERAS, [serials[name] for name in reversed(WRIST_CAMERAS)], strict=True))
        for name in serials:
            if faults.has(f"camera.{name}", "replaced"):
                serials[name] = str(faults.value(f"camera.{name}", "replaced") or _REPLACEMENT)
        return {serial: name for name, serial in serials.items() if not faults.has(f"camera.{name}", "unplugged")}

    def _render(self, name: str, qpos: Floats) -> _View:
        model, data, cut = self._world.model, self._data, np.s_[_TOP : _TOP + HEIGHT, _LEFT : _LEFT + WIDTH]
        data.qpos = qpos
        for update in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight):
            update(model, data)
        rgb, depth_m = self._renderer.colour(data, name)[cut], self._renderer.surfaces(data, name).depth_m[cut]
        is_seen = (depth_m > _NEAREST_M) & (depth_m < _FARTHEST_M)
        is_seen[:, :-2] &= depth_m[:, :-2] - depth_m[:, 2:] < _SHADOW_STEP_M  # Stereo is blind beside a near edge.
        depth = (depth_m * is_seen / self._layout.depth_unit_m + 0.5).astype(np.uint16)
        turn = np.s_[::-1, ::-1] if self._world.rig.cameras[name].upside_down else np.s_[:]
        self._rendered += 1
        return _View(self._rendered, qpos, depth[turn].tobytes() + rgb[turn].tobytes())
