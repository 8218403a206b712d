"""The arms of an experiment as its first page shows them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from aspire.reports.compare import Comparison, compare
from aspire.reports.pages.run import ShownRun
from aspire.reports.pages.scores import Tally, name_seeds, tallies
from aspire.reports.runs import Arm, Manifest


class ShownArm(NamedTuple):
    """An arm with its scores and what it spent, over all its repeats."""

    arm: Arm
    runs: list[ShownRun]
    tallies: list[Tally]
    spent: Mapping[str, float]


class Compared(NamedTuple):
    """An arm against the baseline on some `seeds`, or else the reason why they are not compared."""

    name: str
    comparison: Comparison | None = None
    seeds: str = ""
    refusal: str = ""


def show_arm(arm: Arm, runs: list[ShownRun]) -> ShownArm:
    """Scores an arm on its held-out or unseen seeds, if any of its runs has some."""
    split = next((run.split for run in arm.runs if run.split), None)
    return ShownArm(arm, runs, tallies(row for run in arm.runs for row in run.on(split)), arm.spent)


def compare_arms(manifest: Manifest, arms: Sequence[Arm]) -> list[Compared]:
    """Compares each arm on its own, so that one refusal does not hide the others."""
    by_name = {arm.name: arm for arm in arms}
    others = [listed for listed in manifest.arms if listed.name != manifest.baseline]
    return [
        _compare(by_name.get(manifest.baseline), by_name[listed.name])
        if listed.compared
        else Compared(listed.name, refusal="The experiment leaves it out of comparisons.")
        for listed in others
    ]


def _compare(baseline: Arm | None, arm: Arm) -> Compared:
    if baseline is None:
        return Compared(arm.name, refusal="The baseline is none of the experiment's arms.")
    try:
        comparison = compare(baseline, arm)
    except ValueError as error:  # A refusal, or a damaged summary.
        return Compared(arm.name, refusal=str(error))
    runs = (run for run in (*baseline.runs, *arm.runs) if run.scores)
    pairs = set.intersection(*({(row.task, row.seed) for row in run.on(comparison.seeds)} for run in runs))
    return Compared(arm.name, comparison, name_seeds(seed for _, seed in pairs))
