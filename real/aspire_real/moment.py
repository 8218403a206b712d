"""What a real robot sensed at one instant. Its frames were taken then, since they cannot be had later."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from aspire.contracts.observation import CameraObservation, RobotInfo, RobotState, TaskContext, tick_budget
from aspire.contracts.values import Floats, defer
from aspire.scene.chains import link_frames
from aspire.scene.transforms import pose_of
from aspire_real.bodies import chains_of
from aspire_real.safety.course import TICK_S
from aspire_real.safety.timing import CRUISE
from aspire_real.settings import ARM_NAMES, BASE_FRAME, WRIST_CAMERAS, RigSettings

_JPEG = cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444


class KeptFrame(NamedTuple):
    """A frame as the record holds it. Programs see this very one, so a record shows what they saw."""

    jpeg: NDArray[np.uint8]
    depth_png: NDArray[np.uint8]
    depth_unit_m: Floats
    intrinsics: Floats
    camera_in_base: Floats

    @classmethod
    def of(cls, shot: Any, camera_in_base: Floats) -> Self:
        """Compresses a camera's `Shot`."""
        jpeg = np.asarray(cv2.imencode(".jpg", cv2.cvtColor(shot.rgb, cv2.COLOR_RGB2BGR), _JPEG)[1], np.uint8)
        png = np.asarray(cv2.imencode(".png", shot.depth)[1], np.uint8)
        return cls(jpeg, png, np.array(shot.depth_unit_m), shot.intrinsics, camera_in_base)

    def rgb(self) -> NDArray[np.uint8]:
        return np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR_RGB), np.uint8)

    def depth_m(self) -> NDArray[np.float32]:
        return np.asarray(cv2.imdecode(self.depth_png, cv2.IMREAD_UNCHANGED), np.float32) * np.float32(
            self.depth_unit_m
        )


class Body:
    """What programs know of a rig."""

    def __init__(self, rig: RigSettings) -> None:
        self.rig, self.chains = rig, chains_of(rig)
        self.robot = RobotInfo(
            embodiment=rig.robot,
            base_frame=BASE_FRAME,
            arms=tuple(self.chains),
            cameras=tuple(rig.used_cameras),
            joint_names=dict.fromkeys(self.chains, tuple(f"joint{n}" for n in range(1, 7))),
            joint_limits={arm: chain.limits for arm, chain in self.chains.items()},
            home_joints={ARM_NAMES[side]: np.array(rig.arms[side].home_rad) for side in rig.sides},
            gripper_width_m=dict.fromkeys(self.chains, rig.gripper_width_m),
            tick_s=TICK_S,
            joint_step_rad=CRUISE * rig.limits.speed_rad_s * TICK_S,
        )

    def tool(self, side: str, joints: Floats) -> Floats:
        """Returns the 4x4 transform from an arm's tool to the base frame."""
        return np.asarray(link_frames(self.chains[ARM_NAMES[side]], joints)[-1])

    def camera_in_base(self, name: str, joints: Floats) -> Floats:
        """Returns where a calibrated camera is when the arms are at some joints (arms, 6)."""
        pose, side = self.rig.cameras[name].pose, WRIST_CAMERAS.get(name)
        assert pose
        return self.tool(side, joints[self.rig.sides.index(side)]) @ pose.as_matrix() if side else pose.as_matrix()


@dataclass(frozen=True, eq=False)
class RigMoment:
    """A `Moment` of a rig, which is at rest then. `qpos` has six joints and the gripper of each arm, (arms, 7)."""

    body: Body
    task: str
    instruction: str
    tick: int
    tick_limit: int
    qpos: Floats
    frames: Mapping[str, KeptFrame]

    @cached_property
    def robot_state(self) -> RobotState:
        robot, joints = self.body.robot, self.qpos[:, :6]
        tools = (pose_of(self.body.tool(*arm), BASE_FRAME) for arm in zip(self.body.rig.sides, joints, strict=True))
        return RobotState(
            joint_positions=dict(zip(robot.arms, joints, strict=True)),
            joint_velocities=dict.fromkeys(robot.arms, np.zeros(6)),
            end_effector_poses=dict(zip(robot.arms, tools, strict=True)),
            gripper_positions=self.gripper_positions,
            joint_names=robot.joint_names,
            base_frame=BASE_FRAME,
            timestamp_s=self.tick * TICK_S,
            embodiment=robot.embodiment,
        )

    @property
    def gripper_positions(self) -> dict[str, float]:
        return dict(zip(self.body.robot.arms, self.qpos[:, 6].tolist(), strict=True))

    @property
    def task_context(self) -> TaskContext:
        suite, _, name = self.task.partition(":")
        return TaskContext(
            suite, 0, name, self.instruction, self.body.rig.robot, tick_budget(self.tick, self.tick_limit)
        )

    def camera(self, name: str) -> CameraObservation:
        kept = self.frames[name]
        where = f"camera/{name}", pose_of(kept.camera_in_base, BASE_FRAME), self.tick * TICK_S
        return CameraObservation(defer(kept.rgb), defer(kept.depth_m), kept.intrinsics, *where)
