"""Runs trials into a results folder, and never the same one twice."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError, Future, as_completed
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from aspire.contracts.errors import EngineError
from aspire.contracts.trials import Conditions, Program, Score, Trial
from aspire.episodes.record import Outcome, Record, read_outcome
from aspire.evaluation.identity import environment_key, episode_key
from aspire.evaluation.ledger import Ledger
from aspire.evaluation.pools import Pool
from aspire.evaluation.progress import Progress
from aspire.evaluation.tasks import benchmark_of, task_folder, tick_limit
from aspire.evaluation.worker import Worker
from aspire.files import make_results_folder, write_folder


@dataclass(frozen=True)
class Episode:
    """A finished trial, and the folder of its record."""

    trial: Trial
    outcome: Outcome
    path: Path

    def summary(self) -> dict[str, object]:
        """Returns the outcome and the path as JSON."""
        return self.outcome.model_dump(mode="json", exclude={"format_version"}) | {"path": str(self.path.absolute())}


def score(episodes: Iterable[Episode]) -> Score:
    """Counts the episodes that solved their task."""
    solved = [episode.outcome.task_success for episode in episodes]
    return Score(successes=sum(solved), trials=len(solved))


def trials_for(program: Program, task: str, seeds: Iterable[int], conditions: Conditions) -> list[Trial]:
    """Returns a trial for each seed, or raises `InputError` if the conditions do not allow one."""
    limit = tick_limit(task, conditions.protocol)
    trials = [Trial(program=program, task=task, seed=seed, tick_limit=limit, conditions=conditions) for seed in seeds]
    for trial in trials:
        benchmark_of(task).check_start(trial.seed, conditions.start)
    return trials


class Evaluator:
    """Owns a results folder and its workers, which start when the first episode needs them. Threads may share one.

    Example:
        with Evaluator(Path("results/eval"), workers=2) as evaluator:
            episodes = evaluator.run(trials_for(program, "libero_goal_swap:8", range(51, 66), conditions))
    """

    def __init__(self, folder: Path, workers: int = 1, progress: Progress | None = None) -> None:
        make_results_folder(folder)
        self.folder = folder
        self.ledger = Ledger(folder / "ledger.sqlite")
        self.progress = progress or Progress()
        self._workers = workers
        self._pool: Pool | None = None
        self._stopped = False
        self._starting, self._storing = threading.Lock(), threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.ledger.close()

    @property
    def pool(self) -> Pool:
        with self._starting:
            if self._stopped:
                raise CancelledError
            self._pool = self._pool or Pool(self._workers)
            return self._pool

    def stop(self) -> None:
        """Ends the workers. Every thread that waits for an episode, or asks for one, gets `CancelledError`."""
        with self._starting:
            self._stopped = True
            pool, self._pool = self._pool, None
        if pool:
            pool.close()

    def run(self, trials: Sequence[Trial], label: str = "episodes") -> list[Episode]:
        """Returns an episode for each trial, in order, running those that the folder does not hold."""
        keys = [episode_key(trial) for trial in trials]
        distinct = dict(zip(keys, trials, strict=True))
        done = {key: episode for key, trial in distinct.items() if (episode := self._stored(trial, key))}
        if missing := {key: trial for key, trial in distinct.items() if key not in done}:
            self.progress.begin(label, len(missing))
            done |= self._run(missing)
        self._note_heldout(done.values())
        return [done[key] for key in keys]

    def _run(self, trials: dict[str, Trial]) -> dict[str, Episode]:
        by_task = defaultdict(list)
        for key, trial in trials.items():
            by_task[trial.task].append(key)
        running: dict[Future[Record], str] = {}
        for task, keys in by_task.items():
            futures = self.pool.submit(task, [partial(Worker.run, trial=trials[key]) for key in keys])
            running.update(zip(futures, keys, strict=True))
            del futures  # A finished one holds its whole record.
        done = {}
        try:
            for future in as_completed(running):
                key = running.pop(future)
                done[key] = self._store(trials[key], key, future)
                self.progress.advance()
        finally:
            for future in running:
                future.cancel()
        return done

    def _store(self, trial: Trial, key: str, finished: Future[Record]) -> Episode:
        try:
            record = finished.result()
        except EngineError as error:
            raise EngineError(f"{trial.task}, seed {trial.seed}: {error}") from error
        episode = Episode(trial, record.outcome, self._path(trial, key))
        with self._storing:
            write_folder(episode.path, record.files)
        self._index(episode, key)
        return episode

    def _stored(self, trial: Trial, key: str) -> Episode | None:
        path = self._path(trial, key)
        if not (path / "outcome.json").exists():
            return None
        if outcome := self.ledger.outcome(key):
            return Episode(trial, outcome, path)
        episode = Episode(trial, read_outcome(path), path)  # A command may be killed between storing and indexing.
        return episode if self._index(episode, key) else None

    def _index(self, episode: Episode, key: str) -> bool:
        repeatable = not episode.outcome.termination_reason.depends_on_clock
        if repeatable:
            self.ledger.add_episode(key, episode.trial.program.digest(), episode.outcome)
        return repeatable

    def _path(self, trial: Trial, key: str) -> Path:
        return self.folder / "episodes" / task_folder(trial.task) / f"seed{trial.seed}-{key}"

    def _note_heldout(self, episodes: Iterable[Episode]) -> None:
        evaluations = defaultdict(list)
        for episode in episodes:
            trial = episode.trial
            if trial.seed in benchmark_of(trial.task).seeds["heldout"]:
                evaluations[trial.task, trial.program.digest(), trial.conditions].append(episode)
        for (task, program, conditions), group in evaluations.items():
            seeds = [episode.trial.seed for episode in group]
            environment = environment_key(task, conditions)
            self.ledger.add_heldout(task, program, conditions.digest(), environment, seeds, score(group).successes)
