"""Where a worker lives."""

import os
from collections.abc import Callable
from types import ModuleType
from typing import Any, Protocol, TypeVar

from aspire.contracts.errors import EngineError
from aspire.evaluation.worker import Worker

Result = TypeVar("Result")

_WORKER_BYTES = 1.5e9
_ATTEMPTS = 3


class HostLostError(Exception):
    """A host is gone for good, and its work belongs on another."""


class Host(Protocol):
    """Holds one worker. A `Worker` is its own."""

    def do(self, work: Callable[[Worker], Result]) -> Result: ...

    def close(self) -> None: ...


def workers_for(cores: float, memory_bytes: float) -> int:
    """Returns one worker for each core, as far as the memory goes."""
    return min(int(cores), max(int(memory_bytes / _WORKER_BYTES), 1))


def default_workers() -> int:
    """Returns how many workers this machine has room for, beside the driver."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return workers_for(len(os.sched_getaffinity(0)), memory - _WORKER_BYTES)


class RayHost:
    """A worker as a Ray actor, which is replaced when it fails.

    Args:
        is_lost: Says whether its node has died.
        options: For Ray, such as which node it is.
    """

    def __init__(self, ray: ModuleType, is_lost: Callable[[], bool] = bool, **options: Any) -> None:
        self._ray, self._is_lost = ray, is_lost
        self._actor_class = ray.remote(num_cpus=1, **options)(Worker)
        self._actor = self._actor_class.remote()

    def do(self, work: Callable[[Worker], Result]) -> Result:
        for _ in range(_ATTEMPTS):
            try:
                result: Result = self._ray.get(self._actor.do.remote(work))
            except self._ray.exceptions.RayError as error:
                cause = getattr(error, "cause", error)
                self._ray.kill(self._actor)
                if self._is_lost():
                    raise HostLostError from error
                self._actor = self._actor_class.remote()
            else:
                return result
        raise EngineError(f"{_ATTEMPTS} workers in a row failed: {cause}")

    def wait_until_ready(self, timeout_s: float) -> bool:
        """Whether the actor has started. On a shared cluster it may wait long for a core."""
        try:
            self._ray.get(self._actor.do.remote(bool), timeout=timeout_s)
        except self._ray.exceptions.GetTimeoutError:
            return False
        return True

    def close(self) -> None:
        self._ray.kill(self._actor)
