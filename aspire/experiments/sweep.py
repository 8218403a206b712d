"""Runs an experiment's arms, each repeat in a folder of its own, on shared workers."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from aspire.config import Config
from aspire.contracts.errors import InputError
from aspire.contracts.trials import Trial
from aspire.evaluation.evaluator import Evaluator
from aspire.evaluation.programs import plan_trials
from aspire.evaluation.progress import Progress
from aspire.evaluation.scores import evaluate
from aspire.evaluation.tasks import resolve_tasks
from aspire.evaluation.workers import Workers
from aspire.experiments.design import Experiment, PlannedArm, slug
from aspire.experiments.estimates import Estimate, added_up, for_trials
from aspire.files import content_hash, holding, write_file
from aspire.reports.runs import MANIFEST, ListedArm, Manifest, read_manifest


class Learner(Protocol):
    """Runs the arms that learn."""

    def identify(self, config: Config) -> str:
        """Checks the settings, and returns the same for all that make the same run."""

    def check_agents(self, config: Config) -> None:
        """Raises `InputError` if an agent lacks something, such as its key."""

    def estimate(self, config: Config) -> Estimate: ...

    def learn(self, config: Config, folder: Path, workers: Workers, progress: Progress) -> str | None:
        """Runs or resumes one run. Returns why it is unfinished, if it is."""

    def library_after(self, folder: Path, tasks: int) -> str:
        """Names a finished run's library as it stood after so many tasks."""


@dataclass(frozen=True)
class _Run:
    """One repeat of an arm. `folder` is relative to the experiment's."""

    arm: PlannedArm
    repeat: int
    folder: str


class Sweep:
    """Checks every arm at once. A run's folder is named after all that makes it that run, so that none are mixed."""

    def __init__(self, experiment: Experiment, learner: Learner) -> None:
        self._experiment, self._learner = experiment, learner
        self._arms = {arm.name: arm for arm in experiment.arms}
        self._runs: dict[str, list[_Run]] = {}
        for arm in experiment.arms:
            try:
                name = f"arms/{slug(arm.name)}-{content_hash(arm.name + self._identify(arm))[:8]}"
            except InputError as error:
                raise InputError(f"The arm `{arm.name}`: {error}") from None
            # An evaluation is a pure function of its programs, so a repeat would only count its episodes twice.
            repeats = 1 if arm.extras.programs else experiment.design.repeats
            self._runs[arm.name] = [_Run(arm, repeat, f"{name}/{repeat}") for repeat in range(repeats)]

    def check_comparable(self) -> None:
        """Raises `InputError` unless there are arms that can be compared with the baseline."""
        first = self._arms[self._experiment.baseline]
        if not (others := [arm for arm in self._arms.values() if arm.extras.compared and arm is not first]):
            raise InputError("An ablation compares arms, and this has only one. Use `aspire sweep`.")
        for arm in others:
            settings = ("track", "protocol", "start", "agent_per_seed")
            differing = [name for name in settings if getattr(arm.config, name) != getattr(first.config, name)]
            if differing or set(resolve_tasks(arm.config.tasks)).isdisjoint(resolve_tasks(first.config.tasks)):
                what = next(iter(differing), "tasks")
                raise InputError(
                    f"`{arm.name}` and `{first.name}` differ in their {what}, so they cannot be compared. "
                    "Use `aspire sweep`."
                )

    def estimates(self) -> dict[str, Estimate]:
        """Returns what each arm takes, with all its repeats."""
        return {
            name: added_up(
                [for_trials(_trials(arm)) if arm.extras.programs else self._learner.estimate(arm.config)]
                * len(self._runs[name])
            )
            for name, arm in self._arms.items()
        }

    def run(self, folder: Path, workers: Workers, progress: Progress, ended: Callable[[str, int], object]) -> list[str]:
        """Runs what is left, and calls `ended` with each run's arm and repeat. Returns why any is unfinished."""
        for arm in self._arms.values():
            if not arm.extras.programs:
                self._learner.check_agents(arm.config)
        if (folder / "ledger.sqlite").exists():
            raise InputError(f"{folder} holds a run or an evaluation. Choose another --out.")
        with holding(folder), ThreadPoolExecutor(self._experiment.design.arms_at_once) as threads:
            self._list_arms(folder, progress)
            workers.ran_in = {}  # In an ablation, most arms write the same program for most tasks.
            futures: dict[str, Future[str | None]] = {}

            def work(run: _Run) -> str | None:
                source = self._source(run)
                if source and futures[source.folder].result():
                    return f"{run.arm.name}: it waits for the library of {source.arm.name}."
                if workers.stopping.is_set():
                    raise CancelledError
                progress.say(f"Arm {run.arm.name}{f', repeat {run.repeat}' * (len(self._runs[run.arm.name]) > 1)}")
                stopped = self._run(run, folder, workers, progress)
                ended(run.arm.name, run.repeat)
                return stopped and f"{run.arm.name}: {stopped}"

            try:
                for run in (run for runs in self._runs.values() for run in runs):
                    futures[run.folder] = threads.submit(work, run)
                wait(futures.values(), return_when=FIRST_EXCEPTION)
            finally:
                if not all(future.done() for future in futures.values()):
                    workers.stop()
        return _outcomes(list(futures.values()))

    def _identify(self, arm: PlannedArm) -> str:
        source = arm.extras.skills_from
        if arm.extras.programs:
            if source:
                raise InputError("`skills_from` is for an arm that learns. For programs, set `skills` to RUN@HASH.")
            trials = _trials(arm)
            programs = {trial.task: trial.program for trial in trials}
            seeds = content_hash(str([trial.seed for trial in trials]))
            return content_hash(
                json.dumps([{task: p.digest() for task, p in programs.items()}, seeds, arm.config.conditions.digest()])
            )
        if not source:
            return content_hash(self._learner.identify(arm.config))
        if self._arms[source.arm].config.agent_per_seed:
            raise InputError(f"{source.arm} has an agent for each seed, and so learns no library.")
        if source.after_tasks > (count := len(resolve_tasks(self._arms[source.arm].config.tasks))):
            raise InputError(f"`after_tasks` is {source.after_tasks}, and {source.arm} has {count}.")
        own = self._learner.identify(arm.config.model_copy(update={"skills": "none", "without_skills": []}))
        return content_hash(
            json.dumps([own, arm.config.without_skills, self._runs[source.arm][0].folder, source.after_tasks])
        )

    def _source(self, run: _Run) -> _Run | None:
        source = run.arm.extras.skills_from
        return self._runs[source.arm][run.repeat] if source else None

    def _list_arms(self, folder: Path, progress: Progress) -> None:
        experiment = self._experiment
        arms = [
            ListedArm(
                name=arm.name,
                varied=arm.varied,
                folders=[run.folder for run in self._runs[arm.name]],
                compared=arm.extras.compared,
            )
            for arm in experiment.arms
        ]
        present, before = {name for arm in arms for name in arm.folders}, read_manifest(folder)
        for arm in before.arms if before else ():
            if gone := [name for name in arm.folders if name not in present and (folder / name).exists()]:
                progress.say(
                    f"The arm {arm.name} has changed or gone. What it had is left out, and stays in {folder / gone[0]}."
                )
        manifest = Manifest(
            name=experiment.name, differences=experiment.design.differences, baseline=experiment.baseline, arms=arms
        )
        write_file(folder / MANIFEST, manifest.model_dump_json(indent=1))

    def _run(self, run: _Run, folder: Path, workers: Workers, progress: Progress) -> str | None:
        arm, own = run.arm, folder / run.folder
        if arm.extras.programs:
            with Evaluator(own, workers, progress) as evaluator:
                evaluate(evaluator, _trials(arm), arm.name)
            return None
        changes: dict[str, object] = {"repeat": arm.config.repeat + run.repeat}
        if (source := self._source(run)) and arm.extras.skills_from:
            changes["skills"] = self._learner.library_after(folder / source.folder, arm.extras.skills_from.after_tasks)
        return self._learner.learn(arm.config.model_copy(update=changes), own, workers, progress)


def _trials(arm: PlannedArm) -> list[Trial]:
    assert arm.extras.programs
    return plan_trials(arm.extras.programs, resolve_tasks(arm.config.tasks), arm.extras.seeds, arm.config)


def _outcomes(futures: Sequence[Future[str | None]]) -> list[str]:
    """Raises the failure that stopped the others, if there was one."""
    for future in sorted(futures, key=lambda future: isinstance(future.exception(), CancelledError)):
        future.result()
    return [stopped for future in futures if (stopped := future.result())]
