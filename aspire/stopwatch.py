"""Accounts an episode's time to what used it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, get_args

Account = Literal["physics", "rendering", "providers", "program", "engine"]


class Stopwatch:
    """Charges each moment to one account: the innermost one that is open, and otherwise `engine`."""

    def __init__(self) -> None:
        self.seconds: dict[Account, float] = dict.fromkeys(get_args(Account), 0.0)
        self._account: Account = "engine"
        self._since = time.perf_counter()

    def switch(self, account: Account) -> Account:
        """Opens an account, and returns the one that it closes."""
        now, closed = time.perf_counter(), self._account
        self.seconds[closed] += now - self._since
        self._account, self._since = account, now
        return closed


_RUNNING: ContextVar[Stopwatch | None] = ContextVar("stopwatch", default=None)


@contextmanager
def accounting() -> Iterator[dict[Account, float]]:
    """Yields the seconds of each account, which are complete on leaving."""
    stopwatch = Stopwatch()
    token = _RUNNING.set(stopwatch)
    try:
        yield stopwatch.seconds
    finally:
        stopwatch.switch("engine")
        _RUNNING.reset(token)


@contextmanager
def charged_to(account: Account) -> Iterator[None]:
    """Charges a block, or a function that it decorates, to an account."""
    stopwatch = _RUNNING.get() or Stopwatch()
    outer = stopwatch.switch(account)
    try:
        yield
    finally:
        stopwatch.switch(outer)
