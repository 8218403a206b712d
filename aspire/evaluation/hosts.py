"""Where a worker lives."""

import os
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any, Protocol

from aspire.contracts.errors import EngineError
from aspire.evaluation.worker import Worker

_WORKER_BYTES, _SPARE_TASK_BYTES, _MOST_SPARE_TASKS = 1.5e9, 1e9, 2
_ATTEMPTS = 3


class HostLostError(Exception):
    """A host is gone for good, and its work belongs on another."""


class Host(Protocol):
    """Holds one worker. A `Worker` is its own."""

    def do[Result](self, work: Callable[[Worker], Result]) -> Result: ...

    def close(self) -> None: ...


def workers_for(cores: float, memory_bytes: float) -> int:
    """Returns one worker for each core, as far as the memory goes."""
    return min(int(cores), max(int(memory_bytes / _WORKER_BYTES), 1))


def default_workers() -> int:
    """Returns how many workers this machine has room for, beside the driver."""
    return workers_for(len(os.sched_getaffinity(0)), _memory_bytes() - _WORKER_BYTES)


def spare_tasks(workers: int) -> int:
    """Returns how many more tasks each may keep loaded. A scheduler may have given the other cores to other users."""
    room = _memory_bytes() / max(workers, os.cpu_count() or 1) - 2 * _WORKER_BYTES
    return min(max(int(room / _SPARE_TASK_BYTES), 0), _MOST_SPARE_TASKS)


def _memory_bytes() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


class RayHost:
    """A worker as a Ray actor, which is replaced when it fails.

    Args:
        is_lost: Says whether its node has died.
        options: For Ray, such as which node it is.
    """

    def __init__(
        self, ray: ModuleType, is_lost: Callable[[], bool] = bool, spare_tasks: int = 0, **options: Any
    ) -> None:
        self._ray, self._is_lost = ray, is_lost
        self._new_actor = partial(ray.remote(num_cpus=1, **options)(Worker).remote, spare_tasks)
        self._actor = self._new_actor()

    def do[Result](self, work: Callable[[Worker], Result]) -> Result:
        for _ in range(_ATTEMPTS):
            try:
                result: Result = self._ray.get(self._actor.do.remote(work))
            except self._ray.exceptions.RayError as error:
                cause = getattr(error, "cause", error)
                self._ray.kill(self._actor)
                if self._is_lost():
                    raise HostLostError from error
                self._actor = self._new_actor()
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
