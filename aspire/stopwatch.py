"""Accounts an episode's time to what used it."""

import time
from collections.abc import Iterator
from contextlib import ContextDecorator, contextmanager
from contextvars import ContextVar
from typing import Literal, get_args

Account = Literal["physics", "rendering", "providers", "program", "engine"]


class Stopwatch:
    """Charges each moment to one account: the innermost one that is open, and otherwise `engine`."""

    def __init__(self) -> None:
        self.seconds: dict[Account, float] = dict.fromkeys(get_args(Account), 0.0)
        self.open_accounts: list[Account] = ["engine"]
        self._since = time.perf_counter()

    def charge(self) -> None:
        """Charges the time since the last charge."""
        now = time.perf_counter()
        self.seconds[self.open_accounts[-1]] += now - self._since
        self._since = now


_RUNNING: ContextVar[Stopwatch | None] = ContextVar("stopwatch", default=None)


@contextmanager
def accounting() -> Iterator[dict[Account, float]]:
    """Yields the seconds of each account, which are complete on leaving."""
    stopwatch = Stopwatch()
    token = _RUNNING.set(stopwatch)
    try:
        yield stopwatch.seconds
    finally:
        stopwatch.charge()
        _RUNNING.reset(token)


class charged_to(ContextDecorator):  # noqa: N801  (It reads as a function, but a generator would slow every tick.)
    """Charges a block, or a function that it decorates, to an account."""

    def __init__(self, account: Account) -> None:
        self._account = account

    def __enter__(self) -> None:
        if stopwatch := _RUNNING.get():
            stopwatch.charge()
            stopwatch.open_accounts.append(self._account)

    def __exit__(self, *_: object) -> None:
        if stopwatch := _RUNNING.get():
            stopwatch.charge()
            stopwatch.open_accounts.pop()
