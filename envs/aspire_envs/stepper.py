"""Steps a robosuite environment through the fused loop, and logs every tick."""

from typing import Any

import mujoco
import numpy as np

from aspire.contracts.errors import PhysicsDivergedError
from aspire.contracts.motion import Motion, MotionEnd, StopCondition
from aspire.contracts.protocols import Recording
from aspire.scene.native import address_of
from aspire_envs import control_loop

_FUNCTIONS = ("mj_step1", "mj_step2", "mj_fwdActuation", "mj_fwdAcceleration", "mj_fwdConstraint")
_DIVERGENCE = [int(getattr(mujoco.mjtWarning, f"mjWARN_BAD{name}")) for name in ("QPOS", "QVEL", "QACC")]
_ONE_TICK = StopCondition("joints", tolerance=np.inf, hold_ticks=0)


class FusedStepper:
    """Stands in for `env.step`, at little more than the cost of the physics.

    Args:
        env: A robosuite environment with one arm under the stock JOINT_POSITION controller.
        redundant_solves: Also repeat the constraint solves that stock robosuite repeats. They change only the
            solver's warm start, and with them the states follow stock's to rounding error.
    """

    def __init__(self, env: Any, *, redundant_solves: bool = False) -> None:
        model, self._data = env.sim.model._model, env.sim.data._data
        data = self._data
        # Only viewers read this record of the collision tree, and clearing it takes a seventh of every step.
        model.vis.global_.bvactive = False
        step1, step2, actuation, acceleration, constraint = map(address_of, _FUNCTIONS)
        self._engine = control_loop.Engine(
            *(model._address, data._address, step1, step2, actuation, acceleration, constraint),
            *(data.qpos, data.qvel, data.qM, data.qfrc_bias, data.ctrl, model.actuator_ctrlrange),
            substeps=int(env.control_timestep / env.model_timestep),
        )
        self.arm = _describe_arm(model, env.robots[0])
        self._solves = 2 if redundant_solves else 0
        self.start(rest_ticks=0, tick_limit=0)

    def start(self, rest_ticks: int, tick_limit: int) -> None:
        """Begins an episode on a freshly reset environment, with some uncounted ticks at rest, gripper open."""
        self.arm.finger_drive[:] = 0
        self._gripper = 1.0
        self._controller_is_new = True
        self._begin_log(rest_ticks)
        for _ in range(rest_ticks):
            self.follow(Motion("primary", self._data.qpos[self.arm.qpos][None], None, _ONE_TICK))
        self._begin_log(tick_limit)

    def follow(self, motion: Motion) -> MotionEnd:
        """Runs a motion to its end, or to the tick limit."""
        targets = np.array(motion.waypoints, order="C")
        grippers = np.full(len(targets), self._gripper) if motion.gripper is None else np.array(motion.gripper)
        stop = motion.until
        until = control_loop.Until(
            stop.watch == "gripper", float(stop.tolerance), stop.stall_ticks, stop.stall_change, motion.max_lead
        )
        most_ticks = len(targets) + stop.hold_ticks
        states = self.states[self.ticks + 1 :][:most_ticks]
        if not len(states):
            return "truncated"
        sent = np.empty(len(states), np.int64)
        # Stock's controller updates itself when it is made, and so skips one solve in its first substep.
        first_solves = self._solves // 2 if self._controller_is_new else self._solves
        ticks, end = control_loop.run(
            self._engine, self.arm, targets, grippers, until, states, sent, first_solves, self._solves
        )
        self._controller_is_new = False
        sent = sent[:ticks]
        self._targets[self.ticks :][:ticks] = targets[sent]
        self._grippers[self.ticks :][:ticks] = grippers[sent]
        self._gripper = grippers[sent[-1]]
        self.ticks += ticks
        if self._data.warning.number[_DIVERGENCE].any():
            raise PhysicsDivergedError("The simulation became unstable.")
        if end == control_loop.RAN_OUT:
            return "timeout" if ticks == most_ticks else "truncated"
        return "arrived" if end == control_loop.ARRIVED else "stalled"

    def recording(self) -> Recording:
        """Returns the commands of each tick, and `qpos` before the first tick and after each."""
        return {
            "joint_targets": self._targets[: self.ticks],
            "gripper_commands": self._grippers[: self.ticks],
            "qpos": self.states[: self.ticks + 1],
        }

    def _begin_log(self, tick_limit: int) -> None:
        self.ticks = 0
        self.tick_limit = tick_limit
        self.states = np.empty((tick_limit + 1, len(self._data.qpos)))
        self.states[0] = self._data.qpos
        self._targets = np.empty((tick_limit, len(self.arm.qpos)))
        self._grippers = np.empty(tick_limit)


def _describe_arm(model: mujoco.MjModel, robot: Any) -> control_loop.Arm:
    dofs = np.array(robot._ref_joint_vel_indexes, np.int64)
    # A dof's row of the sparse inertia starts at its diagonal and runs up the chain, and an arm's dofs are adjacent.
    inertia = model.dof_Madr[np.maximum.outer(dofs, dofs)] + np.abs(np.subtract.outer(dofs, dofs))
    finger = model.joint(robot.gripper.joints[0])
    return control_loop.Arm(
        qpos=np.array(robot._ref_joint_pos_indexes, np.int64),
        dofs=dofs,
        motors=np.array(robot._ref_joint_actuator_indexes, np.int64),
        inertia=inertia,
        kp=np.array(robot.controller.kp, np.float64),
        kd=np.array(robot.controller.kd, np.float64),
        max_delta=float(robot.controller.output_max[0]),
        finger_qpos=int(finger.qposadr[0]),
        finger_travel=float(finger.range[1]),
        finger_motors=np.array([model.actuator(name).id for name in robot.gripper.actuators], np.int64),
        finger_speed=robot.gripper.speed,
        finger_drive=np.zeros(len(robot.gripper.actuators)),
    )
