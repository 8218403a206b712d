"""What a simulated robot senses at one instant, worked out when it is asked for."""

from dataclasses import dataclass
from functools import cached_property

from aspire.contracts.observation import CameraObservation, RobotInfo, RobotState, TaskContext, tick_budget
from aspire.contracts.values import Floats, defer
from aspire.scene import renderer
from aspire.scene.transforms import pose_of
from aspire_envs.cameras import Instant, LazyCameras
from aspire_envs.control_loop import Arms
from aspire_envs.scene import Scene


@dataclass(frozen=True)
class Senses:
    """What all moments of one task share."""

    scene: Scene
    robot: RobotInfo
    arms: Arms
    cameras: LazyCameras
    world_in_base: Floats


@dataclass(frozen=True)
class SimMoment:
    """A `Moment` of a simulation."""

    senses: Senses
    instant: Instant
    velocities: Floats
    tick_limit: int

    @cached_property
    def robot_state(self) -> RobotState:
        senses, robot, qpos = self.senses, self.senses.robot, self.instant.qpos
        return RobotState(
            joint_positions=dict(zip(robot.arms, qpos[senses.arms.qpos], strict=True)),
            joint_velocities=dict(zip(robot.arms, self.velocities, strict=True)),
            end_effector_poses={
                arm: pose_of(tool, robot.base_frame) for arm, tool in zip(robot.arms, self.tools_in_base(), strict=True)
            },
            gripper_positions=self.gripper_positions,
            joint_names=robot.joint_names,
            base_frame=robot.base_frame,
            timestamp_s=self._timestamp_s,
            embodiment=robot.embodiment,
        )

    @property
    def gripper_positions(self) -> dict[str, float]:
        arms, qpos = self.senses.arms, self.instant.qpos
        return {
            arm: min(max(qpos.item(fingers[0]) / arms.finger_travel, 0.0), 1.0) if fingers else 1.0
            for arm, fingers in zip(self.senses.robot.arms, arms.finger_qpos.tolist(), strict=True)
        }

    @property
    def task_context(self) -> TaskContext:
        scene, budget = self.senses.scene, tick_budget(self.instant.tick, self.tick_limit)
        suite = scene.task.partition(":")[0]
        return TaskContext(suite, scene.task_id, scene.name, scene.instruction, scene.embodiment, budget)

    def tools_in_base(self) -> list[Floats]:
        """Returns the 4x4 transform of each arm's tool."""
        senses, posed = self.senses, self.senses.cameras.posed(self.instant.qpos)
        return [senses.world_in_base @ senses.scene.tool_in_world(posed, arm) for arm in range(len(senses.robot.arms))]

    def camera(self, name: str) -> CameraObservation:
        senses, cameras, instant = self.senses, self.senses.cameras, self.instant
        camera_in_base = senses.world_in_base @ renderer.camera_in_world(cameras.posed(instant.qpos), name)
        return CameraObservation(
            rgb=defer(lambda: cameras.colour(name, instant)),
            depth_m=defer(lambda: cameras.surfaces(name, instant).depth_m),
            intrinsics=renderer.intrinsics(senses.scene.model, name),
            frame=f"camera/{name}",
            camera_pose=pose_of(camera_in_base, senses.robot.base_frame),
            timestamp_s=self._timestamp_s,
        )

    @property
    def _timestamp_s(self) -> float:
        return self.instant.tick * self.senses.robot.tick_s
