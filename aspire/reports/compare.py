"""Compares two arms on the tasks and seeds that both have run."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from aspire.contracts.errors import InputError, UnknownNameError
from aspire.contracts.trials import Model, Score
from aspire.episodes.record import Failure
from aspire.reports.runs import BUDGETS, NO_SCORES, Arm, Run, load, read_manifest
from aspire.reports.statistics import bootstrap_difference, exact_paired_p, wilson

_SPLITS = ("heldout", "unseen", "dev", "other")
_Outcomes = dict[tuple[str, int], bool]


class Side(Model):
    """An arm's success over all its runs, with the Wilson interval."""

    name: str
    perception: str
    runs: int
    score: Score
    interval: tuple[float, float]


class Comparison(Model):
    """An arm against the baseline.

    Attributes:
        interval: For the `difference` in success, by bootstrap over tasks and runs. None with one task and one run.
        gained: The pairs of task and seed that the arm solves in a greater share of its runs. `lost` is the reverse.
        p: The exact two-sided sign test on those, which with one run a side is McNemar's.
        budget: What each run was held to, if anything.
    """

    baseline: Side
    arm: Side
    track: str
    protocol: str
    seeds: str
    tasks: int
    difference: float
    interval: tuple[float, float] | None
    gained: int
    lost: int
    p: float
    budget: dict[str, float] | None
    notes: list[str]


def compare_folders(
    folders: Sequence[Path], baseline: str | None = None, split: str | None = None, budget: str | None = None
) -> list[Comparison]:
    """Compares the arms of some folders with the first, or with the one that is named."""
    arms: dict[str, Arm] = {}
    for folder in folders:
        manifest = read_manifest(folder)
        left_out = {arm.name for arm in manifest.arms if not arm.compared} if manifest else set()
        for arm in load(folder):
            name = arm.name if len(folders) == 1 else f"{folder}:{arm.name}" if manifest else str(folder)
            if arm.name not in left_out:
                arms[name] = Arm(name, arm.runs, arm.varied)
        if manifest and len(folders) == 1:
            baseline = baseline or manifest.baseline
    if len(arms) < 2:
        raise InputError("There is nothing to compare. Give two folders, or an experiment's with two arms or more.")
    if baseline and baseline not in arms:
        raise UnknownNameError.among("arm", baseline, arms)
    first = arms.pop(baseline or next(iter(arms)))
    return [compare(first, arm, split, budget) for arm in arms.values()]


def compare(baseline: Arm, arm: Arm, split: str | None = None, budget: str | None = None) -> Comparison:
    """Pairs two arms by task and seed.

    Args:
        split: The seeds. Default: the held-out ones if both have any, or else the first other kind that both have.
        budget: `episodes`, `tokens` or `dollars`, with `=N` or else the least that any run spent. A task that a run
            had not ended by then counts as unsolved.
    """
    runs = [[run for run in side.runs if run.scores] for side in (baseline, arm)]
    for side, its in zip((baseline, arm), runs, strict=True):
        if not its:
            raise InputError(f"{side.name} {NO_SCORES}")
    every = [*runs[0], *runs[1]]
    track, protocol, _ = (_shared(field, baseline, arm) for field in ("track", "protocol", "start"))
    providers = [_shared("perception", side) for side in (baseline, arm)]
    split = _choose_split(split, every)
    limit = _read_budget(budget, every) if budget else None
    outcomes = [[_outcomes(run, split, limit) for run in its] for its in runs]
    tables = [*outcomes[0], *outcomes[1]]
    if not (pairs := sorted(set(tables[0]).intersection(*tables))):
        raise InputError(f"{baseline.name} and {arm.name} have no task and seed in common among the {split} seeds.")
    solved = [np.array([[table[pair] for pair in pairs] for table in its]) for its in outcomes]
    trials = np.array(list(Counter(task for task, _ in pairs).values()), float)
    rates = [
        np.add.reduceat(side, (np.cumsum(trials) - trials).astype(int), axis=1, dtype=float) / trials for side in solved
    ]
    change = solved[1].mean(axis=0) - solved[0].mean(axis=0)
    gained, lost = int((change > 0).sum()), int((change < 0).sum())
    scores = [Score(successes=int(side.sum()), trials=side.size) for side in solved]
    first, second = (
        Side(name=side.name, perception=provider, runs=len(its), score=score, interval=wilson(score, len(pairs)))
        for side, provider, its, score in zip((baseline, arm), providers, runs, scores, strict=True)
    )
    return Comparison(
        baseline=first,
        arm=second,
        track=track,
        protocol=protocol,
        seeds=split,
        tasks=len(trials),
        difference=scores[1].rate - scores[0].rate,
        interval=bootstrap_difference(rates, trials) if len(trials) > 1 or len(every) > 2 else None,
        gained=gained,
        lost=lost,
        p=exact_paired_p(gained, lost),
        budget=dict([limit]) if limit else None,
        notes=_notes(
            every, sum(len(table) - len(pairs) for table in tables), len(baseline.runs + arm.runs) - len(every)
        ),
    )


def _shared(field: str, *arms: Arm) -> str:
    values = [sorted({getattr(row, field) for run in arm.runs for row in run.scores}) for arm in arms]
    if len({value for its in values for value in its}) > 1:
        each = ", and ".join(f"{arm.name} has {' and '.join(its)}" for arm, its in zip(arms, values, strict=True))
        raise InputError(f"Scores that differ in their {field} are never pooled or compared: {each}.")
    return str(values[0][0])


def _choose_split(wanted: str | None, runs: Sequence[Run]) -> str:
    if wanted:
        if wanted not in _SPLITS:
            raise UnknownNameError.among("kind of seeds", wanted, _SPLITS)
        return wanted
    return next((split for split in _SPLITS if all(run.on(split) for run in runs)), _SPLITS[0])


def _read_budget(text: str, runs: Sequence[Run]) -> tuple[str, float]:
    unit, _, amount = text.lower().partition("=")
    if unit not in BUDGETS:
        raise UnknownNameError.among("budget", unit, BUDGETS)
    if evaluation := next((run for run in runs if not run.costs), None):
        raise InputError(f"Only learning runs have a budget, and {evaluation.folder} is none.")
    if amount and not amount.replace(".", "", 1).isdecimal():
        raise InputError(f"Cannot read {amount!r} as a number of {unit}. Write, say, {unit}=500.")
    return unit, float(amount) if amount else min(getattr(run.curve()[-1], unit) for run in runs)


def _outcomes(run: Run, split: str, limit: tuple[str, float] | None) -> _Outcomes:
    finals = (point for point, cost in zip(run.curve(), run.costs, strict=True) if cost.final)
    too_late = {point.task for point in finals if getattr(point, limit[0]) > limit[1]} if limit else set()
    return {(row.task, row.seed): row.task_success and row.task not in too_late for row in run.on(split)}


def _notes(runs: Sequence[Run], unpaired: int, unfinished: int) -> list[str]:
    environments: dict[tuple[str, str], set[str]] = {}
    for row in (row for run in runs for row in run.scores if row.environment):
        environments.setdefault((row.task, row.perception), set()).add(row.environment)
    unjudged = sum(row.failure in (Failure.UNCERTAIN, Failure.SAFETY_STOP) for run in runs for row in run.scores)
    notes = {
        f"{unpaired} episodes are left out, since not every run has their task and seed.": unpaired,
        f"{unfinished} runs are left out, since they have no scores yet.": unfinished,
        f"{unjudged} real trials were stopped or have the verdict uncertain, and count as unsolved.": unjudged,
        "The runs differ in their code, libraries or machine.": any(len(its) > 1 for its in environments.values()),
        "An agent was not confined: its isolation is advisory.": any(
            (run.stored("summary.json") or {}).get("isolation") == "advisory" for run in runs
        ),
    }
    return [note for note, applies in notes.items() if applies]
