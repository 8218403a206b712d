"""A PiPER as a follower and as a leader."""

import math
import time

import numpy as np

from aspire.contracts.values import Floats
from aspire_real.devices import CONNECT_S, ArmReading, LeaderReading, wait_for
from aspire_real.errors import Cause, RigError, UnsetError
from aspire_real.piper import frames
from aspire_real.piper.bus import PiperBus, oldest
from aspire_real.piper.frames import Frame
from aspire_real.piper.rig import PiperRig

_FAST_FEEDBACK = frames.STATUS, *frames.JOINTS, frames.GRIPPER
_DRIVER_PERIOD_S = 0.025
_ENABLE_S, _LISTEN_S = 5.0, 0.3
_SUPPORT = "Support the arm before you reset it, since it falls."


class PiperFollower:
    """It never resets, disables or e-stops the arm, which would then come down."""

    def __init__(self, rig: PiperRig, side: str) -> None:
        self._rig, self._side, self._part = rig, side, f"{side}.follower"
        if not (channel := rig.arms[side].can):
            raise UnsetError(self._part, f"arms.{side}.can")
        self.bus = PiperBus(self._part, rig.can_interface, channel)
        self._opened_at = time.monotonic()
        self._mode: Frame | None = None
        wait_for(lambda: self.bus.latest.keys() >= {*_FAST_FEEDBACK, *frames.DRIVERS}, CONNECT_S)

    def read(self) -> ArmReading:
        latest = self._healthy_frames()
        is_ready = _is_enabled(latest) and latest[frames.STATUS][0] == frames.CAN_CONTROL
        # The frames have no counter, but an enabled motor's speed and current never stand still.
        return ArmReading(_joints(latest, frames.JOINTS), is_ready, tuple(map(latest.get, frames.MOTORS)))

    def read_gripper(self) -> float:
        data = self._healthy_frames()[frames.GRIPPER]
        if faults := [fault for bit, fault in frames.GRIPPER_FAULTS.items() if data[6] & bit]:
            raise RigError(f"{self._side}.gripper", Cause.ALARM, f"The gripper reports: {', '.join(faults)}.")
        return _opening(self._rig, data)

    def engage(self, speed_rad_s: float) -> None:
        time.sleep(max(self._opened_at + _LISTEN_S - time.monotonic(), 0))  # Long enough to have heard a leader.
        if (mode := self._healthy_frames()[frames.STATUS][0]) not in (frames.STANDBY, frames.CAN_CONTROL):
            raise RigError(
                self._part, Cause.WRONG_MODE, f"The arm is in control mode {mode}, as after teaching. {_SUPPORT}"
            )

        def enable() -> bool:
            # The target goes first, or the arm would make for whichever one it was last given.
            self._command([*self._targets(self.read().joints), frames.ENABLE_ALL])
            return _is_enabled(self._healthy_frames())

        if not _is_enabled(self._healthy_frames()) and not wait_for(enable, _ENABLE_S):
            raise RigError(self._part, Cause.DISABLED, "The joints did not become enabled.")
        # The arm's own speed limit is a second guard, behind the monitor's.
        percent = math.ceil(100 * speed_rad_s / frames.TOP_SPEED_RAD_S)
        self._mode, targets = frames.mode_frame(percent, self._rig.fast_follow), self._targets(self.read().joints)
        self._command([*targets, self._mode, *targets])
        if not wait_for(lambda: self.read().ready, CONNECT_S):
            raise RigError(self._part, Cause.WRONG_MODE, "The arm does not accept control by CAN.")

    def send(self, joints: Floats) -> None:
        if not self._mode:
            raise RigError(self._part, Cause.DISABLED, "The arm has not been engaged.")
        self._command([self._mode, *self._targets(joints)])

    def hold(self, joints: Floats) -> None:
        self.send(joints)

    def grip(self, opening: float) -> None:
        width_m = min(max(opening, 0), 1) * self._rig.gripper_width_m
        self._command([frames.gripper_frame(frames.GRIPPER_TARGET, width_m, self._rig.gripper_effort_nm, 1)])

    def close(self) -> None:
        self.bus.close()

    def _targets(self, joints: Floats) -> list[Frame]:
        return frames.joint_frames(frames.JOINT_TARGETS, np.clip(joints, *np.array(self._rig.linkage.limits_rad).T))

    def _command(self, outgoing: list[Frame]) -> None:
        ages = self.bus.listen()[1]
        if any(ages.get(command, math.inf) < self._rig.limits.leader_quiet_s for command in frames.COMMANDS):
            detail = "A leader or another program is commanding this arm. Unplug the leader from the follower's bus."
            raise RigError(self._part, Cause.LEADER_TALKING, detail)
        self.bus.send(outgoing)

    def _healthy_frames(self) -> dict[int, bytes]:
        (latest, ages), limit_s = self.bus.listen(), self._rig.limits.feedback_age_s
        if oldest(ages, _FAST_FEEDBACK) > limit_s or oldest(ages, frames.DRIVERS) > limit_s + _DRIVER_PERIOD_S:
            raise RigError(
                self._part, Cause.SILENT, "No feedback arrives. Check the CAN wire, the power and the arm's role."
            )
        state = latest[frames.STATUS][1]
        if state == frames.EMERGENCY_STOP:
            raise RigError(self._part, Cause.EMERGENCY_STOP, _SUPPORT)
        faults = [frames.ARM_FAULTS[state]] if state in frames.ARM_FAULTS else []
        for joint, driver in enumerate(frames.DRIVERS, 1):
            faults += [f"J{joint}: {fault}" for bit, fault in frames.DRIVER_FAULTS.items() if latest[driver][5] & bit]
        if faults:
            raise RigError(self._part, Cause.ALARM, f"The arm reports: {', '.join(faults)}. {_SUPPORT}")
        return latest


class PiperLeader:
    """A leader's pose is the commands that it sends, on its own bus or on its follower's. It is only listened to."""

    def __init__(self, rig: PiperRig, side: str, follower_bus: PiperBus | None) -> None:
        self._rig, self._part, channel = rig, f"{side}.leader", rig.arms[side].leader_can
        self._has_own_bus = bool(channel)
        bus = PiperBus(self._part, rig.can_interface, channel) if channel else follower_bus
        assert bus, "A leader without a bus of its own needs its follower's."
        self.bus = bus

    def read(self) -> LeaderReading | None:
        latest = self.bus.listen()[0]
        if self._has_own_bus and frames.STATUS in latest:
            raise RigError(self._part, Cause.WRONG_DEVICE, "A follower is talking on the leader's bus.")
        if not latest.keys() >= {*frames.JOINT_TARGETS, frames.GRIPPER_TARGET}:
            return None
        return LeaderReading(_joints(latest, frames.JOINT_TARGETS), _opening(self._rig, latest[frames.GRIPPER_TARGET]))

    def close(self) -> None:
        if self._has_own_bus:
            self.bus.close()


def _is_enabled(latest: dict[int, bytes]) -> bool:
    return all(latest[driver][5] & frames.ENABLED_BIT for driver in frames.DRIVERS)


def _joints(latest: dict[int, bytes], ids: tuple[int, ...]) -> Floats:
    return frames.joints_in(latest[frame_id] for frame_id in ids)


def _opening(rig: PiperRig, data: bytes) -> float:
    return min(max(frames.width_in(data) / rig.gripper_width_m, 0.0), 1.0)
