"""Steps a scene through the fused loop, and logs every tick."""

from typing import Any

import mujoco
import numba
import numpy as np

from aspire.contracts.errors import PhysicsDivergedError
from aspire.contracts.motion import LAST_WAYPOINT, Motion, MotionEnd
from aspire.scene.native import address_of
from aspire.stopwatch import charged_to
from aspire_envs import control_loop
from aspire_envs.scene import ARM_NAMES, Scene

_FUNCTIONS = ("mj_step1", "mj_step2", "mj_fwdActuation", "mj_fwdAcceleration", "mj_fwdConstraint")
_DIVERGENCE = slice(int(mujoco.mjtWarning.mjWARN_BADQPOS), int(mujoco.mjtWarning.mjWARN_BADQACC) + 1)


class FusedStepper:
    """Stands in for robosuite's `env.step` under the JOINT_POSITION controller, at little more than the physics' cost.

    Args:
        redundant_solves: Also repeat the constraint solves that stock robosuite repeats. They change only the
            solver's warm start, and with them the states follow stock's to rounding error.
    """

    ticks: int
    tick_limit: int
    log: control_loop.Log

    def __init__(self, scene: Scene, *, redundant_solves: bool = False) -> None:
        self._scene = scene
        model, data = scene.model, scene.data
        # Only viewers read this record of the collision tree, and clearing it takes a seventh of every step.
        model.vis.global_.bvactive = False
        step1, step2, actuation, acceleration, constraint = map(address_of, _FUNCTIONS)
        self._engine = control_loop.Engine(
            *(model._address, data._address, step1, step2, actuation, acceleration, constraint),
            *(data.qpos, data.qvel, data.qM, data.qfrc_bias, data.ctrl, model.actuator_ctrlrange),
            substeps=int(scene.env.control_timestep / scene.env.model_timestep),
            redundant_solves=redundant_solves,
        )
        self._divergences = data.warning.number[_DIVERGENCE]
        self.arms = _describe_arms(model, scene.env.robots)
        self._run: Any = None
        self.begin_log(0)

    def start(self, tick_limit: int) -> None:
        """Begins an episode on a freshly reset scene, with its uncounted ticks at rest. The grippers open."""
        self.arms.finger_drive[:] = 0
        self.arms.inertia[:] = [robot.controller.mass_matrix.T for robot in self._scene.env.robots]
        self._controller_is_new = True
        self.begin_log(self._scene.rest_ticks)
        for _ in range(self._scene.rest_ticks):
            self.follow(Motion({}, {}, LAST_WAYPOINT))
        self.begin_log(tick_limit)

    def follow(self, motion: Motion) -> MotionEnd:
        """Runs a motion to its end, or to the tick limit."""
        course, after_tick = self._course(motion), self._scene.after_tick
        end_tick = min(self.ticks + len(course.targets) + motion.until.hold_ticks, self.tick_limit)
        end = control_loop.UNDER_WAY
        with charged_to("physics"):
            while end == control_loop.UNDER_WAY and self.ticks < end_tick:
                pause = self.ticks + 1 if after_tick else end_tick
                arguments = self._engine, self.arms, course, self.log, self.ticks, pause, self._controller_is_new
                # Numba would work out the arguments' types at every call, which a loop of single ticks feels.
                self._run = self._run or control_loop.run.compile(tuple(map(numba.typeof, arguments)))
                self.ticks, end = self._run(*arguments)
                self._controller_is_new = False
                if after_tick:
                    after_tick(self.ticks)
        if np.count_nonzero(self._divergences):
            raise PhysicsDivergedError("The simulation became unstable.")
        if end == control_loop.UNDER_WAY:
            return "timeout" if self.ticks < self.tick_limit else "truncated"
        return "arrived" if end == control_loop.ARRIVED else "stalled"

    def _course(self, motion: Motion) -> control_loop.Course:
        count = len(next(iter((motion.waypoints or motion.grippers).values()), [0]))
        targets, grippers = np.empty((count, *self.arms.qpos.shape)), np.empty((count, len(self.arms.qpos)))
        holds_target = self.ticks and self._scene.idle_arms_hold_their_target
        targets[:] = self.log.targets[self.ticks - 1] if holds_target else self._engine.qpos[self.arms.qpos]
        grippers[:] = self.log.grippers[self.ticks - 1] if self.ticks else 1.0
        for arm, waypoints in motion.waypoints.items():
            targets[:, ARM_NAMES.index(arm)] = waypoints
        for arm, commands in motion.grippers.items():
            grippers[:, ARM_NAMES.index(arm)] = commands
        stop = motion.until
        watch_gripper = stop.watch == "gripper"
        watched = [ARM_NAMES.index(arm) for arm in (motion.grippers if watch_gripper else motion.waypoints)]
        return control_loop.Course(
            *(targets, grippers, np.array(watched, np.int64), watch_gripper, float(stop.tolerance)),
            *(
                stop.stall_ticks,
                float(stop.stall_change),
                stop.min_ticks,
                float(motion.max_lead),
                np.zeros(3, np.int64),
            ),
        )

    def begin_log(self, tick_limit: int) -> None:
        """Makes the present state tick 0."""
        self.ticks = 0
        self.tick_limit = tick_limit
        self.log = control_loop.Log(
            targets=np.empty((tick_limit, *self.arms.qpos.shape)),
            grippers=np.empty((tick_limit, len(self.arms.qpos))),
            qpos=np.empty((tick_limit + 1, len(self._engine.qpos))),
            velocities=np.empty((tick_limit + 1, *self.arms.qpos.shape)),
        )
        self.log.qpos[0], self.log.velocities[0] = self._engine.qpos, self._engine.qvel[self.arms.dofs]


def _describe_arms(model: mujoco.MjModel, robots: list[Any]) -> control_loop.Arms:
    def indices(attribute: str) -> control_loop.Indices:
        return np.array([getattr(robot, attribute) for robot in robots], np.int64)

    dofs, fingers, gripper = (
        indices("_ref_joint_vel_indexes"),
        indices("_ref_gripper_joint_pos_indexes"),
        robots[0].gripper,
    )
    rows, columns = dofs[:, :, None], dofs[:, None, :]
    # A dof's row of the sparse inertia starts at its diagonal and runs up the chain, and an arm's dofs are adjacent.
    entries = model.dof_Madr[np.maximum(rows, columns)] + np.abs(rows - columns)
    return control_loop.Arms(
        qpos=indices("_ref_joint_pos_indexes"),
        dofs=dofs,
        motors=indices("_ref_joint_actuator_indexes"),
        inertia_entries=entries,
        inertia=np.zeros(entries.shape),
        kp=np.array([robot.controller.kp for robot in robots], np.float64),
        kd=np.array([robot.controller.kd for robot in robots], np.float64),
        max_delta=float(robots[0].controller.output_max[0]),
        finger_qpos=fingers,
        finger_motors=indices("_ref_joint_gripper_actuator_indexes"),
        finger_travel=float(model.joint(gripper.joints[0]).range[1]) if gripper.joints else 0.0,
        finger_speed=float(gripper.speed),
        finger_drive=np.zeros(fingers.shape),
    )
