"""One side of a PiPER rig: a follower and a leader, on one CAN bus or on two."""

import struct
from functools import cache

import numpy as np

from aspire_real.piper import frames, slcan
from aspire_real.piper.frames import Frame
from aspire_real.piper.rig import PiperRig
from aspire_real.twin.faults import Faults
from aspire_real.twin.servos import OTHER_SIDE
from aspire_real.twin.wires import Selector, Terminal
from aspire_real.twin.world import World

_DRIVER_TICKS = 5
_SMOOTHING_S, _SINKING_RAD_S = 0.02, 0.2
_COLLISION = 7
_VERSION = b"H-V1.2-1\0\0\0\0S-V1.8-2\0\0\0\0"
# The flange's pose, which our driver ignores and still has to get through.
_BALLAST = b"".join(slcan.encode(Frame(frame_id, bytes(8))) for frame_id in range(0x2A2, 0x2A5))


@cache
def _motors(current_ma: int) -> bytes:
    return b"".join(slcan.encode(Frame(motor, struct.pack(">hhi", 0, current_ma, 0))) for motor in frames.MOTORS)


class PiperPair:
    """The follower sends 3,040 frames a second. The leader sends commands while it is being moved."""

    def __init__(self, world: World, rig: PiperRig, side: str, faults: Faults, selector: Selector) -> None:
        self._arm, self._leader, self._rig, self._side = world.arms[side], world.leaders[side], rig, side
        self._faults, self._part = faults, f"{side}.follower"
        self._bus, self._leader_bus = Terminal(selector, self._hear), Terminal(selector, lambda _: None)
        self._parser, self._ticks = slcan.LineParser(), 0
        self._targets = dict(frames.joint_frames(frames.JOINT_TARGETS, self._arm.joints))
        self._mode, self._speed = frames.STANDBY, 0.0
        self._is_stopped = self._had_estop = False
        self._shown, self._leader_pose = self._arm.joints, self._leader.pose

    def rewire(self) -> None:
        for kind, terminal, setting in (("follower", self._bus, "can"), ("leader", self._leader_bus, "leader_can")):
            side = OTHER_SIDE[self._side] if self._faults.on_either_side(kind, "swapped") else self._side
            is_gone = self._faults.has(f"{self._side}.{kind}", "adapter_unplugged")
            terminal.plug(None if is_gone else getattr(self._rig.arms[side], setting))
        if self._has("estop"):
            self._arm.aim(np.zeros(6), _SINKING_RAD_S, _SMOOTHING_S)
        elif self._had_estop:
            self.power_cycle()
        self._had_estop = self._has("estop")
        if self._has("alarm"):
            self._arm.brake()

    def power_cycle(self) -> None:
        """As by a person who supports the arm."""
        self._arm.brake()
        self._arm.enabled, self._mode, self._is_stopped = False, frames.STANDBY, False

    def tick(self) -> None:
        self._ticks += 1
        if not self._ticks % 2:
            self._lead()
        if not self._has("unplugged"):
            ripple = 0 if self._has("frozen") else self._ticks % 1000
            self._bus.write(b"".join(map(slcan.encode, self._feedback())) + _BALLAST + _motors(ripple))

    def _has(self, fault: str) -> bool:
        return self._faults.has(self._part, fault)

    @property
    def _state(self) -> int:
        if self._is_stopped or self._has("estop"):
            return frames.EMERGENCY_STOP
        return int(self._faults.value(self._part, "alarm") or _COLLISION) if self._has("alarm") else 0

    def _feedback(self) -> list[Frame]:
        if not self._has("frozen"):
            self._shown = self._arm.joints
        enabled, gripper_fault = (
            frames.ENABLED_BIT * self._arm.enabled,
            0x20 * self._faults.has(f"{self._side}.gripper", "alarm"),
        )
        driver = struct.pack(">HhbBH", 240, 35, 30, enabled, 0)
        return [
            Frame(frames.STATUS, bytes([self._mode, self._state & 0xFF, 1, 0, 0, 0, 0, 0])),
            *frames.joint_frames(frames.JOINTS, self._shown),
            frames.gripper_frame(
                frames.GRIPPER, self._arm.opening * self._rig.gripper_width_m, 0, enabled | gripper_fault
            ),
            *(Frame(frame_id, driver) for frame_id in frames.DRIVERS if not self._ticks % _DRIVER_TICKS),
        ]

    def _lead(self) -> None:
        before, pose = self._leader_pose, self._leader.pose
        self._leader_pose = pose
        if (pose == before).all() or self._faults.has(f"{self._side}.leader", "unplugged"):
            return
        grip = frames.gripper_frame(frames.GRIPPER_TARGET, pose[6] * self._rig.gripper_width_m, 1, 1)
        said = [frames.mode_frame(100, fast_follow=True), *frames.joint_frames(frames.JOINT_TARGETS, pose[:6]), grip]
        has_own_bus = self._rig.arms[self._side].leader_can
        (self._leader_bus if has_own_bus else self._bus).write(b"".join(map(slcan.encode, said)))
        if not has_own_bus and not self._has("unplugged"):
            for frame in (frames.ENABLE_ALL, *said):
                self._obey(frame)

    def _hear(self, data: bytes) -> None:
        for frame in self._parser.feed(data):
            if frame.id == frames.JOINT_TARGETS[-1]:
                self._arm.note_command()
            if not self._has("unplugged"):
                self._obey(frame)

    def _obey(self, frame: Frame) -> None:
        arm, data = self._arm, frame.data
        if frame.id == frames.FIRMWARE:
            self._bus.write(b"".join(slcan.encode(Frame(frame.id, _VERSION[at : at + 8])) for at in (0, 8, 16)))
        elif (frame.id, data[0]) == (frames.STOP, 2) or (frame.id, data[1]) == (frames.ENABLE, 1):
            arm.falls += bool(np.abs(arm.joints[1:3]).max() > 0.05)
            self.power_cycle()
            arm.aim(arm.joints * [1, 0, 0, 1, 1, 1], frames.TOP_SPEED_RAD_S, _SMOOTHING_S)
        elif (frame.id, data[0]) == (frames.STOP, 1):
            self._is_stopped = True
            arm.aim(np.zeros(6), _SINKING_RAD_S, _SMOOTHING_S)
        elif self._state:
            return
        elif frame.id == frames.ENABLE:
            arm.enabled = True
        elif frame.id == frames.MODE:
            self._mode, self._speed = data[0], frames.TOP_SPEED_RAD_S * (1 if data[3] else min(data[2], 100) / 100)
        elif frame.id == frames.GRIPPER_TARGET and data[6] & 1:
            arm.gripper_target = min(max(frames.width_in(data) / self._rig.gripper_width_m, 0), 1)
        elif frame.id in frames.JOINT_TARGETS:
            self._targets[frame.id] = data
        # It remembers its last target, and makes for it as soon as it can.
        if (
            frame.id in (frames.ENABLE, frames.MODE, frames.JOINT_TARGETS[-1])
            and arm.enabled
            and self._mode == frames.CAN_CONTROL
        ):
            target = np.clip(frames.joints_in(self._targets.values()), *np.array(self._rig.linkage.limits_rad).T)
            arm.aim(target, self._speed, _SMOOTHING_S)
