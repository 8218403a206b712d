"""Spreads trials over workers."""

import os
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.errors import EngineError
from aspire.contracts.protocols import Recording
from aspire.contracts.trials import Trial
from aspire.episodes.record import Record
from aspire.evaluation.local_ray import start_local_ray
from aspire.evaluation.worker import Worker

_WORKER_BYTES = 1.5e9
_ATTEMPTS = 3


class Pool(Protocol):
    """Somewhere to run episodes."""

    def run(self, trials: Sequence[Trial]) -> Iterator[tuple[Trial, Record]]:
        """Yields each trial with its record, as they finish."""

    def draw(self, trial: Trial, recording: Recording, ticks: Sequence[int]) -> list[NDArray[np.uint8]]:
        """Renders moments of a recorded episode."""

    def close(self) -> None: ...


def default_workers() -> int:
    """Returns one worker for each usable core, as far as the memory goes."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(min(len(os.sched_getaffinity(0)), int(memory / _WORKER_BYTES) - 1), 1)


class InProcessPool:
    """One worker, without Ray."""

    def __init__(self) -> None:
        self._worker = Worker()
        self.draw = self._worker.draw
        self.close = self._worker.close

    def run(self, trials: Sequence[Trial]) -> Iterator[tuple[Trial, Record]]:
        for queue in _by_task(trials).values():
            for trial in queue:
                yield trial, self._worker.run(trial)


class RayPool:
    """Actors that each stay on their task for as long as it has trials. One that fails is replaced."""

    def __init__(self, workers: int) -> None:
        os.environ.setdefault("LP_NUM_THREADS", "0")  # The workers fill the cores; Mesa's threads would be in the way.
        self._ray = start_local_ray(workers)
        self._actor_class = self._ray.remote(num_cpus=1)(Worker)
        self.actors: list[Any] = [self._actor_class.remote() for _ in range(workers)]
        self._tasks = [""] * workers

    def run(self, trials: Sequence[Trial]) -> Iterator[tuple[Trial, Record]]:
        queues = _by_task(trials)
        running: dict[Any, tuple[int, Trial]] = {}
        failures: Counter[int] = Counter()

        def dispatch() -> None:
            idle = set(range(len(self.actors))) - {slot for slot, _ in running.values()}
            for slot in sorted(idle, key=lambda slot: not queues.get(self._tasks[slot])):
                if task := self._next_task(slot, queues):
                    trial = queues[task].popleft()
                    self._tasks[slot] = task
                    running[self.actors[slot].run.remote(trial)] = slot, trial

        dispatch()
        while running:
            (finished,), _ = self._ray.wait(list(running))
            slot, trial = running.pop(finished)
            try:
                record = self._ray.get(finished)
            except self._ray.exceptions.RayError as error:
                failures[id(trial)] += 1
                if failures[id(trial)] == _ATTEMPTS:
                    cause = getattr(error, "cause", error)
                    raise EngineError(
                        f"{trial.task}, seed {trial.seed}, failed on {_ATTEMPTS} workers: {cause}"
                    ) from error
                self._replace(slot)
                queues[trial.task].appendleft(trial)
                dispatch()
            else:
                dispatch()  # First, so that the worker runs while the driver stores.
                yield trial, record

    def draw(self, trial: Trial, recording: Recording, ticks: Sequence[int]) -> list[NDArray[np.uint8]]:
        slot = self._tasks.index(trial.task) if trial.task in self._tasks else 0
        self._tasks[slot] = trial.task
        return list(self._ray.get(self.actors[slot].draw.remote(trial, recording, ticks)))

    def close(self) -> None:
        self._ray.shutdown()

    def _next_task(self, slot: int, queues: dict[str, deque[Trial]]) -> str | None:
        if queues.get(self._tasks[slot]):
            return self._tasks[slot]
        waiting = [task for task, queue in queues.items() if queue]
        return max(waiting, key=lambda task: len(queues[task]) / (1 + self._tasks.count(task)), default=None)

    def _replace(self, slot: int) -> None:
        self._ray.kill(self.actors[slot])
        self.actors[slot], self._tasks[slot] = self._actor_class.remote(), ""


def _by_task(trials: Sequence[Trial]) -> dict[str, deque[Trial]]:
    queues: dict[str, deque[Trial]] = {}
    for trial in trials:
        queues.setdefault(trial.task, deque()).append(trial)
    return queues
