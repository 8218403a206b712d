"""The connections to one Nova controller. Each can be opened without the others, as a probe needs."""

import http.client
import re
import socket
import struct
import threading
import time
from contextlib import closing, suppress

from aspire_real.devices import CONNECT_S, Poller, wait_for
from aspire_real.dobot import protocol
from aspire_real.dobot.protocol import Packet, PacketParser, Reply, ReplyParser
from aspire_real.errors import Cause, RigError

_REPLY_S = 3.0


def _connect(part: str, address: str, port: int) -> socket.socket:
    try:
        connection = socket.create_connection((address, port), CONNECT_S)
    except OSError as error:
        raise RigError(part, Cause.UNREACHABLE, f"Cannot connect to {address}:{port}: {error}.") from None
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def _accepted(part: str, reply: Reply | str) -> Reply:
    if reply == protocol.NOT_TCP_MODE:
        raise RigError(part, Cause.WRONG_MODE, "Switch the controller to TCP/IP control in DobotStudio Pro.")
    if isinstance(reply, str):
        raise RigError(part, Cause.BUSY, "Another program is connected to the controller. End it.")
    if reply.error:
        raise RigError(part, Cause.REJECTED, reply.problem)
    return reply


def firmware(part: str, address: str) -> tuple[int, ...]:
    """Returns the controller's version, such as (3, 5, 8, 1). The keys of its answer are not documented."""
    try:
        with closing(http.client.HTTPConnection(address, protocol.HTTP_PORT, timeout=CONNECT_S)) as connection:
            connection.request("POST", "/settings/version")
            entries = re.findall(r':\s*"([^"]*)"', connection.getresponse().read(65536).decode("latin-1"))
    except (OSError, http.client.HTTPException) as error:
        raise RigError(part, Cause.UNREACHABLE, f"Cannot ask {address} for its version: {error}.") from None
    if len(entries) < 3 or not (version := re.match(r"\d{1,4}(\.\d{1,4})+", entries[2])):
        raise RigError(part, Cause.CORRUPT, "The controller's answer holds no version.")
    return tuple(map(int, version[0].split(".")))


class Dashboard:
    """Settings and queries. A controller takes one such connection."""

    def __init__(self, part: str, address: str) -> None:
        self._part, self._socket = part, _connect(part, address, protocol.DASHBOARD_PORT)
        self._parser, self._lock = ReplyParser(), threading.Lock()

    def ask(self, request: str, timeout_s: float = _REPLY_S) -> list[float]:
        """Returns the numbers in the reply to a request such as `GetAngle()`."""
        name = request.partition("(")[0].lower()
        with self._lock:
            try:
                self._socket.settimeout(timeout_s)
                with suppress(ConnectionError):  # A controller that turns us away says why, and hangs up.
                    self._socket.sendall(request.encode())
                while data := self._socket.recv(4096):
                    for reply in self._parser.feed(data):
                        if isinstance(reply, str) or reply.request.lower().startswith(f"{name}("):
                            return protocol.numbers_in(_accepted(self._part, reply).values)
            except OSError as error:
                raise RigError(self._part, Cause.SILENT, f"No answer to {request}: {error}.") from None
        raise RigError(self._part, Cause.UNREACHABLE, "The controller has closed the connection.")

    def close(self) -> None:
        self._socket.close()


class Feedback:
    """The state that a controller sends every 8 ms."""

    def __init__(self, part: str, address: str, max_age_s: float) -> None:
        self._part, self._max_age_s = part, max_age_s
        self._socket = _connect(part, address, protocol.FEEDBACK_PORT)
        self._socket.setblocking(False)
        self._parser, self._lock = PacketParser(), threading.Lock()
        self._latest: Packet | None = None
        self._heard_at = self._changed_at = -float("inf")
        self._poller = Poller(self._take_in)
        wait_for(lambda: self._latest, CONNECT_S)

    def read(self) -> Packet:
        now = time.monotonic()
        self._take_in()
        if not self._latest or now - self._heard_at > self._max_age_s:
            raise RigError(self._part, Cause.SILENT, "No feedback arrives. Check the Ethernet cable and the power.")
        if now - self._changed_at > self._max_age_s:
            raise RigError(self._part, Cause.FROZEN, "The controller repeats one feedback packet.")
        return self._latest

    def close(self) -> None:
        self._poller.close()
        self._socket.close()

    def _take_in(self) -> None:
        with self._lock, suppress(OSError):  # A broken connection shows as silence.
            while data := self._socket.recv(65536):
                for packet in self._parser.feed(data):
                    self._heard_at = time.monotonic()
                    if not self._latest or packet.time_ms != self._latest.time_ms:
                        self._changed_at = self._heard_at
                    self._latest = packet


class ServoStream:
    """The motion port. Controllers differ on whether they answer there, so it never waits for an answer."""

    def __init__(self, part: str, address: str) -> None:
        self._part, self._socket = part, _connect(part, address, protocol.MOTION_PORT)
        self._socket.setblocking(False)
        self._parser = ReplyParser()

    def send(self, command: bytes) -> None:
        try:
            with suppress(BlockingIOError):
                for reply in self._parser.feed(self._socket.recv(65536)):
                    _accepted(self._part, reply)
            self._socket.sendall(command)
        except OSError as error:
            raise RigError(self._part, Cause.UNREACHABLE, f"Cannot send a motion command: {error}.") from None

    def abandon(self) -> None:
        """Drops what is unsent, which TCP would deliver all at once when a pulled cable is plugged in again."""
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close()

    def close(self) -> None:
        self._socket.close()
