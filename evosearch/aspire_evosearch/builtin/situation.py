"""What the agent learns from the instruction and one look: the kind of object, and so the skills that fit."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from aspire.agents.toolbox import Toolbox
from aspire.library.library import Library
from aspire.library.skill import Skill
from aspire_evosearch.builtin.instruction import Transfer, read_transfer
from aspire_evosearch.builtin.plan import STEP_INPUTS, Choice, Plan, write_probe, write_program
from aspire_evosearch.builtin.repair_table import read_table

_SEEDS_TO_LOOK_AT = 3


class NothingFitsError(Exception):
    """The library, or this agent, has nothing for the task."""


@dataclass(frozen=True)
class Situation:
    """A transfer, with the traits of its item (such as `wide`) and of its target (such as `to-flat`)."""

    transfer: Transfer
    library: Library
    item_traits: tuple[str, ...] = ()
    target_traits: tuple[str, ...] = ()

    def traits(self, step: str) -> tuple[str, ...]:
        """The traits that matter to a step."""
        return self.item_traits if step == "grasp" else self.item_traits + self.target_traits

    def skills(self, step: str) -> list[Skill]:
        """Returns a step's skills: those that suit the traits, the most specific first, then the other general ones."""
        serving = [skill for skill in self.library if skill.code and skill.metadata.get("step") == step]
        suited = [skill for skill in serving if _suits(skill) <= set(self.traits(step))]
        general = [skill for skill in serving if skill not in suited and "refines" not in skill.metadata]
        return sorted(suited, key=lambda skill: (-len(_suits(skill)), -_revision(skill))) + general

    def choose(self, step: str) -> Choice:
        if not (skills := self.skills(step)):
            raise NothingFitsError(f"The library has no skill for the step `{step}`.")
        return Choice(skills[0])

    def first_plan(self) -> Plan:
        return {step: self.choose(step) for step in STEP_INPUTS}

    def program(self, plan: Plan) -> str:
        return write_program(self.transfer, plan)


def _traits(words: Iterable[object]) -> list[str]:
    """Spells traits so that they can be part of a skill's name."""
    return [trait for word in words if (trait := "-".join(re.findall("[a-z0-9]+", str(word).lower())))]


def _suits(skill: Skill) -> set[str]:
    return set(_traits(skill.metadata.get("suits", "").split()))


def _revision(skill: Skill) -> int:
    """Rules of one name are numbered from the second on, and the latest is tried first."""
    number = skill.name.rpartition("-")[2]
    return int(number) if number.isdigit() else 1


def assess(toolbox: Toolbox) -> Situation:
    """Reads the instruction, and measures its objects in a development scene."""
    transfer = read_transfer(toolbox.instruction)
    if transfer is None:
        raise NothingFitsError("The builtin agent handles only instructions that move one object onto or into another.")
    library = toolbox.job.library
    for skill in library:
        read_table(skill)  # So that a mistake in one shows before any episode is spent.
    probe = write_probe(transfer, Situation(transfer, library).choose("locate"))
    for seed in toolbox.job.seeds[:_SEEDS_TO_LOOK_AT]:
        seen = toolbox.look(probe, seed).outcome
        match seen.result:
            case [list(item), list(target)]:
                where = ["enclosed"] if transfer.item.relation == "in" else []
                return Situation(transfer, library, (*_traits(item), *where), tuple(f"to-{t}" for t in _traits(target)))
    cause = seen.error or "The locating skill must return a dict whose `traits` is a list."
    raise NothingFitsError(f"The builtin agent cannot locate the objects. {cause}")
