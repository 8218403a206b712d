"""A follower's gripper: a Feetech servo on a port of its own."""

import struct
import time

from aspire_real.devices import Poller
from aspire_real.dobot.packets import READ, WRITE, Feetech, ServoPacket
from aspire_real.dobot.rig import DobotRig
from aspire_real.dobot.servo_port import ServoPort
from aspire_real.errors import Cause, RigError, UnsetError

GOAL_REGISTER, TORQUE_LIMIT_REGISTER, POSITION_REGISTER = 41, 48, 56

_SPEED = 4096
_SIGN_BIT = 0x8000
# The overload bit is left out, since holding an object can set it.
_FAULTS = {1: "wrong voltage", 2: "angle sensor fault", 4: "too hot", 8: "too much current"}


class Gripper:
    """Its own thread talks to the servo, so that a slow reply never delays the arm's commands."""

    def __init__(self, rig: DobotRig, side: str) -> None:
        self._part, self._settings = f"{side}.gripper", rig.arms[side].gripper
        if not self._settings.port:
            raise UnsetError(self._part, f"arms.{side}.gripper.port")
        self._max_age_s = rig.limits.feedback_age_s
        self._port = ServoPort(self._part, self._settings.port, self._settings.baud, Feetech, self._max_age_s)
        self._goal: int | None = None
        self._sent: int | None = None
        self._failure: RigError | None = None
        try:
            self._opening = self._measure()
        except RigError:
            self._port.close()
            raise
        self._measured_at = time.monotonic()
        self._poller = Poller(self._poll)

    def read(self) -> float:
        """Returns the measured opening, from 0 (closed) to 1."""
        # One lost reply is no fault. Without any failure, it is this computer that has been slow.
        if self._failure and time.monotonic() - self._measured_at > self._max_age_s:
            self._goal = self._sent = None  # A command must not take effect whenever the cable comes back.
            raise self._failure
        return self._opening

    def grip(self, opening: float) -> None:
        settings = self._settings
        self._goal = round(settings.closed + min(max(opening, 0), 1) * (settings.open - settings.closed))

    def close(self) -> None:
        self._poller.close()
        self._port.close()

    def _poll(self) -> None:
        try:
            if (goal := self._goal) is not None and goal != self._sent:
                # With every goal, since a servo that has lost power for a moment comes back with its full torque.
                self._ask(WRITE, struct.pack("<BH", TORQUE_LIMIT_REGISTER, self._settings.torque_limit))
                self._ask(WRITE, struct.pack("<BBHHH", GOAL_REGISTER, 0, goal, 0, _SPEED))
                self._sent = goal
            self._opening, self._measured_at, self._failure = self._measure(), time.monotonic(), None
        except RigError as error:
            self._failure = error

    def _measure(self) -> float:
        data = self._ask(READ, bytes([POSITION_REGISTER, 2]))
        if len(data) != 2:
            raise RigError(self._part, Cause.CORRUPT, "The servo's reply holds no position.")
        raw, settings = int.from_bytes(data, "little"), self._settings
        position = -(raw ^ _SIGN_BIT) if raw & _SIGN_BIT else raw
        return min(max((position - settings.closed) / (settings.open - settings.closed), 0.0), 1.0)

    def _ask(self, instruction: int, data: bytes) -> bytes:
        (reply,) = self._port.ask(ServoPacket(self._settings.id, instruction, data), [self._settings.id])
        if faults := [fault for bit, fault in _FAULTS.items() if reply.code & bit]:
            raise RigError(self._part, Cause.ALARM, f"The servo reports: {', '.join(faults)}.")
        return reply.data
