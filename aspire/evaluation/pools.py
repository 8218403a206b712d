"""Spreads work over workers. Any thread may hand some in."""

import os
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from types import ModuleType
from typing import Any, Protocol, TypeVar

from aspire.contracts.errors import EngineError
from aspire.evaluation.local_ray import start_local_ray
from aspire.evaluation.worker import Worker

Result = TypeVar("Result")
_Entry = tuple[Callable[[Worker], Any], Future[Any]]

_WORKER_BYTES = 1.5e9
_ATTEMPTS = 3
# Changing its task costs a worker seconds, so it helps out only with a backlog, and first waits for more of its own.
_BACKLOG_WORTH_A_CHANGE = 4
_PATIENCE_S = 0.2


class Host(Protocol):
    """Holds one worker."""

    def do(self, work: Callable[[Worker], Result]) -> Result: ...

    def close(self) -> None: ...


def default_workers() -> int:
    """Returns one worker for each usable core, as far as the memory goes."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(min(len(os.sched_getaffinity(0)), int(memory / _WORKER_BYTES) - 1), 1)


class RayHost:
    """A worker as a Ray actor, which is replaced when it fails."""

    def __init__(self, ray: ModuleType) -> None:
        self._ray = ray
        self._actor_class = ray.remote(num_cpus=1)(Worker)
        self._actor = self._actor_class.remote()

    def do(self, work: Callable[[Worker], Result]) -> Result:
        for _ in range(_ATTEMPTS):
            try:
                result: Result = self._ray.get(self._actor.do.remote(work))
            except self._ray.exceptions.RayError as error:
                cause = getattr(error, "cause", error)
                self._ray.kill(self._actor)
                self._actor = self._actor_class.remote()
            else:
                return result
        raise EngineError(f"{_ATTEMPTS} workers in a row failed: {cause}")

    def close(self) -> None:
        self._ray.kill(self._actor)


class Pool:
    """Workers that each stay on their task for as long as it has work. One runs in this process, and more on Ray.

    Each is served by a thread of its own, to which an in-process worker's GL context belongs.
    """

    def __init__(self, workers: int) -> None:
        self._ray = None
        open_host: Callable[[], Host] = Worker
        if workers > 1:
            os.environ.setdefault("LP_NUM_THREADS", "0")  # The workers fill the cores; Mesa's would be in the way.
            # Ray's processes die with the thread that starts them, and the caller's may be a short-lived one.
            self._ray_keeper = ThreadPoolExecutor(1)
            self._ray = self._ray_keeper.submit(start_local_ray, workers).result()
            open_host = partial(RayHost, self._ray)
        self._changed = threading.Condition()
        self._queues: dict[str, deque[_Entry]] = defaultdict(deque)
        self._urgent: dict[str, deque[_Entry]] = defaultdict(deque)
        self._tasks = [""] * workers
        self._closed = False
        self._threads = [
            threading.Thread(target=self._serve, args=(slot, open_host()), daemon=True) for slot in range(workers)
        ]
        for thread in self._threads:
            thread.start()

    def submit(
        self, task: str, works: Sequence[Callable[[Worker], Result]], *, urgent: bool = False
    ) -> list[Future[Result]]:
        """Queues calls that need a task's simulator.

        Args:
            urgent: For pictures. They go first, and all to one worker, so that no other has to load the textures.
        """
        entries = [(work, Future[Result]()) for work in works]
        with self._changed:
            if self._closed:
                raise CancelledError
            (self._urgent if urgent else self._queues)[task].extend(entries)
            self._changed.notify_all()
        return [future for _, future in entries]

    def close(self) -> None:
        """Cancels what is waiting, and lets what is running end."""
        with self._changed:
            self._closed = True
            for queue in (*self._queues.values(), *self._urgent.values()):
                while queue:
                    _, future = queue.popleft()
                    future.cancel()
                    future.set_running_or_notify_cancel()
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()
        if self._ray:
            self._ray.shutdown()
            self._ray_keeper.shutdown()

    def _serve(self, slot: int, host: Host) -> None:
        with closing(host):
            while entry := self._take(slot):
                work, future = entry
                if future.set_running_or_notify_cancel():
                    try:
                        future.set_result(host.do(work))
                    except Exception as error:  # noqa: BLE001  (It is raised again where the result is awaited.)
                        future.set_exception(error)

    def _take(self, slot: int) -> _Entry | None:
        patient_until = time.monotonic() + (_PATIENCE_S if self._tasks[slot] else 0)
        with self._changed:
            while not self._closed:
                task = self._tasks[slot]
                if self._urgent[task] and slot == self._tasks.index(task):
                    return self._urgent[task].popleft()
                if self._queues[task]:
                    return self._queues[task].popleft()
                if (wait_s := patient_until - time.monotonic()) > 0:
                    self._changed.wait(wait_s)
                elif needy := self._neediest(slot):
                    self._tasks[slot] = needy
                    self._changed.notify_all()
                else:
                    self._changed.wait()
        return None

    def _neediest(self, slot: int) -> str | None:
        if self._tasks[slot] and "" in self._tasks:
            return None  # A worker that holds no task loses nothing by taking one.
        if unserved := [task for task, queue in self._urgent.items() if queue and task not in self._tasks]:
            return unserved[0]
        backlog = _BACKLOG_WORTH_A_CHANGE if self._tasks[slot] else 1
        shares = {
            task: len(queue) / (1 + holders)
            for task, queue in self._queues.items()
            if len(queue) > backlog * (holders := self._tasks.count(task))
        }
        return max(shares, key=shares.__getitem__, default=None)
