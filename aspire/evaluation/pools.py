"""Spreads work over workers. Any thread may hand some in."""

import math
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import closing
from functools import partial
from typing import Any

from aspire.evaluation.hosts import Host, HostLostError
from aspire.evaluation.worker import Worker

_Entry = tuple[Callable[[Worker], Any], Future[Any]]

# Changing its task costs a worker seconds, so it helps out only with a backlog, and first waits for more of its own.
_BACKLOG_WORTH_A_CHANGE = 4
_PATIENCE_S = 0.2
# An agent waits for its few episodes before it can think on, so long queues make way for them.
_FEW, _MAKING_WAY_S = 20, 5.0
# A call to Ray costs the driver a millisecond. Beyond this rate, of over a hundred cores, work goes in batches.
_CALLS_A_SECOND, _LARGEST_BATCH = 100, 16


class Pool:
    """Workers that each stay on their task for as long as it has work, unless a short queue is kept waiting.

    Each is served by a thread of its own, to which an in-process worker's GL context belongs.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queues: dict[str, deque[_Entry]] = defaultdict(deque)
        self._urgent: dict[str, deque[_Entry]] = defaultdict(deque)
        self._tasks: dict[Host, str] = {}
        self._waiting_since: dict[str, float] = {}
        self._is_bulk: dict[str, bool] = defaultdict(bool)
        self._threads: list[threading.Thread] = []
        self._closed = False

    def add(self, host: Host) -> None:
        """Gives the pool one more worker, which it closes in the end."""
        with self._changed:
            self._tasks[host] = ""
            self._threads.append(threading.Thread(target=self._serve, args=[host], daemon=True))
            self._threads[-1].start()

    def submit[Result](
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
            if not self._length(task):
                self._waiting_since[task] = time.monotonic()
            (self._urgent if urgent else self._queues)[task].extend(entries)
            self._is_bulk[task] = self._length(task) > _FEW  # It stays so as it drains, since more will often follow.
            self._changed.notify_all()
        return [future for _, future in entries]

    def close(self) -> None:
        """Lets what is running end, and cancels what is waiting."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()
        for queue in (*self._queues.values(), *self._urgent.values()):
            while queue:
                _, future = queue.popleft()
                if not future.done():
                    future.set_exception(CancelledError())

    def _serve(self, host: Host) -> None:
        batch = 1
        with closing(host):
            while taken := self._take(host, batch):
                entries = [
                    (work, future)
                    for work, future in taken
                    if future.running() or future.set_running_or_notify_cancel()
                ]
                started = time.perf_counter()
                try:
                    results = host.do(partial(_do_each, [work for work, _ in entries]))
                except HostLostError:
                    with self._changed:
                        self._queues[self._tasks.pop(host)].extendleft(reversed(entries))
                        self._changed.notify_all()
                    return
                except Exception as error:  # noqa: BLE001  (It is raised again where the result is awaited.)
                    for _, future in entries:
                        future.set_exception(error)
                else:
                    for (_, future), result in zip(entries, results, strict=True):
                        future.set_result(result)
                    a_second = len(self._tasks) * len(entries) / (time.perf_counter() - started)
                    batch = min(int(a_second / _CALLS_A_SECOND) + 1, _LARGEST_BATCH)

    def _take(self, host: Host, batch: int) -> list[_Entry]:
        patient_until = time.monotonic() + (_PATIENCE_S if self._tasks[host] else 0)
        with self._changed:
            while not self._closed:
                task = self._tasks[host] = self._kept_waiting(self._tasks[host]) or self._tasks[host]
                if self._urgent[task] and host is next(other for other, its in self._tasks.items() if its == task):
                    return [self._urgent[task].popleft()]
                if queue := self._queues[task]:
                    fair_share = math.ceil(len(queue) / len(self._tasks))
                    return [queue.popleft() for _ in range(min(batch, fair_share))]
                if (wait_s := patient_until - time.monotonic()) > 0:
                    self._changed.wait(wait_s)
                elif needy := self._neediest(task):
                    self._tasks[host] = needy
                    self._changed.notify_all()
                else:
                    self._changed.wait()
        return []

    def _length(self, task: str) -> int:
        return len(self._queues[task]) + len(self._urgent[task])

    def _unserved(self) -> str | None:
        """Of the tasks that no worker holds, returns the first to have asked. Those that asked for few go first."""
        waiting = (task for task in self._waiting_since.keys() - self._tasks.values() if self._length(task))
        return min(waiting, key=lambda task: (self._is_bulk[task], self._waiting_since[task]), default=None)

    def _kept_waiting(self, held: str) -> str | None:
        if self._is_bulk[held] and (task := self._unserved()) and not self._is_bulk[task]:
            return task if time.monotonic() > self._waiting_since[task] + _MAKING_WAY_S else None
        return None

    def _neediest(self, held: str) -> str | None:
        if not any(self._queues.values()) and not any(self._urgent.values()):
            return None
        holders = Counter(self._tasks.values())
        if held and holders[""]:
            return None  # A worker that holds no task loses nothing by taking one.
        if unserved := self._unserved():
            return unserved
        backlog = _BACKLOG_WORTH_A_CHANGE if held else 1
        shares = {
            task: len(queue) / (1 + holders[task])
            for task, queue in self._queues.items()
            if len(queue) > backlog * holders[task]
        }
        return max(shares, key=shares.__getitem__, default=None)


def _do_each[Result](works: Sequence[Callable[[Worker], Result]], worker: Worker) -> list[Result]:
    return [work(worker) for work in works]
