"""The steps that programs are made of, and the skills of a library that can serve them."""

import re
from collections.abc import Collection, Iterable

from aspire.contracts.errors import InputError
from aspire.library.library import Library
from aspire.library.skill import Skill

# A skill says in its metadata which step it serves. Each step is called with these arguments, then the skill's own.
STEP_INPUTS = {
    "locate": ("phrase", "relation", "landmarks"),
    "spot": ("item", "side", "landmark"),
    "share": ("target", "index", "count"),
    "grasp": ("item",),
    "lift": ("held",),
    "carry": ("held", "target"),
    "place": ("held", "target"),
    "push": ("item", "target"),
    "open": ("handle", "body"),
    "close": ("part", "body"),
    "turn": ("knob", "state"),
    "approach": ("item",),
}
# A skill for another shape may work all the same. One for another kind of thing cannot.
KINDS = {"drawer", "door", "knob", "handled", "to-drawer", "to-compartment", "to-covered", "to-rack"}


def spell_traits(words: Iterable[object]) -> list[str]:
    """Spells traits so that they can be part of a skill's name."""
    return [trait for word in words if (trait := "-".join(re.findall("[a-z0-9]+", str(word).lower()[:40])))]


def skills_for(step: str, traits: Collection[str], library: Library) -> list[Skill]:
    """Returns a step's skills: those that suit the traits, the most specific first, then the other general ones."""
    serving = [skill for skill in library if serves(skill, step, library) and _suits(skill) & KINDS <= set(traits)]
    if step == "place" and "to-covered" in traits:  # Nothing gets under a roof from above.
        serving = [skill for skill in serving if "to-covered" in _suits(skill)]
    suited = [skill for skill in serving if _suits(skill) <= set(traits)]
    general = [skill for skill in serving if skill not in suited and "refines" not in skill.metadata]
    return sorted(suited, key=_specificity, reverse=True) + general


def serves(skill: Skill, step: str, library: Library) -> bool:
    """Whether a skill names a step, can be called as that step is, and has all that it builds on."""
    if _step(skill) != step or not _takes_inputs(skill, step):
        return False
    try:
        library.link(f"from skills import {skill.function}")
        library.lineage(skill)
    except InputError:
        return False
    return all(is_number(number) for tunable in skill.tunables.values() for number in tunable)


def own_parameters(skill: Skill) -> list[str]:
    """Returns the parameters that a program can set by name: those after its step's inputs."""
    unnamed = len(skill.definition.args.posonlyargs) if skill.definition else 0
    return skill.parameters[max(len(STEP_INPUTS.get(_step(skill), ())) - unnamed, 0) :]


def is_number(value: object) -> bool:
    """Whether a value can be written as a setting. The bound keeps huge integers from overflowing a float."""
    return isinstance(value, int | float) and abs(value) < 1e12


def _step(skill: Skill) -> str:
    return skill.metadata.get("step", "").strip().lower()


def _takes_inputs(skill: Skill, step: str) -> bool:
    if skill.definition is None:
        return False
    signature, most = skill.definition.args, len(STEP_INPUTS[step])
    fewest = 1 if step == "locate" else most
    positional = len(signature.posonlyargs) + len(signature.args)
    return (
        positional - len(signature.defaults) <= fewest
        and positional >= most
        and len(signature.defaults) <= len(signature.args)  # Or `tunables` could not pair them with names.
        and None not in signature.kw_defaults
        and set(skill.tunables) <= set(own_parameters(skill))
    )


def _suits(skill: Skill) -> set[str]:
    return set(spell_traits(skill.metadata.get("suits", "").replace(",", " ").split()))


def _specificity(skill: Skill) -> tuple[int, int, bool, int]:
    return len(_suits(skill) & KINDS), len(_suits(skill)), "refines" in skill.metadata, _revision(skill)


def _revision(skill: Skill) -> int:
    """Rules of one name are numbered from the second on, and the latest is tried first."""
    number = skill.name.rpartition("-")[2]
    return int(number) if number.isdigit() else 1
