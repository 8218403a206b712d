"""CAN over a serial line, as some adapters and the twin speak it."""

import os
import re
from collections.abc import Iterable

from can.interfaces.slcan import slcanBus

from aspire_real.piper.frames import BITRATE, Frame

_LINE = re.compile(rb"t([0-7][0-9A-Fa-f]{2})8([0-9A-Fa-f]{16})(?:[0-9A-Fa-f]{4})?\r")
_LONGEST_LINE = 26


def encode(frame: Frame) -> bytes:
    """Returns a frame's line."""
    return b"t%03X8%s\r" % (frame.id, frame.data.hex().upper().encode())


class LineParser:
    """Finds the frames of eight bytes in a stream, however it is cut, and skips all else."""

    def __init__(self) -> None:
        self._rest = b""

    def feed(self, data: bytes) -> list[Frame]:
        text = self._rest + data
        self._rest = text[text.rfind(b"\r") + 1 :][-_LONGEST_LINE:]
        return [Frame(int(frame_id, 16), bytes.fromhex(digits.decode())) for frame_id, digits in _LINE.findall(text)]


class BulkSlcanBus(slcanBus):
    """python-can's own reads a byte at a time, which takes a whole core for two arms, and fails on a corrupt line."""

    def __init__(self, channel: str) -> None:
        super().__init__(channel, bitrate=BITRATE, sleep_after_open=0, timeout=0)
        self._parser = LineParser()

    def frames(self) -> list[Frame]:
        """Returns all that has arrived."""
        return self._parser.feed(b"".join(iter(lambda: self.serialPortOrig.read(65536), b"")))

    def send_frames(self, frames: Iterable[Frame]) -> None:
        """Sends some in one write, which never waits."""
        lines = b"".join(map(encode, frames))
        if os.write(self.serialPortOrig.fileno(), lines) < len(lines):
            raise BlockingIOError("The adapter takes no more.")
