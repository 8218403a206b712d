"""Writes what the search found as skills: for this kind of object and this failure, these settings."""

import json
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from string import Template

from aspire.agents.jobs import Version
from aspire.library.library import Library
from aspire_evosearch.builtin.plan import Choice
from aspire_evosearch.builtin.situation import Situation
from aspire_evosearch.builtin.steps import STEP_INPUTS

_MAX_STEM = 60  # Leaves room for a revision within the 64 characters of a skill's name.
_FEWEST_MENDED = 3


def is_a_lesson(first: Version, frozen: Version) -> bool:
    """A seed or two come and go with any change, and a rule would displace the default for every object of its kind."""
    shared = {outcome.seed for outcome in first.outcomes}
    gain = len(first.failed) - sum(outcome.seed in shared for outcome in frozen.failed)
    return gain > 0 and gain >= min(_FEWEST_MENDED, len(shared))


def write_rules(situation: Situation, first: Version, frozen: Version) -> Iterator[str]:
    """Yields a SKILL.md for each step that the search changed, and for each kind of object that it was changed for."""
    before, after = situation.read(first.source), situation.read(frozen.source)
    # Which of two objects was meant is a fact about one task, and no skill.
    changed = {
        (line.step, *situation.traits(line)): new
        for line, old, new in zip(situation.lines, before, after, strict=True)
        if new != old and line.step != "locate"
    }
    names: list[str] = []
    for (step, *traits), choice in changed.items():
        names.append(_new_name(situation.library, choice, traits, names))
        yield _write_rule(names[-1], step, traits, choice, first, frozen)


def _words(traits: Sequence[str]) -> tuple[list[str], list[str]]:
    """Returns the words for the item, and those for its target."""
    item = [trait for trait in traits if not trait.startswith("to-")]
    return item, [trait.removeprefix("to-") for trait in traits if trait not in item]


def _new_name(library: Library, choice: Choice, traits: Sequence[str], taken: Sequence[str]) -> str:
    item, target = _words(traits)
    words = [library.lineage(choice.skill)[-1].name, *item, *(["to", *target] if target else [])]
    stem = "-".join(words)[:_MAX_STEM].rstrip("-")
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in library and name not in taken)


def _write_rule(name: str, step: str, traits: Sequence[str], choice: Choice, first: Version, frozen: Version) -> str:
    base, (item, target) = choice.skill, _words(traits)
    kind = " ".join(["a", *item, "object"]) if item else "any object"
    # A skill may have given one of its own parameters the name that the step has for an input.
    inputs = [f"{word}_" if word in choice.settings else word for word in STEP_INPUTS[step]]
    defaults = [choice.keyword(key, value) for key, value in choice.settings.items()]
    return Template(Path(__file__).with_name("rule.md").read_text(encoding="utf-8")).substitute(
        name=name,
        function=name.replace("-", "_"),
        base=base.name,
        base_function=base.function,
        kind=f"{kind} bound for a {' '.join(target)} one" if target else kind,
        topic=base.metadata.get("topic", "manipulation"),
        step=step,
        suits=json.dumps(" ".join(traits)),
        failure=first.failures[0],
        settings=", ".join(f"`{key}={value}`" for key, value in choice.arguments.items()) or "its own defaults",
        before=first.score,
        after=frozen.score,
        parameters=", ".join([*inputs, *defaults]),
        arguments=", ".join([*inputs, *(f"{key}={key}" for key in choice.settings)]),
    )
