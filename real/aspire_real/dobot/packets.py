"""The packets of the X-Trainer's serial buses: Feetech for the grippers, and Dynamixel 2.0 for the leaders."""

import struct
from typing import ClassVar, NamedTuple

PING, READ, WRITE, STATUS, SYNC_READ = 0x01, 0x02, 0x03, 0x55, 0x82
BROADCAST = 0xFE
BUTTON_REQUEST = b"\xaa\x55\xaa"

_LONGEST = 128  # Ours are far shorter, and a corrupt length must not swallow the packets behind it.


class ServoPacket(NamedTuple):
    """`code` is the instruction, or in a Feetech reply the error bits. A Dynamixel reply has those first in `data`."""

    id: int
    code: int
    data: bytes = b""


class Codec:
    """Finds packets in a stream, however it is cut, and skips whatever fails its checksum."""

    header: ClassVar[bytes]
    _prefix_bytes: ClassVar[int]

    def __init__(self) -> None:
        self._buffer = bytearray()

    @staticmethod
    def encode(packet: ServoPacket) -> bytes:
        raise NotImplementedError

    def feed(self, data: bytes) -> list[ServoPacket]:
        buffer, packets, start, used = self._buffer, [], -1, 0
        buffer += data
        while 0 <= (start := buffer.find(self.header, max(start + 1, used))) <= len(buffer) - self._prefix_bytes:
            length = int.from_bytes(buffer[start + len(self.header) + 1 : start + self._prefix_bytes], "little")
            raw = bytes(buffer[start : start + self._prefix_bytes + min(length, _LONGEST)])
            if (
                length >= 2
                and len(raw) == self._prefix_bytes + length
                and self.encode(found := self._decode(raw)) == raw
            ):
                packets.append(found)
                used = start + len(raw)
        del buffer[: max(used, len(buffer) - 2 * _LONGEST)]
        return packets

    @staticmethod
    def _decode(raw: bytes) -> ServoPacket:
        raise NotImplementedError


class Feetech(Codec):
    """The SMS and STS servos' protocol."""

    header, _prefix_bytes = b"\xff\xff", 4

    @staticmethod
    def encode(packet: ServoPacket) -> bytes:
        body = bytes([packet.id, len(packet.data) + 2, packet.code]) + packet.data
        return Feetech.header + body + bytes([~sum(body) & 0xFF])

    @staticmethod
    def _decode(raw: bytes) -> ServoPacket:
        return ServoPacket(raw[2], raw[4], raw[5:-1])


class Dynamixel(Codec):
    """Dynamixel's protocol 2.0."""

    header, _prefix_bytes = b"\xff\xff\xfd\x00", 7

    @staticmethod
    def encode(packet: ServoPacket) -> bytes:
        stuffed = (bytes([packet.code]) + packet.data).replace(b"\xff\xff\xfd", b"\xff\xff\xfd\xfd")
        body, crc = Dynamixel.header + struct.pack("<BH", packet.id, len(stuffed) + 2) + stuffed, 0
        for byte in body:
            crc = (crc << 8 & 0xFFFF) ^ _CRC[crc >> 8 ^ byte]
        return body + struct.pack("<H", crc)

    @staticmethod
    def _decode(raw: bytes) -> ServoPacket:
        return ServoPacket(raw[4], raw[7], raw[7:-2].replace(b"\xff\xff\xfd\xfd", b"\xff\xff\xfd")[1:])


def _crc_of(byte: int) -> int:
    crc = byte << 8
    for _ in range(8):
        crc = (crc << 1 ^ (0x8005 if crc & 0x8000 else 0)) & 0xFFFF
    return crc


_CRC = [_crc_of(byte) for byte in range(256)]


def encode_buttons(held: frozenset[str], with_sensor: bool) -> bytes:
    """Returns a leader's answer to `BUTTON_REQUEST`. A bit is 1 while its button is up."""
    keys, sensor = ("A" not in held) << 4 | ("B" not in held), int("sensor" in held)
    return bytes([keys, keys ^ 0xFF, *([sensor, sensor ^ 0xFF] if with_sensor else [])])


def decode_buttons(reply: bytes) -> frozenset[str] | None:
    """Returns which of `A`, `B` and `sensor` are active, or None if the reply is not a valid one."""
    if len(reply) not in (2, 4) or sum(reply) != 255 * len(reply) // 2 or reply[0] & 0xEE:
        return None
    active = {"A": not reply[0] & 0x10, "B": not reply[0] & 0x01, "sensor": any(reply[2:3])}
    return frozenset(name for name, is_active in active.items() if is_active)
