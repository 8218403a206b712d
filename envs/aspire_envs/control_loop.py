"""Robosuite's joint-position controller and MuJoCo's step, fused into one compiled loop."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from aspire.contracts.values import Floats
from aspire_envs.native_call import call

Indices = NDArray[np.int64]

ARRIVED, STALLED, UNDER_WAY = range(3)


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
    redundant_solves: bool


class Arms(NamedTuple):
    """Where the arms lie in MuJoCo's arrays, and their controllers' constants and state. Arrays are by arm."""

    qpos: Indices
    dofs: Indices
    motors: Indices
    inertia_entries: Indices  # (arms, joints, joints), into the sparse inertia matrix.
    inertia: Floats  # As the controller last read it.
    kp: Floats
    kd: Floats
    max_delta: float
    finger_qpos: Indices  # (arms, fingers). A tool without a gripper has none.
    finger_motors: Indices
    finger_travel: float
    finger_speed: float
    finger_drive: Floats  # From -1 to 1 for each finger; it ramps toward the command.


class Course(NamedTuple):
    """A `Motion` in the form that numba takes, with how far it has come."""

    targets: Floats  # (waypoints, arms, joints)
    grippers: Floats  # (waypoints, arms)
    watched: Indices  # The arms that must arrive.
    watch_gripper: bool
    tolerance: float
    stall_ticks: int
    stall_change: float
    min_ticks: int
    max_lead: float
    progress: Indices  # The ticks run, the present waypoint, and the ticks in a row without movement.


class Log(NamedTuple):
    """Each tick's commands, and the state before the first tick and after each."""

    targets: Floats
    grippers: Floats
    qpos: Floats
    velocities: Floats


@njit(cache=True)
def _drive(engine: Engine, arms: Arms, arm: int, goal: Floats, gripper: float, acceleration: Floats) -> None:
    """Sets one arm's controls for one substep: `M (kp e - kd v) + bias`, clipped, and the fingers' ramp."""
    for j in range(len(goal)):
        error, velocity = goal[j] - engine.qpos[arms.qpos[arm, j]], engine.qvel[arms.dofs[arm, j]]
        acceleration[j] = error * arms.kp[arm, j] - velocity * arms.kd[arm, j]
    # Through BLAS and column-major, as in stock, so that even the rounding is the same.
    for j, torque in enumerate(np.dot(arms.inertia[arm].T, acceleration)):
        low, high = engine.ctrl_range[arms.motors[arm, j]]
        engine.ctrl[arms.motors[arm, j]] = min(max(torque + engine.bias[arms.dofs[arm, j]], low), high)
    ramp = arms.finger_speed * np.sign(gripper - 0.5)
    for finger, motor in enumerate(arms.finger_motors[arm]):
        drive = min(max(arms.finger_drive[arm, finger] + (-ramp if finger else ramp), -1.0), 1.0)
        arms.finger_drive[arm, finger] = drive
        low, high = engine.ctrl_range[motor]
        engine.ctrl[motor] = 0.5 * (high + low) + 0.5 * (high - low) * drive


@njit(cache=True)
def _solve_again(engine: Engine) -> None:
    if engine.redundant_solves:
        call(engine.actuation, engine.model, engine.data)
        call(engine.acceleration, engine.model, engine.data)
        call(engine.constraint, engine.model, engine.data)


@njit(cache=True)
def _tick(engine: Engine, arms: Arms, targets: Floats, grippers: Floats, controller_is_new: bool) -> None:
    goals, scratch = np.empty_like(targets), np.empty(targets.shape[1])
    for (arm, j), target in np.ndenumerate(targets):
        position = engine.qpos[arms.qpos[arm, j]]
        goals[arm, j] = position + min(max(float(target - position) / arms.max_delta, -1.0), 1.0) * arms.max_delta
    for substep in range(engine.substeps):
        call(engine.step1, engine.model, engine.data)
        _solve_again(engine)
        for arm in range(len(targets)):
            # Stock's controller updates itself when it is made, and so not in its first substep.
            if substep or not controller_is_new:
                _solve_again(engine)
                for (i, j), entry in np.ndenumerate(arms.inertia_entries[arm]):
                    arms.inertia[arm, i, j] = engine.inertia[entry]
            _drive(engine, arms, arm, goals[arm], grippers[arm], scratch)
        call(engine.step2, engine.model, engine.data)


@njit(cache=True)
def _gaps(arms: Arms, course: Course, qpos: Floats, before: Floats, waypoint: int) -> tuple[float, float]:
    """Returns how far what the course watches is from a waypoint, and how far it has moved since `before`."""
    error = change = 0.0
    for arm in course.watched:
        if course.watch_gripper:
            finger = arms.finger_qpos[arm, 0]
            error = max(error, abs(qpos[finger] / arms.finger_travel - course.grippers[waypoint, arm]))
            change = max(change, abs(qpos[finger] - before[finger]) / arms.finger_travel)
        else:
            for j, index in enumerate(arms.qpos[arm]):
                error = max(error, abs(qpos[index] - course.targets[waypoint, arm, j]))
                change = max(change, abs(qpos[index] - before[index]))
    return error, change


@njit(cache=True)
def _note(engine: Engine, arms: Arms, course: Course, waypoint: int, log: Log, tick: int) -> None:
    for (arm, j), dof in np.ndenumerate(arms.dofs):
        log.targets[tick, arm, j] = course.targets[waypoint, arm, j]
        log.grippers[tick, arm] = course.grippers[waypoint, arm]
        log.velocities[tick + 1, arm, j] = engine.qvel[dof]
    for index, position in enumerate(engine.qpos):
        log.qpos[tick + 1, index] = position


@njit(cache=True)
def run(
    engine: Engine, arms: Arms, course: Course, log: Log, first_tick: int, end_tick: int, controller_is_new: bool
) -> tuple[int, int]:
    """Sends one waypoint a tick, then holds the last. A course that is still under way can be run on.

    Returns:
        The tick reached, and ARRIVED, STALLED or UNDER_WAY.
    """
    last = len(course.targets) - 1
    ticks, waypoint, still_ticks = course.progress
    for tick in range(first_tick, end_tick):
        before = log.qpos[tick]
        if ticks and waypoint < last and _gaps(arms, course, before, before, waypoint + 1)[0] <= course.max_lead:
            waypoint += 1
        is_new = controller_is_new and tick == first_tick
        _tick(engine, arms, course.targets[waypoint], course.grippers[waypoint], is_new)
        _note(engine, arms, course, waypoint, log, tick)
        error, change = _gaps(arms, course, engine.qpos, before, last)
        ticks, still_ticks = ticks + 1, still_ticks + 1 if change <= course.stall_change else 0
        if ticks >= course.min_ticks and waypoint == last and error <= course.tolerance:
            return tick + 1, ARRIVED
        if 0 < course.stall_ticks <= still_ticks:
            return tick + 1, STALLED
    course.progress[0], course.progress[1], course.progress[2] = ticks, waypoint, still_ticks
    return end_tick, UNDER_WAY
