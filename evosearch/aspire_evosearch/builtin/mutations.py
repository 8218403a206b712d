"""Candidates for evolution: untried repairs, bolder ones, other skills, and crosses of the parents."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest

from aspire.agents.jobs import Version
from aspire.agents.toolbox import Submission
from aspire_evosearch.builtin.errors import NothingFitsError
from aspire_evosearch.builtin.plan import Choice, Plan, describe_change, with_choice
from aspire_evosearch.builtin.repairs import repairs
from aspire_evosearch.builtin.situation import Situation

_BOLDNESS = 0.75


def propose(situation: Situation, parents: Sequence[Version], tried: Sequence[str], wanted: int) -> list[Submission]:
    """Returns at most `wanted` new programs, which are repairs of the best parent and crosses with it in turn."""
    best, *others = parents
    plan = situation.read(best.source)
    # Written afresh, since a tuned program may spell the same plan otherwise.
    seen = {situation.program(known) for source in (best.source, *tried) for known in _readable(situation, source)}

    def unseen(candidates: Iterator[Plan]) -> Iterator[Submission]:
        for candidate in candidates:
            if (source := situation.program(candidate)) not in seen:
                seen.add(source)
                yield Submission(source, describe_change(plan, candidate))

    listed = (repaired for failure in best.failures for repaired in repairs(situation, best, failure))
    guided = (candidate for repaired in listed for candidate in (repaired, tuple(map(_bolder, plan, repaired))))
    mates = [mate for parent in others for mate in _readable(situation, parent.source)]
    crosses = (with_choice(plan, index, choice) for mate in mates for index, choice in enumerate(mate))
    in_turn = chain.from_iterable(zip_longest(unseen(guided), unseen(crosses)))
    return list(islice(filter(None, in_turn), wanted))


def _readable(situation: Situation, source: str) -> list[Plan]:
    """Returns a program's plan, or nothing for one that another agent wrote."""
    with suppress(NothingFitsError):
        return [situation.read(source)]
    return []


def _bolder(before: Choice, repaired: Choice) -> Choice:
    """A repair may point the right way and stop short, so this takes its settings most of the way to their bounds."""
    changes = {}
    for name, tunable in repaired.skill.tunables.items():
        value = repaired.settings[name]
        if repaired.skill is before.skill and value != before.settings[name]:
            bound = tunable.high if value > before.settings[name] else tunable.low
            changes[name] = tunable.nearest(value + _BOLDNESS * (bound - value))
    return repaired.changed(changes)
