"""A twin's physics, in real time."""

import time
from typing import Any

import mujoco
import numpy as np

from aspire.contracts.errors import InputError
from aspire.contracts.values import Floats
from aspire_real.bodies import joint_addresses
from aspire_real.settings import RigSettings
from aspire_real.twin.layout import LAYOUTS
from aspire_real.twin.model import build_model
from aspire_real.twin.scene import Scene

_SUBSTEPS = 2
_GRIPPER_OPENINGS_A_SECOND = 2.0
_BLOCKED_DAMPING = 1e7
_ASLEEP = 1e-4
_ROOM_FOR_FINGERS_M, _LIFTED_M = 0.04, 0.03


class Arm:
    """A follower's motors, as its controller sees them.

    Attributes:
        commands: How many joint targets have arrived, obeyed or not. The last came at `commanded_at`.
        falls: How often it has lost its power away from its rest pose.
    """

    def __init__(self, world: "World", index: int, start: Floats) -> None:
        self._data, self._width_m = world.data, world.rig.gripper_width_m
        self._joints, first = world.addresses[index], 8 * index
        self._finger = self._joints[-1] + 1
        self._motors, self._finger_motors = slice(first, first + 6), slice(first + 6, first + 8)
        self._data.qpos[self._joints] = self._data.ctrl[self._motors] = start
        self._data.qpos[self._finger : self._finger + 2] = self._data.ctrl[self._finger_motors] = self._width_m / 2
        self.target, self._speeds, self.gripper_target = start.copy(), np.zeros(6), 1.0
        self.enabled, self.commands, self.commanded_at, self.falls = False, 0, 0.0, 0

    @property
    def joints(self) -> Floats:
        return np.array(self._data.qpos[self._joints])

    @property
    def opening(self) -> float:
        return float(self._data.qpos[self._finger] * 2 / self._width_m)

    def note_command(self) -> None:
        self.commands, self.commanded_at = self.commands + 1, time.monotonic()

    def aim(self, target: Floats, top_speed: float, seconds: float) -> None:
        """Makes for a target, to arrive in so many seconds if it can."""
        self.target = target
        self._speeds = np.minimum(np.abs(target - self._data.ctrl[self._motors]) / seconds, top_speed)

    def brake(self) -> None:
        self.target = self._data.ctrl[self._motors] = self.joints

    def drive(self, seconds: float) -> bool:
        """Moves the motors' references on, and returns whether any has moved."""
        ctrl, most = self._data.ctrl, _GRIPPER_OPENINGS_A_SECOND * self._width_m / 2 * seconds
        steps = np.minimum(
            np.maximum(self.target - ctrl[self._motors], -self._speeds * seconds), self._speeds * seconds
        )
        finger_step = min(max(self.gripper_target * self._width_m / 2 - ctrl[self._finger_motors.start], -most), most)
        ctrl[self._motors] += steps
        ctrl[self._finger_motors] += finger_step
        return bool(finger_step or steps.any())


class LeaderArm:
    """A leader, which goes wherever the hand of the twin's user takes it."""

    def __init__(self, joints: Floats) -> None:
        self._start = self._end = np.append(joints, 1.0)
        self._times = 0.0, 0.0
        self._released_at: dict[str, float] = {}
        self.locked = True

    @property
    def pose(self) -> Floats:
        """Its six joints and its trigger."""
        return np.asarray(self._start + (self._end - self._start) * np.interp(time.monotonic(), self._times, [0, 1]))

    @property
    def buttons(self) -> frozenset[str]:
        return frozenset(name for name, until in self._released_at.items() if time.monotonic() < until)

    def move(self, joints: list[float] | None, opening: float | None, seconds: float) -> None:
        end = np.append(self._end[:6] if joints is None else joints, self._end[6] if opening is None else opening)
        self._start, self._end, now = self.pose, end.reshape(7), time.monotonic()
        self._times = now, now + max(seconds, 1e-6)

    def press(self, button: str, seconds: float) -> None:
        self._released_at[button] = time.monotonic() + seconds


class World:
    """It computes nothing while all is at rest."""

    def __init__(self, rig: RigSettings, scene: Scene, tick_s: float) -> None:
        self.rig, self.scene, self.tick_s = rig, scene, tick_s
        self.model = build_model(rig, scene, tick_s / _SUBSTEPS)
        self.data, self.addresses = mujoco.MjData(self.model), joint_addresses(self.model, rig)
        self._damping = self.model.dof_damping.copy()
        starts = {
            side: np.zeros(6) if rig.robot == "piper" else np.array(rig.arms[side].home_rad) for side in rig.sides
        }
        self.arms = {side: Arm(self, index, starts[side]) for index, side in enumerate(rig.sides)}
        self.leaders = {side: LeaderArm(start) for side, start in starts.items()}
        self._ticks_at_rest = 0

    def tick(self) -> None:
        is_driven = [arm.drive(self.tick_s) for arm in self.arms.values()]
        self._ticks_at_rest = 0 if any(is_driven) or np.abs(self.data.qvel).max() > _ASLEEP else self._ticks_at_rest + 1
        if self._ticks_at_rest < 10:
            mujoco.mj_step(self.model, self.data, _SUBSTEPS)

    def block(self, joints: list[str]) -> None:
        """Jams some joints, by name, and frees all others."""
        self.model.dof_damping, self._ticks_at_rest = self._damping, 0
        for name in joints:
            self.model.joint(name).damping = _BLOCKED_DAMPING

    def arrange(self, seed: int) -> None:
        """Lays the objects out at random, each with room for fingers around it."""
        random, items = np.random.default_rng(seed), list(self.scene.objects.values())
        centres = np.reshape([item.at_m or LAYOUTS[self.rig.robot].spots[item.near] for item in items], (-1, 2))
        spreads, radii = np.array([i.spread_m for i in items]), np.array([np.hypot(*i.size_m[:2]) / 2 for i in items])
        for _ in range(2000):
            distances, angles = spreads * np.sqrt(random.random(len(items))), random.uniform(0, 2 * np.pi, len(items))
            places = centres + distances[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
            gaps = np.linalg.norm(places[:, None] - places, axis=2) - radii[:, None] - radii
            needed = _ROOM_FOR_FINGERS_M * (spreads[:, None] + spreads > 0)
            if (gaps >= needed)[np.triu_indices(len(items), 1)].all():
                break
        else:
            raise InputError("The scene's objects do not fit beside each other. Give them a larger spread_m, or at_m.")
        for (name, item), place in zip(self.scene.objects.items(), places, strict=True):
            yaw, joint = random.uniform(-np.pi, np.pi) * (item.spread_m > 0), self.data.joint(f"object {name}")
            joint.qpos, joint.qvel = [*place, item.size_m[2] / 2, np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)], 0
        self._ticks_at_rest = 0
        mujoco.mj_forward(self.model, self.data)

    def position_of(self, name: str) -> Any:
        return self.data.joint(f"object {name}").qpos[:3]

    def is_solved(self) -> bool | None:
        """Returns None for a scene without a goal."""
        return all(self._holds(*condition) for condition in self.scene.conditions()) if self.scene.goal else None

    def _holds(self, name: str, support: str | None) -> bool:
        bodies, own = self.model.geom_bodyid[self.data.contact.geom], self.model.body(f"object {name}").id
        touched = set(bodies[(bodies == own).any(axis=1)].ravel().tolist()) - {own}
        height = self.position_of(name)[2] - self.scene.objects[name].size_m[2] / 2
        if support is None:
            return bool(height > _LIFTED_M and touched and all(self.model.body_gravcomp[b] for b in touched))
        is_let_go = not any(self.model.body_gravcomp[body] or not body for body in touched)
        return bool(
            is_let_go and self.model.body(f"object {support}").id in touched and height > self.position_of(support)[2]
        )
