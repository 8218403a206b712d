"""A serial port with servos on it."""

import errno
import os
import select
import termios
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import serial

from aspire_real.dobot.packets import Codec, ServoPacket
from aspire_real.errors import Cause, RigError


class ServoPort:
    """Asks and waits for the answer. One process at a time can have a port open."""

    def __init__(self, part: str, path: str, baud: int, codec: type[Codec], timeout_s: float) -> None:
        self._part, self._path, self._codec, self._timeout_s = part, path, codec, timeout_s
        try:
            self._port = serial.Serial(path, baud, timeout=0, exclusive=True)
        except (OSError, ValueError) as error:
            is_held = getattr(error, "errno", None) in (errno.EAGAIN, errno.EBUSY)
            raise RigError(part, Cause.BUSY if is_held else Cause.ABSENT, f"Cannot open {path}: {error}") from None
        with suppress(ValueError):  # Only USB adapters have the timer, which otherwise adds 16 ms to every reply.
            self._port.set_low_latency_mode(True)

    def ask(self, request: ServoPacket, ids: Sequence[int]) -> list[ServoPacket]:
        """Returns the reply of each of some servos."""
        parser, replies, heard = self._codec(), dict[int, ServoPacket](), False
        for data in self._exchange(self._codec.encode(request)):
            heard = True
            replies |= {reply.id: reply for reply in parser.feed(data) if reply != request}  # Some adapters echo.
            if all(servo in replies for servo in ids):
                return [replies[servo] for servo in ids]
        missing = ", ".join(str(servo) for servo in ids if servo not in replies)
        cause = Cause.CORRUPT if heard and not replies else Cause.SILENT
        raise RigError(self._part, cause, f"No valid reply from servo {missing} on {self._path}.")

    def ask_bytes(self, request: bytes, count: int) -> bytes:
        """Returns a reply of a known length, or as much of it as came."""
        reply = b""
        for data in self._exchange(request):
            if len(reply := reply + data) >= count:
                break
        return reply

    def close(self) -> None:
        self._port.close()

    def _exchange(self, request: bytes) -> Iterator[bytes]:
        with self._unplugging():
            self._port.reset_input_buffer()
            os.write(self._port.fileno(), request)  # It never waits. A request that is cut short gets no reply.
            deadline = time.monotonic() + self._timeout_s
            while select.select([self._port], [], [], max(deadline - time.monotonic(), 0))[0]:
                yield self._port.read(4096)
                if time.monotonic() > deadline + self._timeout_s:  # A line that never stops babbling.
                    return

    @contextmanager
    def _unplugging(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error) as error:
            raise RigError(self._part, Cause.ABSENT, f"{self._path} is gone: {error}") from None
