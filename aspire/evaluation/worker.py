"""A simulator and a sandbox, kept warm on one task. The same class runs in-process and as a Ray actor."""

from collections import deque
from collections.abc import Callable, Sequence

from aspire.contracts.protocols import Simulator
from aspire.contracts.trials import Trial
from aspire.episodes.record import Record
from aspire.episodes.runner import run_episode
from aspire.evaluation.identity import environment
from aspire.evaluation.tasks import benchmark_of
from aspire.sandbox.process import ForkServer
from aspire.scene.memory import release_freed_memory

# Several agents at once keep calling a worker back. A sweep visits each task once, and so holds one model.
_REMEMBERED_VISITS = 12


class Worker:
    """Runs episodes one at a time. Changing its task costs a few seconds.

    Args:
        spare_tasks: How many others it keeps loaded, of those that it is often called back to.
    """

    def __init__(self, spare_tasks: int = 0) -> None:
        self._spare_tasks = spare_tasks
        self._server = ForkServer()
        self._simulators: dict[str, Simulator] = {}
        self._visits: deque[str] = deque(maxlen=_REMEMBERED_VISITS)

    def do[Result](self, work: Callable[["Worker"], Result]) -> Result:
        """Calls a function here, where the simulator is."""
        return work(self)

    def run(self, trial: Trial) -> Record:
        simulator = self.simulator(trial.task)
        return run_episode(simulator, self._server, trial, environment(trial.task, trial.conditions))

    def simulator(self, task: str) -> Simulator:
        if not self._visits or task != self._visits[-1]:
            self._visits.append(task)
        if task not in self._simulators:
            often = dict.fromkeys(each for each in reversed(self._visits) if self._visits.count(each) > 1)
            self._keep_only([each for each in often if each in self._simulators][: self._spare_tasks])
            self._simulators[task] = benchmark_of(task).open(task)
            release_freed_memory()
        return self._simulators[task]

    def close(self) -> None:
        self._keep_only([])
        self._server.close()

    def _keep_only(self, tasks: Sequence[str]) -> None:
        if leaving := self._simulators.keys() - tasks:
            for task in leaving:
                self._simulators.pop(task).close()
            release_freed_memory()
