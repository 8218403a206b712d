"""Reads results: of an evaluation, of a learning run, or of each arm of an experiment."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import JsonValue

from aspire.contracts.errors import InputError
from aspire.contracts.trials import Model, Score
from aspire.evaluation.ledger import Cost, Ledger, Scored
from aspire.files import read_stored

MANIFEST = "experiment.json"
NO_SCORES = "has no scores yet. Run its command again to finish it. From Python, `evaluate` stores them."
BUDGETS = ("episodes", "tokens", "dollars")


class ListedArm(Model):
    """An arm's settings where they differ from the other arms', and the folder of each repeat."""

    name: str
    varied: dict[str, JsonValue]
    folders: list[str]
    compared: bool


class Manifest(Model):
    """The arms of an experiment's folder, as its file last listed them."""

    format_version: Literal[1] = 1
    name: str
    differences: list[str]
    baseline: str
    arms: list[ListedArm]


class Point(NamedTuple):
    """A learning run after one more task: all that it had spent, and the share of all its trials that were solved."""

    task: str
    episodes: int
    tokens: int
    dollars: float
    success: float


@dataclass(frozen=True)
class Run:
    """One results folder. `costs` has a learning run's tries at its tasks, in order."""

    folder: Path
    scores: list[Scored]
    costs: list[Cost]

    @cached_property
    def split(self) -> str | None:
        """The seeds that its headline figure is on: any that its programs were not made on. None stands for all."""
        return next((split for split in ("heldout", "unseen") if self.on(split)), None)

    def on(self, split: str | None) -> list[Scored]:
        return [row for row in self.scores if split in (None, row.split)]

    def stored(self, name: str) -> Any:
        """Returns one of its JSON files, such as summary.json, or None if it has no such file."""
        return json.loads((self.folder / name).read_bytes()) if (self.folder / name).is_file() else None

    def curve(self) -> list[Point]:
        """Returns its success against what it spent. A task counts as unsolved until it has ended."""
        rows, points = self.on(self.split), [Point("", 0, 0, 0.0, 0.0)]
        solved = {task: score.successes for task, score in by_task(rows).items()}
        for cost in self.costs:
            spent = (getattr(points[-1], budget) + getattr(cost, budget) for budget in BUDGETS)
            success = points[-1].success + cost.final * solved.get(cost.task, 0) / max(len(rows), 1)
            points.append(Point._make((cost.task, *spent, success)))
        return points[1:]


@dataclass(frozen=True)
class Arm:
    """The repeats of one set of settings. A folder that is no experiment's is one arm with one run."""

    name: str
    runs: list[Run]
    varied: dict[str, JsonValue]

    @property
    def spent(self) -> dict[str, float]:
        """What its runs took together, in each kind of budget."""
        costs = [cost for run in self.runs for cost in run.costs]
        return {budget: sum(getattr(cost, budget) for cost in costs) for budget in BUDGETS}


def total(rows: list[Scored]) -> Score:
    """Counts the solved ones."""
    return Score(successes=sum(row.task_success for row in rows), trials=len(rows))


def by_task(rows: list[Scored]) -> dict[str, Score]:
    """Counts the solved ones of each task."""
    tasks: dict[str, list[Scored]] = {}
    for row in rows:
        tasks.setdefault(row.task, []).append(row)
    return {task: total(its) for task, its in tasks.items()}


def read_manifest(folder: Path) -> Manifest | None:
    """Returns None for a folder that is no experiment's."""
    return read_stored(folder / MANIFEST, Manifest) if (folder / MANIFEST).is_file() else None


def load_run(folder: Path) -> Run:
    """Reads one run, which has no scores until it has ended."""
    if not (folder / "ledger.sqlite").is_file():
        return Run(folder, [], [])
    with Ledger(folder / "ledger.sqlite") as ledger:
        return Run(folder, ledger.scores(), ledger.costs())


def load(folder: Path | str, only: str | None = None) -> list[Arm]:
    """Reads any folder that `learn`, `eval`, `sweep` or `ablate` has written: all its arms, or `only` one."""
    folder = Path(folder)
    if manifest := read_manifest(folder):
        arms = (arm for arm in manifest.arms if only in (None, arm.name))
        return [Arm(arm.name, [load_run(folder / name) for name in arm.folders], arm.varied) for arm in arms]
    if not (folder / "ledger.sqlite").is_file():
        raise InputError(
            f"{folder} holds no results. Give the folder that `learn`, `eval`, `sweep` or `ablate` printed."
        )
    return [Arm(folder.resolve().name, [load_run(folder)], {})]


def episodes(folder: Path | str) -> Iterator[dict[str, object]]:
    """Yields every scored episode of a folder, as `aspire export` writes them and as `pandas.DataFrame` takes them."""
    for arm in load(folder):
        for repeat, run in enumerate(arm.runs):
            for row in run.scores:
                record = f"{run.folder}/{row.record}" if row.record else ""
                yield {"arm": arm.name, "repeat": repeat, **row._asdict(), "record": record}
