"""Robosuite's joint-position controller and MuJoCo's step, fused into one compiled loop."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from aspire.contracts.values import Floats
from aspire_envs.native_call import call

Indices = NDArray[np.int64]

ARRIVED, STALLED, RAN_OUT = range(3)


class Engine(NamedTuple):
    """The addresses of MuJoCo's structures and functions, and views of its arrays."""

    model: int
    data: int
    step1: int
    step2: int
    actuation: int
    acceleration: int
    constraint: int
    qpos: Floats
    qvel: Floats
    inertia: Floats
    bias: Floats
    ctrl: Floats
    ctrl_range: Floats
    substeps: int


class Arm(NamedTuple):
    """Where one arm lies in MuJoCo's arrays, its controller's constants and its gripper's state."""

    qpos: Indices
    dofs: Indices
    motors: Indices
    inertia: Indices  # (joints, joints), into the sparse inertia matrix.
    kp: Floats
    kd: Floats
    max_delta: float
    finger_qpos: int
    finger_travel: float
    finger_motors: Indices
    finger_speed: float
    finger_drive: Floats  # From -1 to 1 for each finger; it ramps toward the command.


class Until(NamedTuple):
    """A motion's `StopCondition` and `max_lead`, in the form that numba takes."""

    watch_gripper: bool
    tolerance: float
    stall_ticks: int
    stall_change: float
    max_lead: float


@njit(cache=True)
def _drive(engine: Engine, arm: Arm, goal: Floats, gripper: float, scratch: Floats) -> None:
    """Sets the controls for one substep: `M (kp e - kd v) + bias`, clipped, and the fingers' ramp."""
    acceleration, inertia = scratch[0], scratch[1:].T
    for j in range(len(goal)):
        acceleration[j] = (goal[j] - engine.qpos[arm.qpos[j]]) * arm.kp[j] - engine.qvel[arm.dofs[j]] * arm.kd[j]
        for i in range(len(goal)):
            inertia[i, j] = engine.inertia[arm.inertia[i, j]]
    # Through BLAS and column-major, as in stock, so that even the rounding is the same.
    for j, torque in enumerate(np.dot(inertia, acceleration)):
        low, high = engine.ctrl_range[arm.motors[j]]
        engine.ctrl[arm.motors[j]] = min(max(torque + engine.bias[arm.dofs[j]], low), high)
    ramp = arm.finger_speed if gripper > 0.5 else -arm.finger_speed
    for finger, motor in enumerate(arm.finger_motors):
        arm.finger_drive[finger] = min(max(arm.finger_drive[finger] + (-ramp if finger else ramp), -1.0), 1.0)
        low, high = engine.ctrl_range[motor]
        engine.ctrl[motor] = 0.5 * (high + low) + 0.5 * (high - low) * arm.finger_drive[finger]


@njit(cache=True)
def _tick(engine: Engine, arm: Arm, target: Floats, gripper: float, first_solves: int, solves: int) -> None:
    goal, scratch = np.empty(len(target)), np.empty((1 + len(target), len(target)))
    for j in range(len(target)):
        position = engine.qpos[arm.qpos[j]]
        goal[j] = position + min(max((target[j] - position) / arm.max_delta, -1.0), 1.0) * arm.max_delta
    for substep in range(engine.substeps):
        call(engine.step1, engine.model, engine.data)
        for _ in range(solves if substep else first_solves):
            call(engine.actuation, engine.model, engine.data)
            call(engine.acceleration, engine.model, engine.data)
            call(engine.constraint, engine.model, engine.data)
        _drive(engine, arm, goal, gripper, scratch)
        call(engine.step2, engine.model, engine.data)


@njit(cache=True)
def _distance(qpos: Floats, arm: Arm, joints: Floats) -> float:
    farthest = 0.0
    for j, index in enumerate(arm.qpos):
        farthest = max(farthest, abs(qpos[index] - joints[j]))
    return farthest


@njit(cache=True)
def run(
    engine: Engine,
    arm: Arm,
    targets: Floats,
    grippers: Floats,
    until: Until,
    states: Floats,
    sent: Indices,
    first_solves: int,
    solves: int,
) -> tuple[int, int]:
    """Sends one waypoint a tick, then holds the last, for at most `len(states)` ticks.

    Args:
        states: Receives `qpos` after each tick.
        sent: Receives the index of each tick's waypoint.
        first_solves: Redundant constraint solves in the very first substep.
        solves: The same in every later one.

    Returns:
        The ticks run, and ARRIVED, STALLED or RAN_OUT.
    """
    last = len(targets) - 1
    waypoint = still_ticks = 0
    for tick in range(len(states)):
        if tick and waypoint < last and _distance(engine.qpos, arm, targets[waypoint + 1]) <= until.max_lead:
            waypoint += 1
        sent[tick] = waypoint
        before = engine.qpos.copy()
        _tick(engine, arm, targets[waypoint], grippers[waypoint], solves if tick else first_solves, solves)
        if until.watch_gripper:
            error = abs(engine.qpos[arm.finger_qpos] / arm.finger_travel - grippers[last])
            change = abs(engine.qpos[arm.finger_qpos] - before[arm.finger_qpos]) / arm.finger_travel
        else:
            error = _distance(engine.qpos, arm, targets[last])
            change = _distance(engine.qpos, arm, before[arm.qpos])
        for index, position in enumerate(engine.qpos):
            states[tick, index] = position
        if waypoint == last and error <= until.tolerance:
            return tick + 1, ARRIVED
        still_ticks = still_ticks + 1 if change <= until.stall_change else 0
        # Fingers on a wide object stand still until the ramp has caught up with them, which is no stall.
        ramping = until.watch_gripper and abs(arm.finger_drive[0]) < 1
        if 0 < until.stall_ticks <= still_ticks and not ramping:
            return tick + 1, STALLED
    return len(states), RAN_OUT
