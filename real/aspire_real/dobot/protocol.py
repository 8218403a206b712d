"""Version 3 of the Nova controller's TCP/IP protocol: text commands, their replies, and the feedback packet."""

import re
import struct
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

DASHBOARD_PORT, MOTION_PORT, FEEDBACK_PORT, HTTP_PORT = 29999, 30003, 30004, 22000
NOT_TCP_MODE = "Control Mode Is Not Tcp"
OCCUPIED = "Connection refused, IP:Port has been occupied"
NOVA_2 = 101
PACKET_BYTES = 1440

_MARK, _MARK_AT = struct.pack("<Q", 0x0123456789ABCDEF), 48
_PACKET = struct.Struct("<H14xQQQ8x8s376x6d546xB2xBxB408x")
_REPLY = re.compile(r"(-?\d{1,9})\s*,\s*\{([^{}]*)\}\s*,\s*([^;]*);")
_LONGEST_REPLY = 4096
_LARGEST_DEG = 720

_ERRORS = {-1: "it was not executed", -10000: "the command is unknown", -20000: "the number of parameters is wrong"}
_ALARMS = {
    -2: "collision",
    -3: "collision of the safety skin",
    115: "enabling failed",
    117: "collision",
    118: "a safety input is open",
    166: "fault in the wiring of the emergency stop",
    1008: "emergency stop during power-up",
    12296: "the arm has no power",
    29584: "position deviation too large",
    **dict.fromkeys((16, 26, 27), "near a singularity"),
    **dict.fromkeys(range(50224, 50231), "bad ServoJ parameters"),
    **{48 + joint: f"J{joint + 1} too fast" for joint in range(6)},
    **{54 + joint: f"J{joint + 1} does not follow" for joint in range(6)},
    **{64 + end: f"J{end // 2 + 1} at its limit" for end in range(12)},
}


class Mode(IntEnum):
    """What a controller is doing."""

    INITIALISING = 1
    BRAKE_RELEASED = 2
    UNPOWERED = 3
    DISABLED = 4
    IDLE = 5
    DRAGGED = 6
    RUNNING = 7
    RECORDING = 8
    ALARM = 9
    PAUSED = 10
    JOGGING = 11


class Reply(NamedTuple):
    """An answer, with the request that it echoes. An `error` of 0 means accepted."""

    error: int
    values: str
    request: str

    def encode(self) -> bytes:
        return f"{self.error},{{{self.values}}},{self.request};".encode()

    @property
    def problem(self) -> str:
        kind, place = divmod(-self.error, 10000)
        parameter = {3: f"parameter {place} has the wrong type", 4: f"parameter {place} is out of range"}
        return f"{self.request} failed with {self.error}: {_ERRORS.get(self.error) or parameter.get(kind, 'unknown')}."


class Packet(NamedTuple):
    """The fields of a feedback packet that we use."""

    outputs: int
    mode: int
    time_ms: int
    joints_deg: tuple[float, ...]
    enabled: bool
    alarm: bool
    model: int

    def encode(self) -> bytes:
        return _PACKET.pack(PACKET_BYTES, *self[:3], _MARK, *self.joints_deg, *self[4:])


def servo_j(joints_deg: Iterable[float], seconds: float, gain: int) -> bytes:
    """Returns the command to be at some joints so many seconds later."""
    return f"ServoJ({','.join(f'{angle:.6f}' for angle in joints_deg)},{seconds:.6f},gain={gain})".encode()


def numbers_in(values: str) -> list[float]:
    """Returns the numbers of a reply, however they are nested and spaced."""
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?", values)]


def describe_alarm(number: int) -> str:
    """Returns an alarm's number, with its meaning if we know it."""
    return f"{number} ({_ALARMS[number]})" if number in _ALARMS else str(number)


class ReplyParser:
    """Finds replies in a stream, however it is cut. The two refusals that come as bare text are returned as text."""

    def __init__(self) -> None:
        self._text = ""

    def feed(self, data: bytes) -> list[Reply | str]:
        *complete, rest = (self._text + data.decode("latin-1")).split(";")
        found: list[Reply | str] = []
        for text in complete:
            if match := _REPLY.search(text[-_LONGEST_REPLY:] + ";"):
                found.append(Reply(int(match[1]), match[2], match[3].strip()))
        refusals = [refusal for refusal in (NOT_TCP_MODE, OCCUPIED) if refusal in rest]
        self._text = "" if refusals else rest[-_LONGEST_REPLY:]
        return [*found, *refusals]


class PacketParser:
    """Finds feedback packets in a stream. They have no checksum, so those that cannot be right are dropped."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[Packet]:
        buffer, packets = self._buffer, list[Packet]()
        buffer += data
        while (mark := buffer.find(_MARK, _MARK_AT)) >= 0:
            del buffer[: mark - _MARK_AT]
            if len(buffer) < PACKET_BYTES:
                return packets
            length, outputs, mode, time_ms, _, *joints, enabled, alarm, model = _PACKET.unpack_from(buffer)
            is_whole = length == PACKET_BYTES and buffer.find(_MARK, _MARK_AT + 1, PACKET_BYTES) < 0
            if is_whole and all(abs(angle) <= _LARGEST_DEG for angle in joints):
                packets.append(Packet(outputs, mode, time_ms, tuple(joints), bool(enabled), bool(alarm), model))
            del buffer[: _MARK_AT + 1]
        del buffer[: -_MARK_AT - len(_MARK)]
        return packets
