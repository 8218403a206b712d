"""Moves the constants that `tune` marks, in a program and in the skills that it calls. No model is asked."""

import ast
import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from aspire.agents.jobs import Version
from aspire.agents.toolbox import Submission, fingerprint
from aspire.library.library import Library
from aspire.library.skill import Tunable, read_tune

_MAX_DRAWS = 200
_SPREAD = 0.3  # Of a constant's range.
_GRID_STEPS = 20  # Finer moves would only spend episodes on near-copies.


class Knob(NamedTuple):
    """A `tune` call, or a call of a skill that leaves the tunable `parameter` at its default."""

    call: ast.Call
    tunable: Tunable
    name: str
    parameter: str | None = None


def find_knobs(source: str, library: Library) -> list[Knob]:
    """Returns all that can be moved in a program."""
    nodes = list(ast.walk(ast.parse(source)))
    imports = (node for node in nodes if isinstance(node, ast.ImportFrom) and node.module == "skills")
    skills = {alias.asname or alias.name: library[alias.name] for node in imports for alias in node.names}
    names = {node.value: str(node.arg) for node in nodes if isinstance(node, ast.keyword)}
    names |= {node.value: ast.unparse(node.targets[0]) for node in nodes if isinstance(node, ast.Assign)}
    knobs = []
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if marked := read_tune(call):
            knobs.append(Knob(call, marked, names.get(call, "a constant")))
        elif isinstance(call.func, ast.Name) and (skill := skills.get(call.func.id)) and not _unpacks(call):
            given = {*skill.parameters[: len(call.args)], *(keyword.arg for keyword in call.keywords)}
            knobs += [Knob(call, marked, name, name) for name, marked in skill.tunables.items() if name not in given]
    return [knob for knob in knobs if knob.tunable.low < knob.tunable.high]


def turned(source: str, knob: Knob, value: float) -> str:
    """Returns the program with one constant changed, and the rest of its text as it was."""
    call = knob.call
    text = f"tune({value}, {knob.tunable.low}, {knob.tunable.high})"
    if knob.parameter:
        keyword = ast.keyword(knob.parameter, ast.parse(text, mode="eval").body)
        text = ast.unparse(ast.Call(call.func, call.args, [*call.keywords, keyword]))
    lines = source.encode().splitlines(keepends=True)  # The parser counts columns in bytes.
    start = sum(map(len, lines[: call.lineno - 1])) + call.col_offset
    end = sum(map(len, lines[: (call.end_lineno or 0) - 1])) + (call.end_col_offset or 0)
    return (source.encode()[:start] + text.encode() + source.encode()[end:]).decode()


def tuned_candidates(
    parents: Sequence[Version], library: Library, tried: Iterable[str], rng: random.Random
) -> Iterator[Submission]:
    """Yields new programs, each a parent with one or two constants moved. Better parents are drawn more often."""
    seen = set(map(fingerprint, tried))
    for _ in range(_MAX_DRAWS):
        (parent,) = rng.choices(parents, weights=[2.0**-rank for rank in range(len(parents))])
        source, moves = parent.source, []
        for _ in range(rng.randint(1, 2)):
            if knobs := find_knobs(source, library):
                (knob,) = rng.choices(knobs, weights=[_suspicion(knob, parent) for knob in knobs])
                if (value := _moved(knob.tunable, rng)) != knob.tunable.default:
                    source = turned(source, knob, value)
                    moves.append(f"{knob.name}={value} in line {knob.call.lineno}")
        if fingerprint(source) not in seen:
            seen.add(fingerprint(source))
            yield Submission(source, f"tuned {', '.join(moves)}")


def _unpacks(call: ast.Call) -> bool:
    return any(isinstance(arg, ast.Starred) for arg in call.args) or any(not keyword.arg for keyword in call.keywords)


def _suspicion(knob: Knob, parent: Version) -> float:
    """Favours what the program itself marks, then the line that fails. A later line cannot be the cause."""
    if not knob.parameter:
        return 3
    lines = [outcome.diagnosis.line for outcome in parent.failed if outcome.diagnosis]
    weights = [
        1 if line is None or knob.call.lineno < line else 3 if knob.call.lineno == line else 0.1 for line in lines
    ]
    return sum(weights) / len(weights) if weights else 1


def _moved(tunable: Tunable, rng: random.Random) -> float:
    value, low, high = tunable
    grid = (high - low) / _GRID_STEPS
    return tunable.nearest(low + round((rng.gauss(value, _SPREAD * (high - low)) - low) / grid) * grid)
