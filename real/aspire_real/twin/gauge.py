"""A twin's own measurements of how its arms have moved. It shares no code with the monitor's checks."""

from collections import deque
from typing import Any

import mujoco
import numpy as np

from aspire.contracts.values import Floats
from aspire_real.twin.world import World

_ACCELERATION_OVER_S, _GAP_EVERY_S, _FAR_M = 0.1, 0.02, 0.3


class Gauge:
    """Keeps the extremes since it was made. An acceleration is the change of speed over a tenth of a second."""

    def __init__(self, world: World) -> None:
        self._world, model, sides = world, world.model, world.rig.sides
        self._speeds: deque[Floats] = deque(maxlen=round(_ACCELERATION_OVER_S / world.tick_s) + 1)
        self._tips = np.array([[model.site(f"{side}/tip_{finger}").id for finger in "ab"] for side in sides])
        self._bases = [model.body(f"{side}/0").id for side in sides]
        names = [model.geom(geom).name for geom in range(model.ngeom)]
        self._left, self._right = (np.flatnonzero([name.startswith(f"{side}/") for name in names]) for side in sides)
        self._moving = np.flatnonzero([name.count("/") == 2 and int(name.split("/")[1]) >= 2 for name in names])
        self._ticks = 0
        self._lowest: dict[str, Any] = {}
        self._highest: dict[str, Any] = {}

    def tick(self) -> None:
        world, data = self._world, self._world.data
        self._speeds.append(data.qvel[world.addresses])
        axes, origins = data.xmat[self._bases].reshape(-1, 3, 3), data.xpos[self._bases]
        tips = (data.site_xpos[self._tips] - origins[:, None]) @ axes
        self._note("joints_rad", data.qpos[world.addresses])
        self._note("speed_rad_s", np.abs(self._speeds[-1]).max())
        self._note("acceleration_rad_s2", np.abs(self._speeds[-1] - self._speeds[0]).max() / _ACCELERATION_OVER_S)
        self._note("fingertips_m", tips)
        self._ticks += 1
        if not (self._ticks - 1) % round(_GAP_EVERY_S / world.tick_s):
            self._note("arm_gap_m", self._gap())
            self._note("height_m", self._height())

    def extremes(self) -> dict[str, Any]:
        """Returns the lowest and the highest of each measure."""
        return {name: [lowest.tolist(), self._highest[name].tolist()] for name, lowest in self._lowest.items()}

    def _note(self, name: str, measured: Any) -> None:
        self._lowest[name] = np.minimum(self._lowest.get(name, np.inf), measured)
        self._highest[name] = np.maximum(self._highest.get(name, -np.inf), measured)

    def _gap(self) -> float:
        model, data, left, right = self._world.model, self._world.data, self._left, self._right
        apart = np.linalg.norm(data.geom_xpos[left, None] - data.geom_xpos[right], axis=2)
        near = np.argwhere(
            apart - model.geom_rbound[left, None] - model.geom_rbound[right] < self._lowest.get("arm_gap_m", _FAR_M)
        )
        return min(
            (mujoco.mj_geomDistance(model, data, left[i], right[j], _FAR_M, None) for i, j in near), default=_FAR_M
        )

    def _height(self) -> float:
        """Returns that of the lowest point of any link behind the shoulder."""
        model, data, geoms = self._world.model, self._world.data, self._moving
        upward, sizes = np.abs(data.geom_xmat[geoms, 6:]), model.geom_size[geoms]
        is_box = model.geom_type[geoms] == mujoco.mjtGeom.mjGEOM_BOX
        reach = np.where(is_box, (upward * sizes).sum(axis=1), sizes[:, 0] + upward[:, 2] * sizes[:, 1])
        return float((data.geom_xpos[geoms, 2] - reach).min())
