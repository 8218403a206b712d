"""Runs trials into a results folder, and never the same one twice."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from aspire.contracts.trials import Conditions, Program, Score, Trial
from aspire.episodes.record import Outcome
from aspire.evaluation.identity import environment_key, episode_key
from aspire.evaluation.ledger import Ledger
from aspire.evaluation.pools import InProcessPool, Pool, RayPool
from aspire.evaluation.progress import Progress
from aspire.evaluation.tasks import benchmark_of, task_folder, tick_limit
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
    """Owns a results folder and its workers, which start when the first episode needs them.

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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "pool" in vars(self):
            self.pool.close()
        self.ledger.close()

    @cached_property
    def pool(self) -> Pool:
        return RayPool(self._workers) if self._workers > 1 else InProcessPool()

    def run(self, trials: Sequence[Trial], label: str = "episodes") -> list[Episode]:
        """Returns an episode for each trial, in order, running those that the folder does not hold."""
        keys = {id(trial): episode_key(trial) for trial in trials}
        done: dict[str, Episode] = {}
        missing: dict[str, Trial] = {}
        for trial in trials:
            key = keys[id(trial)]
            outcome, path = self.ledger.outcome(key), self._path(trial, key)
            if outcome and path.is_dir():
                done[key] = Episode(trial, outcome, path)
            else:
                missing[key] = trial
        if missing:
            self.progress.begin(label, len(missing))
            for trial, record in self.pool.run(list(missing.values())):
                key = keys[id(trial)]
                done[key] = Episode(trial, record.outcome, self._path(trial, key))
                write_folder(done[key].path, record.files)
                if not record.outcome.termination_reason.depends_on_clock:
                    self.ledger.add_episode(key, trial.program.digest(), record.outcome)
                self.progress.advance()
        self._note_heldout(done.values())
        return [done[keys[id(trial)]] for trial in trials]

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
