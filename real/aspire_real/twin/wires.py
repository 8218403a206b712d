"""A twin's ends of the cables: pseudo-terminals and loopback TCP, none of which ever blocks."""

import os
import selectors
import socket
import termios
import tty
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

Selector = selectors.BaseSelector


class Terminal:
    """A serial port, whose path is a link while it is plugged in. Given a standard `baud`, it hears no other."""

    def __init__(self, selector: Selector, hear: Callable[[bytes], None], baud: int | None = None) -> None:
        self._selector, self._hear, self._speed = selector, hear, getattr(termios, f"B{baud}", None)
        self._path: str | None = None
        self._ends: tuple[int, ...] = ()

    def plug(self, path: str | None) -> None:
        """Appears at a path, or nowhere. Whoever had it open loses it."""
        if path == self._path:
            return
        if self._path:
            if Path(self._path).resolve() == Path(os.ttyname(self._ends[1])):  # The other side may have taken it.
                Path(self._path).unlink()
            self._selector.unregister(self._ends[0])
            for end in self._ends:
                os.close(end)
        if path:
            self._ends = ours, theirs = os.openpty()  # Keeping theirs open too lets drivers come and go.
            tty.setraw(theirs)
            os.set_blocking(ours, False)
            Path(path).unlink(missing_ok=True)
            Path(path).symlink_to(os.ttyname(theirs))
            self._selector.register(ours, selectors.EVENT_READ, self._read)
        self._path = path

    def write(self, data: bytes) -> None:
        if self._path:
            with suppress(BlockingIOError):  # Nobody is reading.
                os.write(self._ends[0], data)

    def _read(self) -> None:
        with suppress(BlockingIOError):
            data = os.read(self._ends[0], 65536)
            if self._speed is None or self._speed == termios.tcgetattr(self._ends[1])[tty.OSPEED]:
                self._hear(data)


class Port:
    """A TCP port. `hear` gets all that a client has sent and that it has not used, and returns what it leaves."""

    def __init__(
        self, selector: Selector, address: tuple[str, int], hear: Callable[[socket.socket, bytes], bytes]
    ) -> None:
        self._selector, self._address, self._hear = selector, address, hear
        self._listener: socket.socket | None = None
        self.clients: dict[socket.socket, bytes] = {}

    def plug(self, plugged: bool) -> None:
        """Unplugged, it takes no new client, and those that it has hear nothing and are not heard."""
        if plugged and not self._listener:
            self._listener = socket.create_server(self._address)
            self._selector.register(self._listener, selectors.EVENT_READ, self._accept)
        elif self._listener and not plugged:
            self._selector.unregister(self._listener)
            self._listener.close()
            self._listener = None

    def send(self, client: socket.socket, data: bytes) -> None:
        if self._listener:
            with suppress(OSError):
                client.send(data)

    def _accept(self) -> None:
        assert self._listener
        client = self._listener.accept()[0]
        client.setblocking(False)
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.clients[client] = b""
        self._selector.register(client, selectors.EVENT_READ, lambda: self._read(client))

    def _read(self, client: socket.socket) -> None:
        data = b""
        with suppress(OSError):
            data = client.recv(65536)
        if not data:
            self._selector.unregister(client)
            del self.clients[client]
            client.close()
        elif self._listener:
            self.clients[client] = self._hear(client, self.clients[client] + data)[-4096:]
