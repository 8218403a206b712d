"""The host's hold on the fork server and its children."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from aspire.contracts.errors import EngineError
from aspire.contracts.trials import Limits

_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
_START_TIMEOUT_S = 120


class ForkServer:
    """Starts the server at once, so that it loads while the simulator does, and again if it has died."""

    def __init__(self) -> None:
        self._start()

    @contextmanager
    def child(self, limits: Limits) -> Iterator[tuple[socket.socket, BinaryIO]]:
        """Forks a confined child, and kills it on leaving.

        Yields:
            The connection to it, and a file to which it writes its stack if it crashes or runs out of CPU time.
        """
        if self._process.poll() is not None:
            self.close()
            self._start()
        ours, theirs = socket.socketpair()
        with ours, os.fdopen(os.memfd_create("crash-report"), "rb", buffering=0) as crash_report:
            with theirs:
                socket.send_fds(
                    self._control, [limits.model_dump_json().encode()], [theirs.fileno(), crash_report.fileno()]
                )
            try:
                self._await_confinement(ours)
                yield ours, crash_report
            finally:
                self._reap()

    def close(self) -> None:
        self._control.close()
        self._process.wait()

    def _start(self) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        # The interpreter may need its library path. Nothing else of ours goes along.
        library_path = {key: value for key, value in os.environ.items() if key == "LD_LIBRARY_PATH"}
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "aspire.sandbox.fork_server", str(theirs.fileno())],
                env=_ENVIRONMENT | library_path,
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the host, which then closes the connection.
            )

    def _await_confinement(self, connection: socket.socket) -> None:
        connection.settimeout(_START_TIMEOUT_S)
        if connection.recv(1) != b".":
            raise EngineError(
                f"The sandbox did not start: {connection.recv(1000).decode() or 'its server ended'}. It needs Linux "
                "with libseccomp2. To run trusted programs without it, set `limits: {seccomp: false}` in a config."
            )

    def _reap(self) -> None:
        try:
            self._control.send(b"x")
            if self._control.recv(1):
                return
        except OSError:
            pass
        if sys.exception() is None:
            raise EngineError("The sandbox's server died during an episode.")
