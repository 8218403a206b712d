"""Tells when two skills, or a skill and a program, say the same thing."""

import ast
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeGuard

from aspire.library.skill import Skill

_SAME_CODE, _SAME_PROSE, _SAME_PROGRAM = 0.8, 0.6, 0.8
_SAME_NUMBER = 0.1
_TEXT_OR_VARIABLE = re.compile(r"""(?P<text>"[^"\n]*"|'[^'\n]*')|(?<![.\w])[^\W\d]\w*+(?!\()""")


class _Shape(NamedTuple):
    """Code without its own names: what must be equal, its runs of three syntax nodes, and its numbers in order.

    Attributes:
        essentials: The functions that it calls, its strings, and which places of each vector are written out.
    """

    essentials: frozenset[object]
    runs: frozenset[tuple[str, ...]]
    numbers: list[float]


def find_twin(skill: Skill, others: Iterable[Skill]) -> Skill | None:
    """Returns a skill of another name that is the same but for names, wording and a tenth of any number."""
    return next((other for other in others if other.name != skill.name and _are_twins(skill, other)), None)


def holds_program(skill: Skill, source: str) -> bool:
    """Whether a skill, in its code or its prose, repeats most of a program, with every statement that names a thing."""
    statements = [node for node in _depth_first(ast.parse(source)) if isinstance(node, ast.Assign | ast.Expr)]
    text = _skeleton(skill.text) + _skeleton(ast.unparse(ast.parse(skill.code or "")))
    missing = [node for node in statements if _skeleton(ast.unparse(node)) not in text]
    names_a_thing = any(_is_text(part) for node in missing for part in ast.walk(node))
    return bool(statements) and not names_a_thing and len(missing) <= (1 - _SAME_PROGRAM) * len(statements)


def _skeleton(text: str) -> str:
    """Leaves out layout, quotes and the names of variables."""
    return re.sub(r"""[\s"']""", "", _TEXT_OR_VARIABLE.sub(lambda found: found["text"] or "", text))


def _is_text(node: ast.AST) -> TypeGuard[ast.Constant]:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _are_twins(skill: Skill, other: Skill) -> bool:
    if skill.metadata.get("suits") not in (None, other.metadata.get("suits")):
        return False  # The same settings for another kind of object are another rule.
    if not skill.code:
        return _overlap(_phrases(skill.text), _phrases(other.text)) >= _SAME_PROSE
    ours, theirs = _shape(skill.code), _shape(other.code or "")
    return (
        ours.essentials == theirs.essentials
        and len(ours.numbers) == len(theirs.numbers)
        and all(math.isclose(a, b, rel_tol=_SAME_NUMBER) for a, b in zip(ours.numbers, theirs.numbers, strict=True))
        and _overlap(ours.runs, theirs.runs) >= _SAME_CODE
    )


def _overlap(some: frozenset[tuple[str, ...]], others: frozenset[tuple[str, ...]]) -> float:
    return len(some & others) / max(len(some | others), 1)


def _runs(items: Sequence[str]) -> frozenset[tuple[str, ...]]:
    return frozenset(zip(items, items[1:], items[2:], strict=False))


@lru_cache(4096)
def _phrases(text: str) -> frozenset[tuple[str, ...]]:
    return _runs(re.findall(r"\w+", text.lower().split("---", 2)[-1].partition("```")[0]))


@lru_cache(4096)
def _shape(code: str) -> _Shape:
    nodes = list(_depth_first(ast.parse(code)))
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    called = (node.func for node in nodes if isinstance(node, ast.Call))
    calls = {function.id for function in called if isinstance(function, ast.Name)}
    vectors = (node.elts for node in nodes if isinstance(node, ast.List))
    patterns = [tuple(isinstance(part, ast.Constant) for part in vector) for vector in vectors]
    negated = {node.operand for node in nodes if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub)}
    numbers = [
        -node.value if node in negated else node.value
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float)
    ]
    return _Shape(
        frozenset([*calls - own, *(repr(node.value) for node in nodes if _is_text(node)), *patterns]),
        _runs([getattr(node, "attr", type(node).__name__) for node in nodes]),
        numbers,
    )


def _depth_first(tree: ast.AST) -> Iterator[ast.AST]:
    """Leaves out what only speaks to a reader: docstrings, printing and the messages of errors."""
    pending = [tree]
    while pending:
        match node := pending.pop():
            case ast.Expr(value=ast.Constant() | ast.Call(func=ast.Name(id="print"))) | ast.Raise():
                pass
            case _:
                yield node
                pending += ast.iter_child_nodes(node)
