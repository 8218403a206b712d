"""One CAN bus, through python-can."""

import math
import termios
import threading
import time
from collections.abc import Iterable
from contextlib import suppress

import can

from aspire_real.devices import Poller, wait_for
from aspire_real.errors import Cause, RigError
from aspire_real.piper import frames
from aspire_real.piper.frames import Frame
from aspire_real.piper.slcan import BulkSlcanBus

_SEND_S = 0.02
_FAILURES = (can.CanError, OSError, termios.error, ValueError)


class PiperBus:
    """Keeps the latest frame of each id, with its age. It sends nothing unasked, and never hears its own frames.

    Attributes:
        latest: The data by id.
    """

    def __init__(self, part: str, interface: str, channel: str) -> None:
        self._part, self._channel = part, channel
        try:
            is_serial = interface == "slcan"
            self._bus = (
                BulkSlcanBus(channel)
                if is_serial
                else can.Bus(channel, interface, ignore_config=True, bitrate=frames.BITRATE)
            )
        except (*_FAILURES, NotImplementedError) as error:
            raise RigError(part, Cause.ABSENT, f"Cannot open the CAN bus {channel}: {error}") from None
        self.latest: dict[int, bytes] = {}
        self._heard_at: dict[int, float] = {}
        self._version = b""
        self._lost = ""
        self._lock = threading.Lock()
        self._poller = Poller(self._take_in)

    def listen(self) -> tuple[dict[int, bytes], dict[int, float]]:
        """Returns the latest data by id, and the seconds since each came."""
        now = time.monotonic()
        self._take_in()
        if self._lost:
            raise RigError(self._part, Cause.ABSENT, f"The CAN bus {self._channel} is down or gone: {self._lost}")
        with self._lock:
            return dict(self.latest), {frame_id: now - then for frame_id, then in self._heard_at.items()}

    def send(self, outgoing: Iterable[Frame]) -> None:
        try:
            if isinstance(self._bus, BulkSlcanBus):
                self._bus.send_frames(outgoing)
                return
            for frame in outgoing:
                self._bus.send(can.Message(arbitration_id=frame.id, is_extended_id=False, data=frame.data), _SEND_S)
        except _FAILURES as error:
            raise RigError(self._part, Cause.UNREACHABLE, f"Cannot send on {self._channel}: {error}") from None

    def firmware(self) -> str | None:
        """Asks the arm for its version, such as `S-V1.8-2`."""
        self._version = b""
        self.send([frames.FIRMWARE_QUERY])
        found = wait_for(lambda: len(self._version.partition(b"S-V")[2]) >= 5, 1.0)
        return "S-V" + self._version.partition(b"S-V")[2][:5].decode("latin-1") if found else None

    def close(self) -> None:
        self._poller.close()
        with suppress(*_FAILURES):
            self._bus.shutdown()

    def _take_in(self) -> None:
        with self._lock:
            try:
                arrived = self._bus.frames() if isinstance(self._bus, BulkSlcanBus) else self._received()
            except _FAILURES as error:
                self._lost = str(error) or "no reason given"
                return
            now = time.monotonic()
            for frame_id, data in arrived:
                self.latest[frame_id], self._heard_at[frame_id] = data, now
                if frame_id == frames.FIRMWARE:
                    self._version = self._version[-256:] + data

    def _received(self) -> list[Frame]:
        messages = iter(lambda: self._bus.recv(0), None)
        usable = (m for m in messages if len(m.data) == 8 and not (m.is_error_frame or m.is_extended_id))
        return [Frame(message.arbitration_id, bytes(message.data)) for message in usable]


def oldest(ages: dict[int, float], ids: Iterable[int]) -> float:
    """Returns the age of a reading that spans several frames."""
    return max(ages.get(frame_id, math.inf) for frame_id in ids)
