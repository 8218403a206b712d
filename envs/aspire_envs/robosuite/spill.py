"""The rule by which Wipe's dirt disappears. Stock applies it while it computes the reward, in plain Python."""

from typing import Any

import numpy as np

_NEVER = np.iinfo(np.int32).max
_REACH_M = 0.02
_LIMIT_TOLERANCE_RAD = 0.1


class Spill:
    """The markers of one episode, and the tick at which each was wiped."""

    def __init__(self, env: Any) -> None:
        self._env = env
        model, self._data = env.sim.model._model, env.sim.data._data
        robot, self._markers = env.robots[0], env.model.mujoco_arena.markers
        self._bodies = [model.body(marker.root_body).id for marker in self._markers]
        self._corners = [model.geom(name).id for name in robot.gripper.important_geoms["corners"]]
        self._is_arm = np.isin(range(model.ngeom), [model.geom(name).id for name in robot.robot_model.contact_geoms])
        self._joints = np.array(robot._ref_joint_pos_indexes)
        lower, upper = model.jnt_range[robot._ref_joint_indexes].T
        self._middle, self._leeway = (lower + upper) / 2, (upper - lower) / 2 - _LIMIT_TOLERANCE_RAD
        self._positions = self._data.xpos[self._bodies]
        self.geoms = [model.geom(marker.visual_geoms[0]).id for marker in self._markers]
        self.wiped_at = np.full(len(self._markers), _NEVER, np.int32)

    def wipe(self, tick: int) -> None:
        """Removes the markers under the wiper, unless nothing touches, the arm does, or a joint is at its limit."""
        data = self._data
        if not data.ncon or self._is_arm[data.contact.geom].any():
            return
        if (np.abs(data.qpos[self._joints] - self._middle) >= self._leeway).any():
            return
        first, origin, _, fourth = data.geom_xpos[self._corners]
        sides = np.array([first - origin, fourth - origin])
        lengths = np.sqrt((sides * sides).sum(axis=1))
        (ax, ay, az), (bx, by, bz) = axes = sides / lengths[:, None]
        normal = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx  # np.cross would triple this function's time.
        local = (self._positions - origin) @ np.array([*axes, normal]).T
        under = ((local > 0) & (local < (*lengths, _REACH_M))).all(axis=1)
        for marker in np.flatnonzero(under & (self.wiped_at == _NEVER)):
            self.wiped_at[marker] = tick
            self._env.wiped_markers.append(self._markers[marker])
