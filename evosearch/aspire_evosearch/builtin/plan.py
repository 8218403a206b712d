"""A choice of skill and arguments for each line of an outline, and that choice as a program."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import starmap

from aspire.library.library import Library
from aspire.library.skill import Skill, read_tune
from aspire_evosearch.builtin.errors import NothingFitsError
from aspire_evosearch.builtin.outline import Line
from aspire_evosearch.builtin.steps import is_number, own_parameters, serves

_FOREIGN = "The builtin agent can work only on programs of its own form, and another agent wrote this one."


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

    def statement(self, line: Line) -> str:
        call = f"{self.skill.function}({', '.join([*line.inputs, *starmap(self.keyword, self.arguments.items())])})"
        return f"{line.output} = {call}" if line.output else call

    def __str__(self) -> str:
        return " ".join([self.skill.name, *(f"{name}={value}" for name, value in self.arguments.items())])


Plan = tuple[Choice, ...]


def with_choice(plan: Plan, index: int, choice: Choice) -> Plan:
    """Returns a plan with another choice for one line."""
    return (*plan[:index], choice, *plan[index + 1 :])


def write_program(lines: Sequence[Line], plan: Plan) -> str:
    """Returns the program of a plan."""
    imported = ", ".join(sorted({choice.skill.function for choice in plan}))
    statements = (choice.statement(line) for line, choice in zip(lines, plan, strict=True))
    return "\n".join([f"from skills import {imported}", "", *statements, ""])


def read_plan(source: str, lines: Sequence[Line], library: Library) -> Plan:
    """Returns the plan of a program that `write_program` wrote, whose keywords anyone may have changed since."""
    statements = _statements(source)
    if len(statements) != len(lines):
        raise NothingFitsError(_FOREIGN)
    return tuple(_read_choice(statement, line, library) for statement, line in zip(statements, lines, strict=True))


def index_at(source: str, number: int | None) -> int | None:
    """Returns which call of a program is on a line of its text."""
    spans = ((statement.lineno, statement.end_lineno or statement.lineno) for statement in _statements(source))
    return next((index for index, (first, last) in enumerate(spans) if first <= (number or 0) <= last), None)


def describe_change(before: Plan, after: Plan) -> str:
    """Says in a few words how one plan differs from another."""
    return ", ".join(str(new) for old, new in zip(before, after, strict=True) if new != old)


def _statements(source: str) -> list[ast.stmt]:
    try:
        return [node for node in ast.parse(source).body if not isinstance(node, ast.ImportFrom)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise NothingFitsError(_FOREIGN) from None


def _read_choice(statement: ast.stmt, line: Line, library: Library) -> Choice:
    match statement:
        case (
            ast.Assign(value=ast.Call(func=ast.Name(id=name)) as call)
            | ast.Expr(value=ast.Call(func=ast.Name(id=name)) as call)
        ) if name in library and serves(library[name], line.step, library):
            choice, keywords, call.keywords = Choice(library[name]), call.keywords, []
            as_outlined = ast.dump(statement) == ast.dump(ast.parse(choice.statement(line)).body[0])
            if as_outlined and {keyword.arg for keyword in keywords} <= set(own_parameters(choice.skill)):
                return choice.changed({str(keyword.arg): _read_number(keyword.value) for keyword in keywords})
    raise NothingFitsError(_FOREIGN)


def _read_number(node: ast.expr) -> float:
    try:
        number: float = marked.default if (marked := read_tune(node)) else ast.literal_eval(node)
    except (ValueError, TypeError):
        raise NothingFitsError(_FOREIGN) from None
    if not is_number(number):
        raise NothingFitsError(_FOREIGN)
    return number
