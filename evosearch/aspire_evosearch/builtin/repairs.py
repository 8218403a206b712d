"""The fix loop: takes the commonest failure, and tries the repairs that the skills list for it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from aspire.agents.jobs import Version
from aspire.agents.toolbox import Toolbox
from aspire.episodes.record import Failure, Outcome
from aspire_evosearch.builtin.plan import Choice, Plan, describe_change, read_plan
from aspire_evosearch.builtin.repair_table import listed_repairs
from aspire_evosearch.builtin.situation import Situation

_TRIAL_SEEDS = 3


def suspects(plan: Plan, failed: Sequence[Outcome]) -> list[str]:
    """Returns the steps that can have caused some failures, likeliest first."""
    diagnoses = [outcome.diagnosis for outcome in failed if outcome.diagnosis]
    ((skill, failure), _), *_ = Counter((found.skill, found.failure) for found in diagnoses).most_common()
    steps = ["locate", "grasp", "carry", "place"]
    noticed = next((step for step in steps if plan[step].skill.function == skill), "place")
    backwards = steps[steps.index(noticed) :: -1]
    # A drop shows while carrying, but begins with the grasp.
    return sorted(backwards, key=lambda step: failure is Failure.DROPPED and step != "grasp")


def repairs(situation: Situation, plan: Plan, failure: Failure, failed: Sequence[Outcome]) -> Iterator[Plan]:
    """Yields repaired plans: the best listed repair of each suspect step, then the next best, then other skills."""
    options = [
        [{step: plan[step].changed(change)} for change in listed_repairs(plan[step].skill, situation.library, failure)]
        for step in suspects(plan, failed)
    ]
    if failure is Failure.GOAL_MISSED:  # No call went wrong, so no step is much likelier than another.
        ordered = [change for row in zip_longest(*options) for change in row if change]
    else:
        ordered = [change for step_options in options for change in step_options]
    ordered += [{step: Choice(skill)} for step in suspects(plan, failed) for skill in situation.skills(step)]
    return (repaired for change in ordered if (repaired := {**plan, **change}) != plan)


def repair(toolbox: Toolbox, situation: Situation) -> Version:
    """Writes a first program, repairs it until every seed is solved or nothing is left to try, and returns the best."""
    best = working = toolbox.run(situation.program(situation.first_plan()), hypothesis="first program")
    while best.failed and (attempt := _next_repair(toolbox, situation, working)):
        source, hypothesis, failure, failed = attempt
        trial = toolbox.run(source, [outcome.seed for outcome in failed], hypothesis=hypothesis, fixes=failure)
        if trial.score.successes:
            complete = toolbox.run(source)
            if complete.score.successes > best.score.successes:
                best = working = complete
        elif not best.score.successes and _reach(trial.outcomes) > _reach(failed):
            working = trial  # It fails later than before, so the next repair builds on it.
    return best


def _next_repair(
    toolbox: Toolbox, situation: Situation, version: Version
) -> tuple[str, str, Failure, list[Outcome]] | None:
    plan = read_plan(version.source, situation.library)
    tried = {known.source for known in toolbox.versions}
    for failure in filter(toolbox.may_run, version.failures):
        failed = version.failed_with(failure)
        for repaired in repairs(situation, plan, failure, failed):
            if (source := situation.program(repaired)) not in tried:
                return source, f"{describe_change(plan, repaired)} against {failure}", failure, failed[:_TRIAL_SEEDS]
    return None


def _reach(failed: Sequence[Outcome]) -> float:
    """How far programs got: the earliest line that failed. Running out of ticks is no progress."""
    return min(
        0 if found.failure is Failure.OUT_OF_TICKS else found.line or math.inf
        for outcome in failed
        if (found := outcome.diagnosis)
    )
