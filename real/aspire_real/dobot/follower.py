"""A Nova 2 with its gripper."""

from contextlib import ExitStack, closing, suppress

import numpy as np

from aspire.contracts.values import Floats
from aspire_real.devices import ArmReading, wait_for
from aspire_real.dobot import protocol
from aspire_real.dobot.controller import Dashboard, Feedback, ServoStream
from aspire_real.dobot.gripper import Gripper
from aspire_real.dobot.protocol import Mode, Packet
from aspire_real.dobot.rig import DobotRig
from aspire_real.errors import Cause, RigError, UnsetError

LIGHTS = {"red": 1, "yellow": 2, "green": 3}

_ENABLE_S, _ALARM_QUERY_S, _HOLD_S = 10.0, 0.5, 0.15
_SAME_POSE_DEG = 0.5


class DobotFollower:
    """It never clears an alarm, powers the arm on or disables it. Those are the operator's to do."""

    def __init__(self, rig: DobotRig, side: str) -> None:
        self._rig, self._part = rig, f"{side}.follower"
        if not rig.arms[side].address:
            raise UnsetError(self._part, f"arms.{side}.address")
        self._address = str(rig.arms[side].address)
        self._stream: ServoStream | None = None
        with ExitStack() as opened:
            self.dashboard = opened.enter_context(closing(Dashboard(self._part, self._address)))
            self.dashboard.ask("RobotMode()")
            self.feedback = opened.enter_context(
                closing(Feedback(self._part, self._address, rig.limits.feedback_age_s))
            )
            if (model := self.feedback.read().model) != protocol.NOVA_2:
                raise RigError(self._part, Cause.WRONG_DEVICE, f"The arm is model {model}, and not a Nova 2.")
            self.gripper = opened.enter_context(closing(Gripper(rig, side)))
            self._opened = opened.pop_all()

    def read(self) -> ArmReading:
        packet = self._healthy_packet()
        is_ready = packet.enabled and packet.mode in (Mode.IDLE, Mode.RUNNING)
        return ArmReading(np.radians(packet.joints_deg), is_ready, packet.time_ms)

    def read_gripper(self) -> float:
        return self.gripper.read()

    def engage(self, speed_rad_s: float) -> None:
        # A stream of ours that has just ended may leave it running for a moment.
        if not wait_for(lambda: self._healthy_packet().mode in (Mode.DISABLED, Mode.IDLE), 1.0):
            mode = next((m.name.lower() for m in Mode if m == self.feedback.read().mode), "unknown")
            raise RigError(
                self._part, Cause.WRONG_MODE, f"The controller's mode is {mode}. It must be idle or disabled."
            )
        # The maker does not state the packet's units, and every command is built on them.
        asked, told = self.dashboard.ask("GetAngle()"), self.feedback.read().joints_deg
        if len(asked) != 6 or not np.allclose(asked, told, atol=_SAME_POSE_DEG):
            raise RigError(self._part, Cause.CORRUPT, f"The feedback says {told}, and GetAngle() says {asked}.")
        with suppress(RigError):  # It empties the queue that another program may have left. A disabled arm may refuse.
            self.dashboard.ask("ResetRobot()")
        self.dashboard.ask("EnableRobot()", _ENABLE_S)
        if not wait_for(lambda: self.read().ready, _ENABLE_S):
            raise RigError(self._part, Cause.DISABLED, "The arm did not become enabled.")
        self._abandon_stream()
        self._stream = ServoStream(self._part, self._address)

    def send(self, joints: Floats) -> None:
        self._servo(joints, self._rig.period_s)

    def hold(self, joints: Floats) -> None:
        self._servo(joints, _HOLD_S)

    def grip(self, opening: float) -> None:
        self.gripper.grip(opening)

    def show(self, colour: str | None) -> None:
        """Sets the tower light, which is wired to the left controller."""
        for name, output in LIGHTS.items() if self._rig.tower_light else ():
            self.dashboard.ask(f"DOExecute({output},{int(name == colour)})", _ALARM_QUERY_S)

    def close(self) -> None:
        if self._stream:
            self._stream.close()
        self._opened.close()

    def _servo(self, joints: Floats, seconds: float) -> None:
        if not self._stream:
            raise RigError(self._part, Cause.DISABLED, "The arm has not been engaged.")
        try:
            self._stream.send(protocol.servo_j(np.degrees(joints), seconds, self._rig.servo_gain))
        except RigError:  # Half a command may be on its way. An alarm is the likelier cause, and the better name.
            self._abandon_stream()
            self._healthy_packet()
            raise

    def _abandon_stream(self) -> None:
        if self._stream:
            self._stream.abandon()
        self._stream = None

    def _healthy_packet(self) -> Packet:
        try:
            packet = self.feedback.read()
        except RigError:
            self._abandon_stream()
            raise
        if packet.alarm or packet.mode == Mode.ALARM:
            raise self._alarm()
        if packet.mode == Mode.UNPOWERED:
            raise RigError(self._part, Cause.UNPOWERED, "Power the arm on in DobotStudio Pro.")
        return packet

    def _alarm(self) -> RigError:
        numbers = []
        with suppress(RigError):
            numbers = [int(number) for number in self.dashboard.ask("GetErrorID()", _ALARM_QUERY_S)]
        if set(numbers) & set(self._rig.estop_alarms):
            remedy = "Release the button, then clear the alarm and power the arm on in DobotStudio Pro."
            return RigError(self._part, Cause.EMERGENCY_STOP, remedy)
        alarms = ", ".join(map(protocol.describe_alarm, numbers)) or "of an unknown kind"
        return RigError(self._part, Cause.ALARM, f"Alarm {alarms}. Remove its cause, and clear it in DobotStudio Pro.")
