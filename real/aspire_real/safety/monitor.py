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
from aspire_real.safety.course import Request, plan_course
from aspire_real.safety.envelope import Envelope
from aspire_real.safety.steering import Steering
from aspire_real.safety.timing import CRUISE
from aspire_real.settings import RigSettings

_WATCHED_EVERY_S = 0.01
_STILL_S, _STILL_RAD = 0.05, 0.001
_GRIPPER_STILL_S, _GRIPPER_STILL, _GRIPPER_ARRIVED, _GRIPPER_S = 0.3, 0.01, 0.03, 4.0
_PAST_RANGE_RAD = 0.06  # A limp PiPER rests on two of its stops.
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
        self._due = self._sent_at = 0.0
        self.fault: RigError | None = None
        self.on_cycle: Callable[[], None] = lambda: None
        self.commanded = self.read()
        self._before = self.commanded.joints  # The command before the last.

    def read(self, *, must_be_ready: bool = False) -> Sensed:
        """Measures every follower."""
        readings = [follower.read() for follower in self._followers]
        openings = [follower.read_gripper() for follower in self._followers]
        self.sensed = Sensed(np.array([reading.joints for reading in readings]), np.array(openings))
        for side, reading in zip(self._rig.sides, readings, strict=True):
            if must_be_ready and not reading.ready:
                raise RigError(f"{side}.follower", Cause.DISABLED, "The arm has been disabled, or taken over.")
        return self.sensed

    def allow(self, *, teleoperation: bool = False) -> None:
        """Enables the arms where they stand. Call it only on the operator's word."""
        with self._owning():
            self._is_allowed = False
            before = self.read().joints  # No arm is enabled while another is faulty.
            lowest, highest = np.array(self._rig.linkage.limits_rad).T
            # The robot would take the nearest angle within its range for its target, and leap there.
            if (excess := np.maximum(lowest - before, before - highest)).max() > _PAST_RANGE_RAD:
                raise self._joint_error(excess, Cause.REJECTED, "outside the robot's own range. Turn it back by hand.")
            for follower in self._followers:
                self.raise_if_interrupted()
                follower.engage(self._limits.teleop_speed_rad_s if teleoperation else self._limits.speed_rad_s)
            if (shifts := np.abs(self.read().joints - before)).max() > self._limits.tracking_rad:
                raise self._joint_error(shifts, Cause.NOT_FOLLOWING, "from where it was before it was enabled.")
            self.commanded, self.fault, self._is_allowed = self.sensed, None, True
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
            request, spare_s = (
                Request(waypoints, grippers, until_contact),
                self._limits.settle_s + _GRIPPER_S * bool(grippers),
            )
            if not (
                course := plan_course(self._rig, self._envelope, self.commanded.joints, request, longest_s - spare_s)
            ):
                return "truncated"
            self._due = time.monotonic()
            for joints, openings in course:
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
            arms = len(self._followers)
            while not steer(self.commanded.joints, np.zeros(arms), np.full(arms, np.nan)).is_at_rest:
                self.pace()

    def pace(self) -> None:
        """Waits for the next period. Lost time is never made up, since that would speed the arms up."""
        now = time.monotonic()
        self._due = max(self._due + self._rig.period_s, now + self._rig.period_s / 4)
        while self._due - time.monotonic() > 1.5 * _WATCHED_EVERY_S:  # So that a long period does not delay a stop.
            time.sleep(_WATCHED_EVERY_S)
            self.read()
        time.sleep(max(self._due - time.monotonic(), 0))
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
            self._before = self.commanded.joints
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
        now, is_under_way = time.monotonic(), (self.commanded.joints != self._before).any()
        if is_under_way and (late_s := now - self._sent_at - self._rig.period_s) > self._limits.late_s:
            raise RigError("computer", Cause.LATE, f"A command was {late_s:.2f} s late (limits.late_s).")
        self._sent_at, self._before = now, self.commanded.joints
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
        pulses = {arm: self._followers[arm].read().pulse for arm in self._moved}
        for _ in range(math.ceil(max(self._limits.lag_s, self._limits.feedback_age_s) / self._rig.period_s) + 1):
            self.pace()
            pulses = {arm: pulse for arm, pulse in pulses.items() if self._followers[arm].read().pulse == pulse}
        self._watch()
        if pulses:
            part = f"{self._rig.sides[min(pulses)]}.follower"
            raise RigError(part, Cause.FROZEN, "Its feedback does not change, so what looks like contact may be none.")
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
