"""The only way to a follower. It checks a whole motion before it starts, and the robot before each command."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

import numpy as np

from aspire.contracts.motion import MotionEnd
from aspire.contracts.values import Floats
from aspire_real.devices import Follower
from aspire_real.errors import Cause, MotionRefusedError, RigError
from aspire_real.safety.envelope import Envelope
from aspire_real.safety.steering import Steering
from aspire_real.safety.timing import CRUISE, retime
from aspire_real.settings import RigSettings

TICK_S = 0.05

_STILL_S, _STILL_RAD = 0.05, 0.001
_GRIPPER_STILL_S, _GRIPPER_STILL, _GRIPPER_ARRIVED, _GRIPPER_S = 0.3, 0.01, 0.03, 4.0
_TELEOP_BRAKING = 0.7  # The share of its acceleration that teleoperation commands.


class Sensed(NamedTuple):
    """The joints (arms, 6) and the grippers (arms) of the followers, measured or commanded."""

    joints: Floats
    openings: Floats


class Monitor:
    """After a fault every arm holds, and nothing moves until `allow` is called again. Nothing is ever retried.

    Attributes:
        sensed: The last good reading.
        commanded: The last commands, or before the first what was measured.
        fault: What stopped the robot.
        on_cycle: Called after each period of a motion.
    """

    def __init__(self, rig: RigSettings, followers: Mapping[str, Follower]) -> None:
        self._rig, self._limits, self._followers = rig, rig.limits, [followers[side] for side in rig.sides]
        self._envelope = Envelope(rig)
        self._is_allowed, self._interruption = False, ""
        self._owner = threading.Lock()
        self._recent: deque[Floats] = deque(maxlen=math.ceil(rig.limits.lag_s / rig.period_s) + 1)
        self._moved: set[int] = set()
        self._gripped: dict[int, float] = {}
        self._due = 0.0
        self.fault: RigError | None = None
        self.on_cycle: Callable[[], None] = lambda: None
        self.commanded = self.read()

    def read(self, *, must_be_ready: bool = False) -> Sensed:
        """Measures every follower."""
        readings = [follower.read() for follower in self._followers]
        self.sensed = Sensed(np.array([r.joints for r in readings]), np.array([r.opening for r in readings]))
        for side, reading in zip(self._rig.sides, readings, strict=True):
            if must_be_ready and not reading.ready:
                raise RigError(f"{side}.follower", Cause.DISABLED, "The arm has been disabled, or taken over.")
        return self.sensed

    def allow(self, *, teleoperation: bool = False) -> None:
        """Enables the arms where they stand. Call it only on the operator's word."""
        with self._owning():
            self._is_allowed = False
            self.raise_if_interrupted()
            self.read()  # No arm is enabled while another is faulty.
            for follower in self._followers:
                follower.engage(self._limits.teleop_speed_rad_s if teleoperation else self._limits.speed_rad_s)
            self.commanded, self.fault, self._is_allowed = self.read(), None, True
            self._gripped.clear()

    def interrupt(self, reason: str) -> None:
        """Ends motion for good. Any thread and any signal handler may call it."""
        self._interruption = self._interruption or reason

    def close(self) -> None:
        """Ends another thread's motion, and waits until its arms have been told to hold."""
        self.interrupt("The command has ended.")
        with self._owner:
            pass

    def raise_if_interrupted(self) -> None:
        if self._interruption:
            raise RigError("operator", Cause.INTERRUPTED, self._interruption)

    def move(
        self,
        waypoints: Mapping[str, Floats],
        grippers: Mapping[str, Floats],
        *,
        until_contact: bool = False,
        longest_s: float = 600,
    ) -> MotionEnd:
        """Runs a motion from rest to rest. The dicts are by side, with a row for each waypoint.

        Returns:
            `arrived`, as measured; `stalled`, on an expected contact or with something between the fingers; or
            `truncated`, unmoved, if it might take over `longest_s`.

        Raises:
            MotionRefusedError: Nothing has moved.
            RigError: The robot has been stopped.
        """
        if longest_s <= 0:
            return "truncated"
        with self._commanding():
            limits = self._limits
            speed = min(limits.speed_rad_s, limits.contact_speed_rad_s) if until_contact else limits.speed_rad_s
            spare_s = limits.settle_s + (_GRIPPER_S if grippers else 0)
            if not (course := self._plan(waypoints, grippers, speed, longest_s - spare_s)):
                return "truncated"
            self._due = time.monotonic()
            for joints, openings in zip(*course, strict=True):
                if self._watch(until_contact):
                    return self._rest_on_contact()
                self._send(joints, openings)
                self.pace()
            return self._arrive(until_contact, [self._rig.sides.index(side) for side in grippers])

    @contextmanager
    def steering(self) -> Iterator[Callable[[Floats, Floats, Floats], Steering]]:
        """Yields a function to call once a period, with each arm's goal, top speed and gripper (NaN to leave it)."""
        steering = Steering(
            self._envelope, self._rig.period_s, _TELEOP_BRAKING * self._limits.teleop_acceleration_rad_s2
        )

        def steer(goals: Floats, speeds: Floats, openings: Floats) -> Steering:
            if not np.isfinite(goals).all():
                raise RigError("computer", Cause.CORRUPT, "A goal is not a number.")
            self._watch()
            speeds = np.clip(speeds, 0, CRUISE * self._limits.teleop_speed_rad_s)
            self._send(steering.step(self.commanded.joints, goals, speeds), openings)
            return steering

        with self._commanding():
            self._due = time.monotonic()
            yield steer
            while not steer(
                self.commanded.joints, np.zeros(len(self._followers)), np.full(len(self._followers), np.nan)
            ).is_at_rest:
                self.pace()

    def pace(self) -> None:
        """Waits for the next period. Lost time is never made up, since that would speed the arms up."""
        now = time.monotonic()
        self._due = max(self._due + self._rig.period_s, now + self._rig.period_s / 4)
        time.sleep(self._due - now)
        self.on_cycle()

    @contextmanager
    def _owning(self) -> Iterator[None]:
        if not self._owner.acquire(blocking=False):
            raise MotionRefusedError("one owner", "another motion is under way.")
        try:
            yield
        finally:
            self._owner.release()

    @contextmanager
    def _commanding(self) -> Iterator[None]:
        """However the block is left by an error, every arm that it has moved is told to hold."""
        with self._owning():
            if self.fault:
                raise self.fault
            self.raise_if_interrupted()
            if not self._is_allowed:
                raise MotionRefusedError("--allow-motion", "the operator has not allowed motion.")
            self._moved.clear()
            self._recent.clear()
            self._recent.append(self.commanded.joints)
            try:
                yield
            except BaseException as error:
                if self._moved or not isinstance(error, MotionRefusedError):
                    self._is_allowed = False
                    self.fault = (
                        error if isinstance(error, RigError) else RigError("computer", Cause.INTERRUPTED, repr(error))
                    )
                    self._hold()
                raise

    def _plan(
        self, waypoints: Mapping[str, Floats], grippers: Mapping[str, Floats], speed: float, longest_s: float
    ) -> tuple[Floats, Floats] | None:
        start, period_s, sides = self.commanded.joints, self._rig.period_s, self._rig.sides
        count = max(map(len, [*waypoints.values(), *grippers.values()]), default=1)
        corners, openings = np.tile(start, (count + 1, 1, 1)), np.full((count, len(sides)), np.nan)
        for side, rows in waypoints.items():
            corners[1:, sides.index(side)] = rows
        for side, commands in grippers.items():
            openings[:, sides.index(side)] = commands
        if not np.isfinite(corners).all():
            raise MotionRefusedError("joint_limits_rad", "a waypoint is not a number.")
        self._envelope.check(corners[[0, -1]])  # So that a wild target is named as such, and not as a slow one.
        acceleration = self._limits.acceleration_rad_s2
        if not (timed := retime(corners.reshape(count + 1, -1), TICK_S, period_s, speed, acceleration, longest_s)):
            return None
        setpoints = timed[0].reshape(-1, *start.shape)
        still = (corners == start).all(axis=(0, 2))
        setpoints[:, still] = start[still]
        # What is about to be sent is checked as it is, and the timing is not taken on trust.
        path = np.concatenate([[start, start], setpoints, setpoints[-1:]])
        for order, (setting, limit) in enumerate((("speed_rad_s", speed), ("acceleration_rad_s2", acceleration)), 1):
            if not np.abs(np.diff(path, order, axis=0)).max() <= limit * period_s**order:
                raise MotionRefusedError(f"limits.{setting}", "the path cannot be followed within it.")
        self._envelope.check(path)
        return setpoints, openings[timed[1]]

    def _watch(self, until_contact: bool = False) -> bool:
        """Raises on a fault, and returns whether there is an expected contact."""
        self.raise_if_interrupted()
        joints, recent = self.read(must_be_ready=True).joints, np.array(self._recent)
        # A joint may be wherever it was told to be within the last `lag_s`.
        errors = np.maximum(recent.min(axis=0) - joints, joints - recent.max(axis=0))
        if until_contact and self._moved and errors[list(self._moved)].max() > self._limits.contact_rad:
            return True
        if not errors.max() <= self._limits.tracking_rad:
            causes = "It is blocked or has been moved, or its feedback is frozen (limits.tracking_rad)."
            raise self._joint_error(errors, Cause.NOT_FOLLOWING, f"from its commands. {causes}")
        return False

    def _send(self, joints: Floats, openings: Floats) -> None:
        if self._moved and (late_s := time.monotonic() - self._due) > self._limits.late_s:
            raise RigError(
                "computer", Cause.LATE, f"A command was {late_s:.2f} s late (limits.late_s). Is it overloaded?"
            )
        for arm, follower in enumerate(self._followers):
            if (joints[arm] != self.commanded.joints[arm]).any():
                self._moved.add(arm)
                follower.send(joints[arm])
            if not math.isnan(opening := float(openings[arm])) and opening != self._gripped.get(arm):
                follower.grip(opening)
                self._gripped[arm] = opening
        self.commanded = Sensed(joints, np.where(np.isnan(openings), self.commanded.openings, openings))
        self._recent.append(joints)

    def _arrive(self, until_contact: bool, grippers: list[int]) -> MotionEnd:
        limits, period_s = self._limits, self._rig.period_s
        joints: deque[Floats] = deque(maxlen=math.ceil(_STILL_S / period_s) + 1)
        openings: deque[Floats] = deque(maxlen=math.ceil(_GRIPPER_STILL_S / period_s) + 1)
        for cycle in range(math.ceil(max(limits.settle_s, _GRIPPER_S) / period_s) + 1):
            self._recent.append(self.commanded.joints)
            if self._watch(until_contact):
                return self._rest_on_contact()
            joints.append(self.sensed.joints)
            openings.append(self.sensed.openings[grippers])
            errors = np.abs(self.sensed.joints - self.commanded.joints)
            is_there = errors.max() <= limits.arrival_rad
            if is_there and (_is_still(joints, _STILL_RAD) or cycle * period_s >= limits.settle_s):
                if (np.abs(self.sensed.openings - self.commanded.openings)[grippers] <= _GRIPPER_ARRIVED).all():
                    return "arrived"
                if _is_still(openings, _GRIPPER_STILL):
                    return "stalled"
            elif cycle * period_s >= limits.settle_s:
                if until_contact:
                    return self._rest_on_contact()
                raise self._joint_error(
                    errors, Cause.NOT_ARRIVED, "from its target (limits.arrival_rad, limits.settle_s)."
                )
            self.pace()
        raise RigError(f"{self._rig.sides[grippers[0]]}.gripper", Cause.NOT_ARRIVED, "The fingers do not come to rest.")

    def _rest_on_contact(self) -> MotionEnd:
        self._hold()
        for _ in range(math.ceil(self._limits.lag_s / self._rig.period_s) + 1):
            self.pace()
        self._watch()
        return "stalled"

    def _hold(self) -> None:
        """Commands the measured pose, which takes the force off a blocked arm. One that cannot be read gets nothing."""
        joints, recent = self.commanded.joints.copy(), np.array(self._recent)
        limits = self._limits  # A true reading is found out within one period of passing `tracking_rad`.
        leeway = limits.tracking_rad + self._rig.period_s * max(limits.speed_rad_s, limits.teleop_speed_rad_s)
        lowest, highest = recent.min(axis=0) - leeway, recent.max(axis=0) + leeway
        for arm in self._moved:
            with suppress(RigError):
                if (reading := self._followers[arm].read()).ready:
                    held = np.clip(reading.joints, lowest[arm], highest[arm])  # A wrong reading must not cause a leap.
                    self._followers[arm].hold(held)
                    joints[arm] = held
        self.commanded = Sensed(joints, self.commanded.openings)

    def _joint_error(self, errors: Floats, cause: Cause, detail: str) -> RigError:
        arm, joint = divmod(int(errors.argmax()), errors.shape[1])
        return RigError(
            f"{self._rig.sides[arm]}.follower", cause, f"Joint {joint + 1} is {errors.max():.3f} rad {detail}"
        )


def _is_still(readings: deque[Floats], tolerance: float) -> bool:
    return len(readings) == readings.maxlen and bool((np.ptp(np.array(readings), axis=0) <= tolerance).all())
