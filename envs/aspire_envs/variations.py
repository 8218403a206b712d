"""Other views of a scene than its task gives, for teaching and testing perception. No episode runs in one."""

from collections.abc import Mapping
from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from aspire.contracts.kinematics import ArmChain
from aspire.contracts.values import Floats
from aspire.providers.mink_ik import MinkIk
from aspire.scene.transforms import apply, pose_of, tool_rotation, transform
from aspire_envs.control_loop import Arms
from aspire_envs.scene import Scene

_DOWN = np.array([0.0, 0, -1])
_SETTLING_STEPS = 120
_SETTLING_SPEED = 0.5


class Stage:
    """Moves a scene's camera, lights, objects and arms. `restore` undoes all that a reset would not."""

    def __init__(self, scene: Scene, arms: Arms, chains: Mapping[str, ArmChain]) -> None:
        self._scene, self._arms, self._chains = scene, arms, chains
        self._model, self._data = scene.model, scene.data
        self._saved: list[tuple[Any, Any]] = []
        self._free = np.flatnonzero(scene.model.jnt_type == mujoco.mjtJoint.mjJNT_FREE)

    def restore(self) -> None:
        while self._saved:
            array, content = self._saved.pop()
            array[:] = content

    def move_camera(self, random: np.random.Generator) -> None:
        """Swings the fixed camera around what it looks at, by up to 35 degrees sideways and 12 up or down."""
        camera = self._model.camera(self._scene.cameras[0])
        turned = Rotation.from_quat(camera.quat, scalar_first=True)
        sight = turned.apply([0, 0, -1])
        distance = (self._spots()[:, 2].min() - camera.pos[2]) / sight[2]
        pitch = Rotation.from_rotvec(turned.apply([1, 0, 0]) * random.uniform(-12, 12), degrees=True)
        swing = Rotation.from_euler("z", random.uniform(-35, 35), degrees=True) * pitch
        aim = camera.pos + sight * distance + random.uniform(-0.05, 0.05, 3)
        self._set(camera.pos, aim - swing.apply(sight) * distance * random.uniform(0.85, 1.2))
        self._set(camera.quat, (swing * turned).as_quat(scalar_first=True))

    def relight(self, random: np.random.Generator) -> None:
        """Turns the lamps, and scales them by 0.5 to 1.5 with a tint of up to 12%."""
        model, tint = self._model, random.uniform(0.88, 1.12, 3)
        for strength in (model.light_diffuse, model.vis.headlight.diffuse, model.vis.headlight.ambient):
            self._set(strength, strength * tint * random.uniform(0.5, 1.5))
        directions = model.light_dir + random.normal(0, 0.35, model.light_dir.shape)
        self._set(model.light_dir, directions / np.linalg.norm(directions, axis=1, keepdims=True))

    def rearrange(self, random: np.random.Generator) -> None:
        """Gives a state such as the middle of an episode has: things opened, moved, stacked and held."""
        model, data = self._model, self._data
        robot = [*self._arms.qpos.ravel(), *self._arms.finger_qpos.ravel()]
        for joint in np.flatnonzero(model.jnt_limited):
            if model.jnt_qposadr[joint] not in robot and random.random() < 0.4:
                data.qpos[model.jnt_qposadr[joint]] = random.uniform(*model.jnt_range[joint])
        spots = self._spots()
        for joint in random.permutation(self._free):
            if random.random() < 0.6:
                self._drop(joint, spots, random)
        self._settle()
        for index, chain in enumerate(self._chains.values()):
            self._pose_arm(index, chain, random)
        data.qvel[:] = 0
        mujoco.mj_kinematics(model, data)

    def _set(self, array: Any, content: Floats) -> None:
        self._saved.append((array, array.copy()))
        array[:] = content

    def _spots(self) -> Floats:
        """Returns the position of everything that can move, or on a bare table the point below the tool."""
        model, data = self._model, self._data
        mujoco.mj_kinematics(model, data)
        robot = {model.body_rootid[model.dof_bodyid[dofs[0]]] for dofs in self._arms.dofs}
        movable = sorted(set(model.body_rootid[model.jnt_bodyid]) - robot)
        tool = self._scene.tool_in_world(data, 0)[:3, 3]
        return np.array(data.xpos[movable] if movable else [self._ground(tool + 0.03 * _DOWN)])

    def _ground(self, start: Floats, ignored_body: int = -1) -> Floats:
        hit = np.zeros(1, np.int32)
        drop = mujoco.mj_ray(self._model, self._data, start, _DOWN, None, True, ignored_body, hit)
        return np.asarray(start + _DOWN * drop)

    def _drop(self, joint: int, spots: Floats, random: np.random.Generator) -> None:
        """Puts an object just above the table or another object, at any heading and now and then on its side."""
        body, state = self._model.jnt_bodyid[joint], self._data.joint(joint).qpos
        stacked = random.random() < 0.3
        anchor = random.choice(self._spots() if stacked else spots)
        start = anchor + np.append(random.normal(0, 0.01 if stacked else 0.1, 2), 0.25)
        ground = self._ground(start, body)
        if ground[2] < spots[:, 2].min() - 0.15:
            return
        tipped = random.random() < 0.08
        turn = Rotation.from_euler("xz", [90 * tipped, random.uniform(0, 360)], degrees=True)
        clearance = np.clip(state[2] - self._ground(state[:3].copy(), body)[2], 0, 0.08) + (0.05 if tipped else 0.01)
        state[:3] = ground - clearance * _DOWN
        state[3:] = (turn * Rotation.from_quat(state[3:], scalar_first=True)).as_quat(scalar_first=True)
        mujoco.mj_kinematics(self._model, self._data)

    def _settle(self) -> None:
        """Lets the loose objects fall while all else stands still. Limiting their speed tames overlaps."""
        model, data = self._model, self._data
        held = model.jnt_qposadr[model.jnt_type != mujoco.mjtJoint.mjJNT_FREE]
        positions = data.qpos[held]
        speeds = np.zeros(model.nv)
        for dof in model.jnt_dofadr[self._free]:
            speeds[dof : dof + 6] = np.repeat([_SETTLING_SPEED, 10 * _SETTLING_SPEED], 3)
        for _ in range(_SETTLING_STEPS if len(self._free) else 0):
            mujoco.mj_step(model, data)
            data.qpos[held] = positions
            data.qvel[:] = data.qvel.clip(-speeds, speeds)

    def _pose_arm(self, index: int, chain: ArmChain, random: np.random.Generator) -> None:
        """Points the tool at something from up to 30 cm, and sometimes puts an object between its fingers."""
        data, arms = self._data, self._arms
        approach = _DOWN + np.append(random.normal(0, 0.8 if random.random() < 0.25 else 0.1, 2), 0)
        approach /= np.linalg.norm(approach)
        aim = random.choice(self._spots()) + random.normal(0, 0.03, 3) - approach * 0.1 * np.linalg.norm(approach[:2])
        position = self._ground(aim - 0.22 * _DOWN) - approach * random.uniform(0.02, 0.3)
        base = data.body("robot0_base")
        in_base = apply(np.linalg.inv(transform(base.xpos, base.xmat)).astype(np.float64), position[None])[0]
        heading = random.uniform(0, np.pi)
        rotation = tool_rotation(approach, np.array([np.cos(heading), np.sin(heading), 0]), chain.closing)
        target = pose_of(transform(in_base, rotation), self._scene.base_frame)
        data.qpos[arms.qpos[index]] = MinkIk(chain).solve(target, data.qpos[arms.qpos[index]])[0]
        if arms.finger_travel:
            data.qpos[arms.finger_qpos[index]] = np.array([1, -1]) * arms.finger_travel * min(random.uniform(0, 1.6), 1)
            if len(self._free) and random.random() < 0.2:
                mujoco.mj_kinematics(self._model, data)
                held = self._scene.tool_in_world(data, index)[:3, 3] + random.normal(0, 0.02, 3) + 0.04 * approach
                data.joint(random.choice(self._free)).qpos[:3] = held
