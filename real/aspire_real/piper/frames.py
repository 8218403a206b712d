"""The PiPER's CAN frames. Each has eight big-endian bytes; angles are in 0.001 degree and lengths in 0.001 mm."""

import math
import struct
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from aspire.contracts.values import Floats

BITRATE = 1_000_000
STOP, MODE, GRIPPER_TARGET, ENABLE, FIRMWARE = 0x150, 0x151, 0x159, 0x471, 0x4AF
JOINT_TARGETS = 0x155, 0x156, 0x157
STATUS, GRIPPER = 0x2A1, 0x2A8
JOINTS = 0x2A5, 0x2A6, 0x2A7
MOTORS = tuple(range(0x251, 0x257))
DRIVERS = tuple(range(0x261, 0x267))
COMMANDS = frozenset({MODE, *JOINT_TARGETS, GRIPPER_TARGET})

STANDBY, CAN_CONTROL = 0, 1
EMERGENCY_STOP = 1
ENABLED_BIT = 0x40
TOP_SPEED_RAD_S = 3.0

ARM_FAULTS = {
    2: "no IK solution",
    3: "singularity",
    4: "target beyond a limit",
    5: "a joint does not answer",
    6: "a brake is not released",
    7: "collision",
    8: "too fast while teaching",
    9: "joint fault",
    0x0A: "other fault",
    0x0E: "controller too hot",
    0x0F: "discharge resistor too hot",
}
_SHARED_FAULTS = {0x01: "undervoltage", 0x02: "motor too hot", 0x04: "overcurrent", 0x08: "driver too hot"}
DRIVER_FAULTS = _SHARED_FAULTS | {0x10: "collision protection", 0x20: "driver fault", 0x80: "stall protection"}
GRIPPER_FAULTS = _SHARED_FAULTS | {0x10: "sensor fault", 0x20: "driver fault"}

_RAD_PER_UNIT = math.radians(0.001)


class Frame(NamedTuple):
    """A frame with an 11-bit id."""

    id: int
    data: bytes


def joint_frames(ids: Iterable[int], joints: Floats) -> list[Frame]:
    """Returns the three frames of six angles, as targets or as feedback."""
    data = struct.pack(">6i", *(round(angle / _RAD_PER_UNIT) for angle in joints.tolist()))
    return [Frame(frame_id, data[8 * pair : 8 * pair + 8]) for pair, frame_id in enumerate(ids)]


def joints_in(three_frames: Iterable[bytes]) -> Floats:
    """Returns six angles in radians."""
    return np.array([units * _RAD_PER_UNIT for units in struct.unpack(">6i", b"".join(three_frames))])


def gripper_frame(frame_id: int, width_m: float, effort_nm: float, code: int) -> Frame:
    """`code` is 1 in a target, for enable, and the status bits in feedback. The last byte would set the zero."""
    return Frame(frame_id, struct.pack(">ihBx", round(width_m * 1e6), round(effort_nm * 1000), code))


def width_in(data: bytes) -> float:
    """Returns a gripper frame's opening in metres."""
    return int.from_bytes(data[:4], signed=True) / 1e6


def mode_frame(speed_percent: int, fast_follow: bool = False) -> Frame:
    """Returns the frame that puts the arm under joint control by CAN."""
    return Frame(MODE, bytes([CAN_CONTROL, 1, speed_percent, 0xAD * fast_follow, 0, 0, 0, 0]))


# There is deliberately no frame here that disables, resets or e-stops: after each of those the arm comes down.
ENABLE_ALL = Frame(ENABLE, bytes([7, 2, 0, 0, 0, 0, 0, 0]))
FIRMWARE_QUERY = Frame(FIRMWARE, bytes([1, 0, 0, 0, 0, 0, 0, 0]))
