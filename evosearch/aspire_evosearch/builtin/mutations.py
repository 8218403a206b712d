"""Candidates for evolution: untried repairs, bolder ones, crosses of the parents, and moved constants."""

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
_BOLDNESS = 0.75
_GRID_STEPS = 20  # Finer moves would only spend episodes on near-copies.


def propose(
    situation: Situation, parents: Sequence[Version], tried: Sequence[str], wanted: int, rng: random.Random
) -> list[Submission]:
    """Returns new programs. At least half of them are random mutants, and the others follow the listed repairs."""
    plans = [read_plan(parent.source, situation.library) for parent in parents]
    best, seen = parents[0], set(tried)

    def unseen(candidates: Iterator[Plan]) -> Iterator[Submission]:
        for plan in islice(candidates, _MAX_DRAWS):
            if (source := situation.program(plan)) not in seen:
                seen.add(source)
                yield Submission(source, describe_change(plans[0], plan))

    listed = [plan for kind in best.failures for plan in repairs(situation, plans[0], kind, best.failed_with(kind))]
    guided = (plan for repaired in listed for plan in (repaired, _bolder(plans[0], repaired)))
    chosen = list(islice(unseen(guided), wanted // 2))
    mutants = (_mutant(plans, suspects(plans[0], best.failed), rng) for _ in count())
    return chosen + list(islice(unseen(mutants), wanted - len(chosen)))


def _bolder(plan: Plan, repaired: Plan) -> Plan:
    """A repair may point the right way and stop short, so this takes its settings most of the way to their bounds."""
    bolder = dict(repaired)
    for step, choice in repaired.items():
        for name, tunable in choice.skill.tunables.items():
            value = choice.settings[name]
            if choice.skill is plan[step].skill and value != plan[step].settings[name]:
                bound = tunable.high if value > plan[step].settings[name] else tunable.low
                bolder[step] = bolder[step].changed({name: tunable.nearest(value + _BOLDNESS * (bound - value))})
    return bolder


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
        moved = rng.gauss(choice.settings[name], _SPREAD * (high - low))
        changes[name] = choice.skill.tunables[name].nearest(low + round((moved - low) / grid) * grid)
    return {**parent, step: choice.changed(changes)}
