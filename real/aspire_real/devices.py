"""What the drivers of both robots offer. Every failure is a `RigError`, and no reading is ever a stale one."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple, Protocol, runtime_checkable

from aspire.contracts.values import Floats

CONNECT_S = 2.0
_POLL_S = 0.01


class ArmReading(NamedTuple):
    """A follower's joints in radians, and whether it would follow a command.

    `pulse` keeps changing for as long as the feedback is live, even while the joints stand still.
    """

    joints: Floats
    ready: bool
    pulse: object


class LeaderReading(NamedTuple):
    """A leader's pose in its follower's terms, and the names of the buttons that are held down."""

    joints: Floats
    opening: float
    buttons: frozenset[str] = frozenset()


class Follower(Protocol):
    """An arm with its gripper. Opening, reading and closing one change nothing on it. Only the monitor commands it."""

    def read(self) -> ArmReading:
        """Reads the arm alone, so that it can still be held when its gripper has failed."""

    def read_gripper(self) -> float:
        """Returns the opening, from 0 (closed) to 1."""

    def engage(self, speed_rad_s: float) -> None:
        """Enables the arm where it stands. It clears no alarm."""

    def send(self, joints: Floats) -> None:
        """Commands where to be one period from now."""

    def hold(self, joints: Floats) -> None:
        """Commands where to come to rest."""

    def grip(self, opening: float) -> None: ...

    def close(self) -> None:
        """Leaves the arm enabled."""


class Leader(Protocol):
    """An arm that a person moves."""

    def read(self) -> LeaderReading | None:
        """Returns None for a PiPER leader that has not been moved yet, since one at rest says nothing."""

    def close(self) -> None: ...


@runtime_checkable
class Lockable(Protocol):
    """A leader that can hold itself still. Only such a one has its buttons obeyed."""

    def is_locked(self) -> bool: ...

    def lock(self, locked: bool) -> None: ...


@runtime_checkable
class Lit(Protocol):
    """A left follower to which a tower light can be wired."""

    def show(self, colour: str | None) -> None:
        """Lights red, yellow, green or nothing."""


class Poller:
    """Calls a function a hundred times a second, so that a device's buffers never fill with old news."""

    def __init__(self, poll: Callable[[], None]) -> None:
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, args=[poll], daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _run(self, poll: Callable[[], None]) -> None:
        while not self._closed.wait(_POLL_S):
            poll()


def wait_for[Found](find: Callable[[], Found], seconds: float) -> Found:
    """Returns the first true value of `find`, or its last one."""
    deadline = time.monotonic() + seconds
    while not (found := find()) and time.monotonic() < deadline:
        time.sleep(_POLL_S)
    return found
