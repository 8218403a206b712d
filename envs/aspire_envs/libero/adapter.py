"""One LIBERO task behind the `Simulator` protocol."""

from collections.abc import Mapping, Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

from aspire.contracts.motion import Motion, MotionEnd
from aspire.contracts.observation import CameraObservation, RobotInfo, RobotState, TaskContext
from aspire.contracts.protocols import Appearance, ArmChain, Recording
from aspire.contracts.trials import StartMode
from aspire.contracts.values import Floats
from aspire.scene.chains import extract_chain
from aspire.scene.native import forget_last_xml
from aspire.scene.transforms import pose_of, transform
from aspire_envs.cameras import LazyCameras
from aspire_envs.libero.benchmark import REST_TICKS, instruction, task_file
from aspire_envs.libero.items import scene_items
from aspire_envs.libero.reset import FastReset
from aspire_envs.libero.stock import make_env
from aspire_envs.stepper import FusedStepper

_ARM = "primary"
_BASE_FRAME = "robot_base"
# The stock controller tops out at about 0.008 rad a tick; a path must leave it a little in hand.
_JOINT_STEP_RAD = 0.0075


class LiberoAdapter:
    """LIBERO's own scene and success check, with the fused stepper, the fast reset and lazy cameras."""

    def __init__(self, task: str, *, redundant_solves: bool = False) -> None:
        self._task = task
        self._name = task_file(task).stem
        self._instruction = instruction(task)
        self.env = make_env(task).env
        forget_last_xml()
        self._model, self._data = self.env.sim.model._model, self.env.sim.data._data
        self._reset = FastReset(self.env, task)
        self._stepper = FusedStepper(self.env, redundant_solves=redundant_solves)
        self._items = scene_items(self.env)

        base = self._data.body("robot0_base")
        base_in_world = transform(base.xpos, base.xmat)
        self._world_in_base = np.linalg.inv(base_in_world).astype(np.float64)
        self._cameras = LazyCameras(self._model, self._world_in_base, _BASE_FRAME, self._light_burners)

        robot = self.env.robots[0]
        at_zero = self._cameras.posed(self._model.qpos0)
        chain = extract_chain(self._model, at_zero, robot._ref_joint_indexes, base_in_world, _tool_in_world(at_zero))
        self.chains: Mapping[str, ArmChain] = {_ARM: chain}
        self.robot = RobotInfo(
            embodiment="libero",
            base_frame=_BASE_FRAME,
            arms=(_ARM,),
            cameras=("agentview", "robot0_eye_in_hand"),
            joint_names={_ARM: tuple(robot.robot_joints)},
            joint_limits={_ARM: chain.limits},
            home_joints={_ARM: robot.init_qpos},
            gripper_width_m={_ARM: 2 * self._stepper.arm.finger_travel},
            tick_s=self.env.control_timestep,
            joint_step_rad=_JOINT_STEP_RAD,
        )

    @property
    def ticks(self) -> int:
        return self._stepper.ticks

    def reset(self, seed: int, start: StartMode, tick_limit: int) -> None:
        self._reset(seed, start)
        self._stepper.start(REST_TICKS, tick_limit)
        self._cameras.forget()

    def task_context(self) -> TaskContext:
        suite, index = self._task.split(":")
        limit = self._stepper.tick_limit
        budget = {
            "episode_max_steps": limit,
            "episode_steps_used": self.ticks,
            "episode_steps_remaining": limit - self.ticks,
        }
        return TaskContext(suite, int(index), self._name, self._instruction, "libero", budget)

    def robot_state(self) -> RobotState:
        arm, qpos = self._stepper.arm, self._qpos
        tool_in_base = self._world_in_base @ _tool_in_world(self._cameras.posed(qpos))
        return RobotState(
            joint_positions={_ARM: qpos[arm.qpos]},
            joint_velocities={_ARM: self._data.qvel[arm.dofs]},
            end_effector_poses={_ARM: pose_of(tool_in_base, _BASE_FRAME)},
            gripper_positions={_ARM: min(max(qpos[arm.finger_qpos] / arm.finger_travel, 0.0), 1.0)},
            joint_names=self.robot.joint_names,
            base_frame=_BASE_FRAME,
            timestamp_s=self.ticks * self.robot.tick_s,
            embodiment=self.robot.embodiment,
        )

    def camera(self, name: str) -> CameraObservation:
        return self._cameras.observe(name, self._qpos, self.ticks * self.robot.tick_s)

    def follow(self, motion: Motion) -> MotionEnd:
        return self._stepper.follow(motion)

    def task_success(self) -> bool:
        return bool(self.env._check_success())

    def recording(self) -> Recording:
        return self._stepper.recording()

    def appearances(self) -> Sequence[Appearance]:
        return [appearance for appearance, _ in self._items]

    def visible_items(self, camera: str, wanted: Sequence[Appearance]) -> list[tuple[Appearance, NDArray[np.bool_]]]:
        masks = (
            (appearance, geoms.take(self._cameras.surfaces(camera, self._qpos).geoms))
            for appearance, geoms in self._items
            if appearance in wanted
        )
        return [(appearance, mask) for appearance, mask in masks if mask.any()]

    def draw(self, camera: str, recording: Recording, tick: int) -> NDArray[np.uint8]:
        return self._cameras.colour(camera, recording["qpos"][tick].astype(np.float64))

    def close(self) -> None:
        self._cameras.close()
        self.env.close()

    @property
    def _qpos(self) -> Floats:
        """The present state, as a row of the log, which later ticks leave alone."""
        qpos: Floats = self._stepper.states[self.ticks]
        return qpos

    def _light_burners(self, qpos: Floats) -> None:
        """Does for any moment what LIBERO does after each step: a stove glows when its knob is turned."""
        for state in self.env.tracking_object_states_change:
            stove = self.env.get_object(state.object_name)
            lit = any(stove.turn_on(qpos[self._model.joint(joint).qposadr[0]]) for joint in stove.joints)
            for site, _ in stove.object_properties["vis_site_names"].values():
                self._model.site(site).rgba[3] = lit


def _tool_in_world(data: mujoco.MjData) -> Floats:
    return transform(data.site("gripper0_grip_site").xpos, data.body("robot0_right_hand").xmat)
