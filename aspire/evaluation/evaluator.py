"""Runs trials into a results folder, and never the same one twice."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from aspire.contracts.errors import EngineError
from aspire.contracts.trials import Conditions, Program, Score, Trial
from aspire.episodes.record import Outcome, Record, read_outcome
from aspire.evaluation.identity import environment_key
from aspire.evaluation.ledger import Ledger
from aspire.evaluation.pools import Pool
from aspire.evaluation.progress import Progress
from aspire.evaluation.tasks import all_tasks, benchmark_of, task_folder, tick_limit
from aspire.evaluation.worker import Worker
from aspire.evaluation.workers import Workers
from aspire.files import content_hash, make_results_folder, write_folder

_INDEXING_S = 1.0


class Identity(NamedTuple):
    """What an episode is stored under. Two share a `key` only if they must give the same result."""

    key: str
    program: str
    environment: str


@dataclass(frozen=True, slots=True)
class Episode:
    """A finished trial. `record` is its folder, relative to the results folder."""

    trial: Trial
    outcome_json: str  # Parsed, the outcomes of a large sweep would take gigabytes.
    identity: Identity
    folder: Path

    @property
    def outcome(self) -> Outcome:
        return Outcome.model_validate_json(self.outcome_json)

    @property
    def record(self) -> str:
        return _record_name(self.trial, self.identity)

    @property
    def path(self) -> Path:
        return self.folder / self.record

    def summary(self) -> dict[str, object]:
        """Returns the outcome and the path as JSON."""
        return self.outcome.model_dump(mode="json", exclude={"format_version"}) | {"path": str(self.path.absolute())}


def _record_name(trial: Trial, identity: Identity) -> str:
    return f"episodes/{task_folder(trial.task)}/seed{trial.seed}-{identity.key}"


def score(episodes: Iterable[Episode]) -> Score:
    """Counts the episodes that solved their task."""
    solved = [episode.outcome.task_success for episode in episodes]
    return Score(successes=sum(solved), trials=len(solved))


def trials_for(program: Program, task: str, seeds: Iterable[int], conditions: Conditions) -> list[Trial]:
    """Returns a trial for each seed, or raises `InputError` if the conditions do not allow one."""
    limit, benchmark = tick_limit(task, conditions.protocol), benchmark_of(task)
    trials = [Trial(program=program, task=task, seed=seed, tick_limit=limit, conditions=conditions) for seed in seeds]
    for trial in trials:
        benchmark.check_start(trial.seed, conditions.start)
    return trials


class Evaluator:
    """Owns a results folder. Threads may share one.

    Args:
        workers: How many to start for it alone, or shared ones, which it stops only if it is left by an error.

    Example:
        with Evaluator(Path("results/eval"), workers=2) as evaluator:
            episodes = evaluator.run(trials_for(program, "libero_goal_swap:8", range(51, 66), conditions))
    """

    def __init__(self, folder: Path, workers: int | Workers = 1, progress: Progress | None = None) -> None:
        make_results_folder(folder)
        self.folder = folder
        self.ledger = Ledger(folder / "ledger.sqlite")
        self.progress = progress or Progress()
        self.workers = workers if isinstance(workers, Workers) else Workers(workers)
        self._owns_workers = self.workers is not workers
        self._storing = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._owns_workers or failure:
            self.workers.stop()
        self.ledger.close()

    @property
    def pool(self) -> Pool:
        return self.workers.pool

    def retestable_tasks(self) -> set[str]:
        """Returns the tasks whose stored programs it may run again unasked."""
        return set(all_tasks())

    def environment_key(self, task: str, conditions: Conditions) -> str:
        """Returns a hash of the environment in which a task runs on these workers."""
        return environment_key(task, conditions, self.workers.machine)

    def run(self, trials: Sequence[Trial], label: str = "episodes") -> list[Episode]:
        """Returns an episode for each trial, in order, running those that the folder does not hold."""
        identities = list(self._identify(trials))
        distinct = dict(zip(identities, trials, strict=True))
        done = {episode.identity: episode for episode in self._stored(distinct)}
        if missing := {identity: trial for identity, trial in distinct.items() if identity not in done}:
            self.progress.begin(label, len(missing))
            done |= self._run(missing)
        self._note_heldout(done.values())
        return [done[identity] for identity in identities]

    def _identify(self, trials: Sequence[Trial]) -> Iterator[Identity]:
        """Hashing a program takes longer than all else in a resume, so trials that differ in their seed share that."""
        known: dict[object, Identity] = {}
        for trial in trials:
            if (kin := (id(trial.program), id(trial.conditions), trial.task, trial.tick_limit)) not in known:
                unseeded = trial.model_copy(update={"seed": 0}).digest()
                known[kin] = Identity(
                    unseeded, trial.program.digest(), self.environment_key(trial.task, trial.conditions)
                )
            unseeded, program, environment = known[kin]
            yield Identity(content_hash(f"{unseeded} {trial.seed} {environment}"), program, environment)

    def _stored(self, trials: dict[Identity, Trial]) -> list[Episode]:
        indexed, episodes, unindexed = self.ledger.outcomes([identity.key for identity in trials]), [], []
        for identity, trial in trials.items():
            record = f"{self.folder}/{_record_name(trial, identity)}"
            # A Path costs more than the system call.
            if not (os.path.exists(f"{record}/outcome.json") or self._borrow(trial, identity)):  # noqa: PTH110
                continue
            if outcome := indexed.get(identity.key):
                episodes.append(Episode(trial, outcome, identity, self.folder))
            else:  # A command may be killed between storing and indexing.
                unindexed.append(Episode(trial, read_outcome(Path(record)).model_dump_json(), identity, self.folder))
        return self._offer(episodes) + self._index(unindexed)

    def _borrow(self, trial: Trial, identity: Identity) -> bool:
        """Copies an episode from another arm of the experiment, if one has run it."""
        if not (other := (self.workers.ran_in or {}).get(identity.key)):
            return False
        record = other / (name := _record_name(trial, identity))
        files = {file.relative_to(record).as_posix(): file for file in (*record.glob("*.json"), *record.glob("*/*"))}
        with self._storing:
            write_folder(
                self.folder / name, {n: f.read_bytes() for n, f in files.items() if not n.startswith("media/")}
            )
        return True

    def _run(self, trials: dict[Identity, Trial]) -> dict[Identity, Episode]:
        by_task = defaultdict(list)
        for identity, trial in trials.items():
            by_task[trial.task].append(identity)
        running: dict[Future[Record], Identity] = {}
        for task, identities in by_task.items():
            works = [partial(Worker.run, trial=trials[identity]) for identity in identities]
            running.update(zip(self.pool.submit(task, works), identities, strict=True))
        done, unindexed, indexed_at = {}, [], time.monotonic()
        try:
            for future in as_completed(running):
                identity = running.pop(future)
                done[identity] = self._store(trials[identity], identity, future)
                unindexed.append(done[identity])
                if not running or time.monotonic() > indexed_at + _INDEXING_S:
                    self._index(unindexed)
                    unindexed, indexed_at = [], time.monotonic()
                self.progress.advance()
        finally:
            for future in running:
                future.cancel()
        return done

    def _store(self, trial: Trial, identity: Identity, finished: Future[Record]) -> Episode:
        try:
            record = finished.result()
        except EngineError as error:
            raise EngineError(f"{trial.task}, seed {trial.seed}: {error}") from error
        episode = Episode(trial, record.outcome.model_dump_json(), identity, self.folder)
        with self._storing:
            write_folder(episode.path, record.files)
        return episode

    def _index(self, episodes: Iterable[Episode]) -> list[Episode]:
        """Indexes and returns those whose outcome does not depend on the clock."""
        repeatable = [episode for episode in episodes if not episode.outcome.termination_reason.depends_on_clock]
        self.ledger.add_episodes(
            [(e.identity.key, e.trial.task, e.trial.seed, e.identity.program, e.outcome_json) for e in repeatable]
        )
        return self._offer(repeatable)

    def _offer(self, episodes: list[Episode]) -> list[Episode]:
        if self.workers.ran_in is not None:
            self.workers.ran_in.update((episode.identity.key, self.folder) for episode in episodes)
        return episodes

    def _note_heldout(self, episodes: Iterable[Episode]) -> None:
        evaluations = defaultdict(list)
        for episode in episodes:
            trial = episode.trial
            if trial.seed in benchmark_of(trial.task).seeds["heldout"]:
                evaluations[trial.task, episode.identity.program, id(trial.conditions)].append(episode)
        rows = []
        for (task, program, _), group in evaluations.items():
            seeds, conditions = [episode.trial.seed for episode in group], group[0].trial.conditions.digest()
            rows.append((task, program, conditions, group[0].identity.environment, seeds, score(group).successes))
        self.ledger.add_heldout(rows)
