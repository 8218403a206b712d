"""Candidates for evolution: untried repairs, crosses of the parents, and moved constants."""

import random
from collections.abc import Iterator, Sequence
from itertools import count, islice

from aspire.agents.jobs import Version
from aspire.agents.toolbox import Submission
from aspire_evosearch.builtin.plan import Plan, describe_change, read_plan
from aspire_evosearch.builtin.repairs import repairs, suspects
from aspire_evosearch.builtin.situation import Situation

_MAX_DRAWS = 200
_SPREAD = 0.3  # Of a parameter's range.
_GRID_STEPS = 20  # Finer moves would only spend episodes on near-copies.


def propose(
    situation: Situation, parents: Sequence[Version], tried: Sequence[str], wanted: int, rng: random.Random
) -> list[Submission]:
    """Returns new programs, up to half of them repairs that the fix loop had no budget for."""
    plans = [read_plan(parent.source, situation.library) for parent in parents]
    best, seen = parents[0], set(tried)

    def unseen(candidates: Iterator[Plan]) -> Iterator[Submission]:
        for plan in islice(candidates, _MAX_DRAWS):
            if (source := situation.program(plan)) not in seen:
                seen.add(source)
                yield Submission(source, describe_change(plans[0], plan))

    listed = (plan for kind in best.failures for plan in repairs(situation, plans[0], kind, best.failed_with(kind)))
    chosen = list(islice(unseen(listed), wanted // 2))
    mutants = (_mutant(plans, suspects(plans[0], best.failed), rng) for _ in count())
    return chosen + list(islice(unseen(mutants), wanted - len(chosen)))


def _mutant(parents: Sequence[Plan], steps: Sequence[str], rng: random.Random) -> Plan:
    (parent,) = rng.choices(parents, weights=[2.0**-rank for rank in range(len(parents))])
    tunable = [step for step in steps if parent[step].skill.tunables]
    if not tunable:
        return parent
    step = rng.choice(tunable)
    if len(parents) > 1 and rng.random() < 0.2:
        return {**parent, step: rng.choice(parents)[step]}
    choice, changes = parent[step], {}
    for name in rng.sample(list(choice.skill.tunables), min(rng.randint(1, 2), len(choice.skill.tunables))):
        _, low, high = choice.skill.tunables[name]
        grid = (high - low) / _GRID_STEPS or 1
        moved = min(max(rng.gauss(choice.settings[name], _SPREAD * (high - low)), low), high)
        changes[name] = round(low + round((moved - low) / grid) * grid, 5)
    return {**parent, step: choice.changed(changes)}
