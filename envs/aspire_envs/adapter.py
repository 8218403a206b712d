"""A robosuite scene behind the `Simulator` protocol."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.kinematics import ArmChain
from aspire.contracts.motion import LAST_WAYPOINT, Motion, MotionEnd
from aspire.contracts.observation import RobotInfo
from aspire.contracts.protocols import Appearance, Recording, Variation
from aspire.contracts.trials import StartMode
from aspire.scene.chains import extract_chain
from aspire.scene.native import forget_last_xml
from aspire.scene.transforms import transform
from aspire_envs.cameras import Instant, LazyCameras
from aspire_envs.items import scene_items
from aspire_envs.moment import Senses, SimMoment
from aspire_envs.scene import Scene
from aspire_envs.stepper import FusedStepper
from aspire_envs.variations import Stage

# About the stock controller's top speed, which is under 0.008 rad a tick, and 0.0073 at the wrist.
_JOINT_STEP_RAD = 0.0075


class SimAdapter:
    """The benchmark's own scene and success check, with the fused stepper and lazy cameras."""

    def __init__(self, scene: Scene, *, redundant_solves: bool = False) -> None:
        forget_last_xml()
        self.scene = scene
        self.cameras = LazyCameras(scene)
        self._stepper = FusedStepper(scene, redundant_solves=redundant_solves)
        self.arms = self._stepper.arms
        self._items = scene_items(scene)

        robots = dict(zip(scene.arms, scene.env.robots, strict=True))
        at_zero = self.cameras.posed(scene.model.qpos0)
        base_in_world = transform(at_zero.body("robot0_base").xpos, at_zero.body("robot0_base").xmat)
        self.chains: Mapping[str, ArmChain] = {
            arm: extract_chain(
                *(scene.model, at_zero, robot._ref_joint_indexes),
                *(base_in_world, scene.tool_in_world(at_zero, robot.idn), np.array(scene.closing)),
            )
            for arm, robot in robots.items()
        }
        self.robot = RobotInfo(
            embodiment=scene.embodiment,
            base_frame=scene.base_frame,
            arms=scene.arms,
            cameras=scene.cameras,
            joint_names=dict.fromkeys(robots, scene.joint_names),
            joint_limits={arm: chain.limits for arm, chain in self.chains.items()},
            home_joints={arm: robot.init_qpos for arm, robot in robots.items()},
            gripper_width_m=dict.fromkeys(robots, 2 * self.arms.finger_travel),
            tick_s=scene.env.control_timestep,
            joint_step_rad=_JOINT_STEP_RAD,
        )
        self.gripper_stop = scene.gripper_stop
        self.task_metadata: Mapping[str, object] = {"task_ref": scene.task, **scene.metadata}
        world_in_base = np.linalg.inv(base_in_world).astype(np.float64)
        self._senses = Senses(scene, self.robot, self.arms, self.cameras, world_in_base)
        self._stage = Stage(scene, self.arms, self.chains)
        self._now: SimMoment | None = None

    @property
    def ticks(self) -> int:
        return self._stepper.ticks

    @property
    def tick_limit(self) -> int:
        return self._stepper.tick_limit

    def reset(self, seed: int, start: StartMode, tick_limit: int) -> None:
        self._stage.restore()
        self.scene.reset(seed, start)
        self._stepper.start(tick_limit)
        self._now = None

    def now(self) -> SimMoment:
        if self._now is None or self._now.instant.tick != self.ticks:
            log = self._stepper.log  # Later ticks leave its earlier rows alone.
            instant = Instant({"qpos": log.qpos, **self.scene.events()}, self.ticks)
            self._now = SimMoment(self._senses, instant, log.velocities[self.ticks], self.tick_limit)
        return self._now

    def follow(self, motion: Motion) -> MotionEnd:
        return self._stepper.follow(motion)

    def task_success(self) -> bool:
        return bool(self.scene.env._check_success())

    def recording(self) -> Recording:
        log = self._stepper.log
        commands = {"joint_targets": log.targets[: self.ticks], "gripper_commands": log.grippers[: self.ticks]}
        return {**commands, "qpos": log.qpos[: self.ticks + 1], **self.scene.events()}

    def vary(self, variation: Variation) -> None:
        random = np.random.default_rng(variation.seed)
        if variation.camera_moved:
            self._stage.move_camera(random)
        if variation.relit:
            self._stage.relight(random)
        if variation.rearranged:
            self._stage.rearrange(random)
        self._stepper.begin_log(self.tick_limit)
        self._now = None

    def recall(self, recording: Recording, tick: int) -> SimMoment:
        return SimMoment(self._senses, Instant(recording, tick), np.zeros(self.arms.qpos.shape), self.tick_limit)

    def repeat(self, recording: Recording) -> None:
        if len(recording["joint_targets"]):
            targets = {arm: recording["joint_targets"][:, index] for index, arm in enumerate(self.robot.arms)}
            grippers = {arm: recording["gripper_commands"][:, index] for index, arm in enumerate(self.robot.arms)}
            self.follow(Motion(targets, grippers, LAST_WAYPOINT))

    def appearances(self) -> Sequence[Appearance]:
        return [item.appearance for item in self._items]

    def visible_items(self, camera: str, wanted: Sequence[Appearance]) -> list[tuple[Appearance, NDArray[np.bool_]]]:
        items = [item for item in self._items if item.appearance in wanted]
        if not items:
            return []
        instant = self.now().instant
        surfaces, posed = self.cameras.surfaces(camera, instant), self.cameras.posed(instant.qpos)
        masks = ((item.appearance, item.mask(surfaces, self.scene.model, posed, camera)) for item in items)
        return [(appearance, mask) for appearance, mask in masks if mask.any()]

    def close(self) -> None:
        self.cameras.close()
        self.scene.env.close()
