"""The safe runner: only what the profile declares, with no shell and no way to become root."""

import ctypes
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

from aspire.contracts.errors import EngineError, InputError, UnknownNameError
from aspire_real.spine.facts import Knowledge
from aspire_real.spine.refusals import refusal
from aspire_real.spine.secrets import redacted
from aspire_real.spine.workspace import Workspace

_NO_NEW_PRIVILEGES = 38
_KEPT_BYTES = 6000
_GRACE_S = 15.0
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASS|CREDENTIAL")


class CommandRefusedError(InputError):
    """A declared command is one for the operator to run."""


class Output(NamedTuple):
    """How a command ended, and the last of what it printed. A status of None means that it took too long."""

    status: int | None
    text: str


def declared(known: Knowledge) -> dict[str, list[str]]:
    """Returns a profile's commands by the ids of their facts."""
    commands = {f"checks.{name}": check.command for name, check in known.checks.items()}
    commands |= {f"topics.{name}": topic.command for name, topic in known.topics.items()}
    return commands | ({"pipeline.command": known.pipeline.command} if known.pipeline.command else {})


def tail(file: IO[bytes]) -> str:
    """Returns the end of a command's output, without secrets."""
    size = os.fstat(file.fileno()).st_size
    return redacted(os.pread(file.fileno(), _KEPT_BYTES, max(size - _KEPT_BYTES, 0)).decode(errors="replace")).strip()


def _end_group(process: "subprocess.Popen[bytes]") -> None:
    """A driver needs time to put its arm to rest, even once its launcher has gone. A second Ctrl-C ends it at once."""
    deadline = time.monotonic() + _GRACE_S
    try:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGINT)
            while time.monotonic() < deadline:
                process.poll()
                os.killpg(process.pid, 0)
                time.sleep(0.01)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Runner:
    """It reads a command's scripts again before each start, since they may have been edited."""

    def __init__(self, known: Knowledge, workspace: Workspace) -> None:
        self._known, self._root = known, workspace.root
        # A background job ignores Ctrl-C. A command would inherit that, as it does not a handler, and drive on.
        if signal.getsignal(signal.SIGINT) is signal.SIG_IGN and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, lambda *_: None)

    def check(self, name: str) -> Output:
        """Runs one of the profile's checks to its end."""
        if name not in self._known.checks:
            raise UnknownNameError.among("check", name, self._known.checks)
        with tempfile.TemporaryFile() as output:
            try:
                with self.started(f"checks.{name}", output) as process:
                    status = process.wait(self._known.checks[name].timeout_s)
            except subprocess.TimeoutExpired:
                status = None
            except OSError as error:
                return Output(127, f"Cannot start it: {error}")
            return Output(status, tail(output).replace(f"{self._root}/", ""))

    @contextmanager
    def started(self, fact: str, output: IO[bytes] | int) -> Iterator["subprocess.Popen[bytes]"]:
        """Runs a declared command for the length of a block, and then ends it and its children as Ctrl-C would."""
        command = declared(self._known)[fact]
        if reason := refusal(command, self._root):
            raise CommandRefusedError(f"{fact} is not run, since {reason}. That is for the operator to do.")
        with ThreadPoolExecutor(1) as thread:
            process = thread.submit(self._spawn, command, output).result()
        try:
            yield process
        finally:
            _end_group(process)

    def _spawn(self, command: list[str], output: IO[bytes] | int) -> "subprocess.Popen[bytes]":
        """The flag binds this thread and all that it starts, so that no spelling of sudo can work."""
        if ctypes.CDLL(None).prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0))):
            raise EngineError("This kernel cannot keep a command from becoming root.")
        environment = {name: value for name, value in os.environ.items() if not _SECRET_NAME.search(name)}
        return subprocess.Popen(
            command,
            cwd=self._root,
            env=environment | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
