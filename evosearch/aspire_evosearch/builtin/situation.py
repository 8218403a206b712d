"""What the agent learns from the instruction and one look: the kinds of object, and so the skills that fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from aspire.agents.toolbox import Toolbox
from aspire.library.library import Library
from aspire.library.skill import Skill
from aspire_evosearch.builtin.errors import NothingFitsError
from aspire_evosearch.builtin.instruction import read_actions
from aspire_evosearch.builtin.outline import Line, outline
from aspire_evosearch.builtin.plan import Choice, Plan, read_plan, write_program
from aspire_evosearch.builtin.references import Reference
from aspire_evosearch.builtin.steps import KINDS, skills_for, spell_traits

_SEEDS_TO_LOOK_AT = 3
_LOCATORS_TO_TRY = 4
_MAX_TRAITS = 8  # A rule lists them all in its description, whose length is limited.


@dataclass(frozen=True)
class Situation:
    """The lines of a task's program, with the measured traits of its objects and the skill that found them."""

    lines: Sequence[Line]
    library: Library
    measured: Mapping[Reference | None, Sequence[str]] = field(default_factory=dict)
    locator: Skill | None = None

    def traits(self, line: Line) -> list[str]:
        """The traits that matter to a line: its item's, such as `wide`, then its target's, such as `to-flat`."""
        if line.step == "locate":
            return []
        # A spot beside a landmark has nothing of the landmark's shape.
        beside = "to-spot" in line.kinds and line.step != "spot"
        target = [] if beside else [f"to-{trait}" for trait in self.measured.get(line.target, ())]
        traits = dict.fromkeys([*self.measured.get(line.item, ()), *target, *line.kinds])
        return sorted(traits, key=lambda trait: trait.startswith("to-"))

    def skills(self, line: Line) -> list[Skill]:
        """Returns the skills that can serve a line, the likeliest first."""
        skills = skills_for(line.step, self.traits(line), self.library)
        return sorted(skills, key=lambda skill: skill is not self.locator)

    def choose(self, line: Line) -> Choice:
        if not (skills := self.skills(line)):
            kinds = " ".join(kind for kind in line.kinds if kind in KINDS)
            kind = f" that suits `{kinds}`" if kinds else ""
            raise NothingFitsError(f"The library has no skill for the step `{line.step}`{kind}.")
        return Choice(skills[0])

    def first_plan(self) -> Plan:
        return tuple(map(self.choose, self.lines))

    def program(self, plan: Plan) -> str:
        return write_program(self.lines, plan)

    def read(self, source: str) -> Plan:
        return read_plan(source, self.lines, self.library)


def read_situation(instruction: str, library: Library) -> Situation:
    """Returns what the instruction alone tells."""
    return Situation(outline(read_actions(instruction), library), library)


def assess(toolbox: Toolbox, situation: Situation) -> Situation:
    """Measures the objects in a development scene, with the first skill that can locate them."""
    lines = list(takewhile(lambda line: line.step == "locate", situation.lines))
    situation.first_plan()  # So that a step without a skill is named before any look is spent.
    traits = ", ".join(f'{line.output}["traits"]' for line in lines)
    causes = []
    for locator in situation.skills(lines[0])[:_LOCATORS_TO_TRY]:
        probe = write_program(lines, (Choice(locator),) * len(lines)) + f"result = [{traits}]\n"
        for seed in toolbox.job.seeds[:_SEEDS_TO_LOOK_AT]:
            seen = toolbox.look(probe, seed).outcome
            found = [words for words in seen.result if isinstance(words, list)] if isinstance(seen.result, list) else []
            if len(found) == len(lines):
                measured = {
                    line.item: spell_traits(words)[:_MAX_TRAITS] for line, words in zip(lines, found, strict=True)
                }
                return replace(situation, measured=measured, locator=locator)
            causes.append(seen.error or "The locating skill must return a dict whose `traits` is a list.")
    raise NothingFitsError(" ".join(["The builtin agent cannot locate the objects.", *causes[:1]]))
