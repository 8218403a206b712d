"""A simulator and a sandbox, kept warm on one task. The same class runs in-process and as a Ray actor."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.protocols import Recording, Simulator
from aspire.contracts.trials import Trial
from aspire.episodes.record import Record
from aspire.episodes.runner import run_episode
from aspire.evaluation.identity import environment
from aspire.evaluation.tasks import benchmark_of
from aspire.sandbox.process import ForkServer
from aspire.scene.memory import release_freed_memory


class Worker:
    """Runs episodes one at a time. It holds one task's model, so changing the task costs a few seconds."""

    def __init__(self) -> None:
        self._server = ForkServer()
        self._task = ""
        self._simulator: Simulator | None = None

    def run(self, trial: Trial) -> Record:
        return run_episode(self._open(trial.task), self._server, trial, environment(trial.task, trial.conditions))

    def draw(self, trial: Trial, recording: Recording, ticks: Sequence[int]) -> list[NDArray[np.uint8]]:
        """Renders moments of a trial's recorded episode, through the robot's first camera."""
        simulator = self._open(trial.task)
        simulator.reset(trial.seed, trial.conditions.start, tick_limit=0)
        return [simulator.recall(recording, tick).camera(simulator.robot.cameras[0]).rgb for tick in ticks]

    def close(self) -> None:
        self._leave_task()
        self._server.close()

    def _open(self, task: str) -> Simulator:
        if self._simulator is None or task != self._task:
            self._leave_task()
            self._simulator, self._task = benchmark_of(task).open(task), task
            release_freed_memory()
        return self._simulator

    def _leave_task(self) -> None:
        if self._simulator is not None:
            self._simulator.close()
            self._simulator = None
            release_freed_memory()
