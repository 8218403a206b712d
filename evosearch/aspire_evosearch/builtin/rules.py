"""Writes what the search found as skills: for this kind of object and this failure, these settings."""

import json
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
    base = choice.skill
    item, target = " ".join(situation.item_traits), " ".join(situation.target_traits).replace("to-", "")
    kind = f"a {item} object" + ("" if step == "grasp" else f" bound for a {target} one")
    words = [library.lineage(base)[-1].name, *item.split(), *([] if step == "grasp" else ["to", *target.split()])]
    stem = "-".join(words)[:_MAX_STEM].rstrip("-")
    name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in library)
    defaults = [choice.keyword(key, value) for key, value in choice.settings.items()]
    return Template(Path(__file__).with_name("rule.md").read_text(encoding="utf-8")).substitute(
        name=name,
        function=name.replace("-", "_"),
        base=base.name,
        base_function=base.function,
        kind=kind,
        topic=base.metadata.get("topic", "manipulation"),
        step=step,
        suits=json.dumps(" ".join(traits)),
        failure=first.failures[0],
        settings=", ".join(f"`{key}={value}`" for key, value in choice.arguments.items()) or "its own defaults",
        before=first.score,
        after=frozen.score,
        parameters=", ".join([inputs, *defaults]),
        arguments=", ".join([inputs, *(f"{key}={key}" for key in choice.settings)]),
    )
