"""The fix loop: takes the commonest failure, and tries the repairs that the skills list for it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest

from aspire.agents.jobs import Version, screen
from aspire.agents.toolbox import Toolbox
from aspire.episodes.record import Failure, Outcome
from aspire_evosearch.builtin.outline import Line
from aspire_evosearch.builtin.plan import Choice, Plan, describe_change, index_at, with_choice
from aspire_evosearch.builtin.repair_table import listed_repairs
from aspire_evosearch.builtin.situation import Situation

_TRIAL_SEEDS = 3
# Rarer failures come and go with any change, so mending them shows nothing about a repair.
_AS_GOOD_AS_ALL = 0.98
# These may shut the fingers on nothing on purpose, to push with them.
_PUSHING_STEPS = ("push", "close")


def suspects(lines: Sequence[Line], version: Version, failure: Failure) -> tuple[Failure, list[int]]:
    """Returns what a failure means here, and the places of the lines that can have caused it, likeliest first."""
    diagnoses = (outcome.diagnosis for outcome in version.failed_with(failure))
    ((noticed, _),) = Counter(index_at(version.source, found.line) for found in diagnoses if found).most_common(1)
    if noticed is not None and failure is Failure.CLOSED_ON_NOTHING and lines[noticed].step in _PUSHING_STEPS:
        failure, noticed = Failure.GOAL_MISSED, None
    # Any action may have missed its goal or wasted ticks. Other failures belong to the action in which they show.
    if noticed is None or failure is Failure.OUT_OF_TICKS:
        return failure, list(reversed(range(len(lines))))
    backwards = [index for index in range(noticed, -1, -1) if lines[index].action == lines[noticed].action]
    # A drop shows while carrying, but begins with the grasp.
    return failure, sorted(backwards, key=lambda index: failure is Failure.DROPPED and lines[index].step != "grasp")


def repairs(situation: Situation, version: Version, diagnosed: Failure) -> Iterator[Plan]:
    """Yields repaired plans: the best listed repair of each suspect line, then the next best, then other skills."""
    plan, lines = situation.read(version.source), situation.lines
    failure, indices = suspects(lines, version, diagnosed)
    options = [
        [
            (index, plan[index].changed(change))
            for change in listed_repairs(plan[index].skill, situation.library, failure)
        ]
        for index in indices
        if not (failure is Failure.GOAL_MISSED and _is_plainly_named(lines[index]))
    ]
    if failure is Failure.GOAL_MISSED:  # No call went wrong, so no line is much likelier than another.
        ordered = [change for row in zip_longest(*options) for change in row if change]
    else:
        ordered = [change for line_options in options for change in line_options]
    ordered += [(index, Choice(skill)) for index in indices for skill in situation.skills(lines[index])]
    return (with_choice(plan, index, choice) for index, choice in ordered if choice != plan[index])


def repair(toolbox: Toolbox, situation: Situation) -> Version:
    """Writes a first program, repairs it while that can help, and returns the best."""
    seeds, enough = toolbox.job.seeds, max(toolbox.job.target, _AS_GOOD_AS_ALL)
    first = partial(toolbox.run, situation.program(situation.first_plan()), hypothesis="first program")
    best = working = screen(seeds, toolbox.job.target, first)
    while best.score.rate < enough and (attempt := _next_repair(toolbox, situation, working)):
        source, hypothesis, failure, failed = attempt
        trial = toolbox.run(source, [outcome.seed for outcome in failed], hypothesis=hypothesis, fixes=failure)
        if trial.score.successes:
            screened = screen(seeds, max(toolbox.job.target, best.score.rate), partial(toolbox.run, source))
            if not screened.score.rate >= toolbox.job.target > best.score.rate:  # Only the same seeds can tell.
                shared = seeds[: max(screened.score.trials, best.score.trials)]
                screened, best = (toolbox.run(version.source, shared) for version in (screened, best))
            if screened.score.rate > best.score.rate:
                best = working = screened
        elif not best.score.successes and _reach(trial.outcomes) > _reach(failed):
            working = trial  # It fails later than before, so the next repair builds on it.
    return best


def _is_plainly_named(line: Line) -> bool:
    """An instruction gives no relation for an object that is the only one of its kind, so no other was meant."""
    return line.step == "locate" and len(line.inputs) == 1


def _next_repair(
    toolbox: Toolbox, situation: Situation, version: Version
) -> tuple[str, str, Failure, list[Outcome]] | None:
    plan = situation.read(version.source)
    for failure in filter(toolbox.may_run, version.failures):
        for repaired in repairs(situation, version, failure):
            if not toolbox.number_of(source := situation.program(repaired)):
                hypothesis = f"{describe_change(plan, repaired)} against {failure}"
                return source, hypothesis, failure, version.failed_with(failure)[:_TRIAL_SEEDS]
    return None


def _reach(failed: Sequence[Outcome]) -> float:
    """How far programs got: the earliest line that failed. Running out of ticks is no progress."""
    return min(
        0 if found.failure is Failure.OUT_OF_TICKS else found.line or math.inf
        for outcome in failed
        if (found := outcome.diagnosis)
    )
