"""Writes what the search found as skills: for this kind of object and this failure, these settings."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from string import Template

from aspire.agents.jobs import Version
from aspire_evosearch.builtin.plan import STEP_INPUTS, Choice, read_plan
from aspire_evosearch.builtin.situation import Situation

_MAX_STEM = 60  # Leaves room for a revision within the 64 characters of a skill's name.


def write_rules(situation: Situation, first: Version, frozen: Version) -> Iterator[str]:
    """Yields a SKILL.md for each step that the search changed."""
    before, after = (read_plan(version.source, situation.library) for version in (first, frozen))
    # Which of two objects was meant is a fact about one task, and no skill.
    for step in ("grasp", "carry", "place"):
        if after[step] != before[step]:
            yield _write_rule(situation, step, after[step], first, frozen)


def _write_rule(situation: Situation, step: str, choice: Choice, first: Version, frozen: Version) -> str:
    library, traits, inputs = situation.library, situation.traits(step), STEP_INPUTS[step]
    base = library[choice.skill.metadata.get("refines", choice.skill.name)]
    rule = Choice(base).changed(choice.settings)
    item, target = " ".join(situation.item_traits), " ".join(situation.target_traits).replace("to-", "")
    kind = f"a {item} object" + ("" if step == "grasp" else f" bound for a {target} one")
    stem = "-".join([base.name, *kind.split()[1:]]).replace("-object", "").replace("bound-for-a", "to")
    stem = stem.removesuffix("-one")[:_MAX_STEM].rstrip("-")
    name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in library)
    defaults = [
        f"{key}=tune({value:g}, {base.tunables[key].low:g}, {base.tunables[key].high:g})"
        if key in base.tunables
        else f"{key}={value:g}"
        for key, value in rule.settings.items()
    ]
    return Template(Path(__file__).with_name("rule.md").read_text(encoding="utf-8")).substitute(
        name=name,
        function=name.replace("-", "_"),
        base=base.name,
        base_function=base.function,
        kind=kind,
        topic=base.metadata.get("topic", "manipulation"),
        step=step,
        suits=" ".join(traits),
        failure=first.failures[0],
        settings=", ".join(f"`{key}={value:g}`" for key, value in rule.arguments.items()) or "its own defaults",
        before=first.score,
        after=frozen.score,
        parameters=", ".join([inputs, *defaults]),
        arguments=", ".join([inputs, *(f"{key}={key}" for key in rule.settings)]),
    )
