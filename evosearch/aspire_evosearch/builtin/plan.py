"""A pick-and-place as a choice of skill and arguments for each step, and that choice as a program."""

import ast
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import starmap

from aspire.library.library import Library
from aspire.library.skill import Skill, read_tune
from aspire_evosearch.builtin.instruction import Reference, Transfer

# A skill says in its metadata which step it serves. Each step is called with these arguments, then the skill's own.
STEP_INPUTS = {
    "locate": "phrase, relation, landmarks",
    "grasp": "item",
    "carry": "held, target",
    "place": "held, target",
}


@dataclass(frozen=True)
class Choice:
    """A skill, and the arguments that differ from its defaults."""

    skill: Skill
    arguments: Mapping[str, float] = field(default_factory=dict)

    @property
    def settings(self) -> dict[str, float]:
        """Every tunable parameter's value."""
        return {name: tunable.default for name, tunable in self.skill.tunables.items()} | dict(self.arguments)

    def changed(self, changes: Mapping[str, float]) -> "Choice":
        tunables = self.skill.tunables
        merged = sorted({**self.arguments, **changes}.items())
        return Choice(self.skill, {k: v for k, v in merged if k not in tunables or v != tunables[k].default})

    def keyword(self, name: str, value: float) -> str:
        """Writes one argument, marked as tunable if its parameter is."""
        tunable = self.skill.tunables.get(name)
        return f"{name}=tune({value}, {tunable.low}, {tunable.high})" if tunable else f"{name}={value}"

    def call(self, inputs: str) -> str:
        return f"{self.skill.function}({', '.join([inputs, *starmap(self.keyword, self.arguments.items())])})"

    def __str__(self) -> str:
        return " ".join([self.skill.name, *(f"{name}={value}" for name, value in self.arguments.items())])


Plan = Mapping[str, Choice]


def _naming(reference: Reference) -> str:
    parts = [reference.phrase, reference.relation, reference.landmarks] if reference.landmarks else [reference.phrase]
    return ", ".join(map(json.dumps, parts))


def _locating(transfer: Transfer, plan: Plan) -> list[str]:
    return [
        f"from skills import {', '.join(sorted({choice.skill.function for choice in plan.values()}))}",
        "",
        f"item = {plan['locate'].call(_naming(transfer.item))}",
        f"target = {Choice(plan['locate'].skill).call(_naming(transfer.target))}",
    ]


def write_probe(transfer: Transfer, locate: Choice) -> str:
    """Returns a program that only measures the two objects."""
    return "\n".join([*_locating(transfer, {"locate": locate}), 'result = [item["traits"], target["traits"]]', ""])


def write_program(transfer: Transfer, plan: Plan) -> str:
    """Returns the program of a plan."""
    grasp, carry, place = (plan[step].call(STEP_INPUTS[step]) for step in ("grasp", "carry", "place"))
    return "\n".join([*_locating(transfer, plan), f"held = {grasp}", carry, place, ""])


def read_plan(source: str, library: Library) -> Plan:
    """Returns the plan of a program that `write_program` wrote."""
    plan: dict[str, Choice] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in library:
            skill = library[node.func.id]
            arguments = {
                str(keyword.arg): marked.default
                if (marked := read_tune(keyword.value))
                else ast.literal_eval(keyword.value)
                for keyword in node.keywords
            }
            plan.setdefault(skill.metadata["step"], Choice(skill, arguments))
    return plan


def describe_change(before: Plan, after: Plan) -> str:
    """Says in a few words how one plan differs from another."""
    return ", ".join(str(choice) for step, choice in after.items() if choice != before[step])
