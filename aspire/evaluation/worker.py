"""A simulator and a sandbox, kept warm on one task. The same class runs in-process and as a Ray actor."""

from collections.abc import Callable
from typing import TypeVar

from aspire.contracts.protocols import Simulator
from aspire.contracts.trials import Trial
from aspire.episodes.record import Record
from aspire.episodes.runner import run_episode
from aspire.evaluation.identity import environment
from aspire.evaluation.tasks import benchmark_of
from aspire.sandbox.process import ForkServer
from aspire.scene.memory import release_freed_memory

Result = TypeVar("Result")


class Worker:
    """Runs episodes one at a time. It holds one task's model, so changing the task costs a few seconds."""

    def __init__(self) -> None:
        self._server = ForkServer()
        self._task = ""
        self._simulator: Simulator | None = None

    def do(self, work: Callable[["Worker"], Result]) -> Result:
        """Calls a function here, where the simulator is."""
        return work(self)

    def run(self, trial: Trial) -> Record:
        simulator = self.simulator(trial.task)
        return run_episode(simulator, self._server, trial, environment(trial.task, trial.conditions))

    def simulator(self, task: str) -> Simulator:
        if self._simulator is None or task != self._task:
            self._leave_task()
            self._simulator, self._task = benchmark_of(task).open(task), task
            release_freed_memory()
        return self._simulator

    def close(self) -> None:
        self._leave_task()
        self._server.close()

    def _leave_task(self) -> None:
        if self._simulator is not None:
            self._simulator.close()
            self._simulator = None
            release_freed_memory()
