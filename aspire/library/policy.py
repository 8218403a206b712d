"""What a skill may not hold: anything outside the program API, and anything that is true of one scene only."""

import ast
import math
import re
import symtable
from collections.abc import Iterator

from aspire.api.registry import TOOLS
from aspire.library.skill import Skill, line_at
from aspire.sandbox.guest import predefined

_BENCHMARKS = ("libero", "robosuite")
_SCENE_WORDS = {
    r"\b(?:libero_\w+|robosuite):\w+": "names a task",
    r"\btask_(?:name|id|ref)\b": "asks which task this is",
    r"\b(?i:seeds?)[ =:(]+\d+": "names a seed",
    r"\b[a-z]+(?:_[a-z]+)*_\d_(?:main|region|[a-z]+_region)\b|\b(?i:bddl)\b": "names something inside the simulator",
}
_NEAR_THE_BASE_M, _OUT_OF_REACH_M = 0.25, 2.0


def violations(skill: Skill) -> list[str]:
    """Returns what is wrong with a skill, each with its line."""
    found = list(_scene_words(skill.text))
    if skill.code:
        in_code = (*_unknown_names(skill.code), *_coordinates(skill.code))
        found += [(skill.fence_line + line, problem) for line, problem in in_code]
    return [f"line {line}: {problem}" for line, problem in sorted(set(found))]


def _scene_words(text: str) -> Iterator[tuple[int, str]]:
    for pattern, problem in _SCENE_WORDS.items():
        for found in re.finditer(pattern, text):
            yield line_at(text, found.start()), f"`{found[0]}` {problem}. Say when the skill applies instead."


def _unknown_names(code: str) -> Iterator[tuple[int, str]]:
    module = symtable.symtable(code, "skill", "exec")
    known = {symbol.get_name() for symbol in module.get_symbols() if symbol.is_assigned() or symbol.is_imported()}
    known |= {"__name__", *predefined(), *_BENCHMARKS, *(name for name, tool in TOOLS.items() if not tool.namespaced)}
    scopes, unknown = [module], set()
    while scopes:
        scope = scopes.pop()
        unknown |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()} - known
        scopes += scope.get_children()
    for node in ast.walk(ast.parse(code)) if unknown else ():
        if isinstance(node, ast.Name) and node.id in unknown:
            yield node.lineno, f"`{node.id}` is not defined here, imported, or part of the program API."


def _coordinates(code: str) -> Iterator[tuple[int, str]]:
    """Finds points whose x and y are written out. Directions, and offsets that fit within an object, may be."""
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.List(elts=[x, y, z]) | ast.Tuple(elts=[x, y, z]):
                east, north, up = map(_number, (x, y, z))
                if east is None or north is None or (east.is_integer() and north.is_integer()):
                    continue
                is_direction = math.isclose(math.hypot(east, north, up or 0), 1, abs_tol=0.01)
                if _NEAR_THE_BASE_M < math.hypot(east, north) < _OUT_OF_REACH_M and not is_direction:
                    yield (
                        node.lineno,
                        f"`{ast.unparse(node)}` is a place in one scene. Measure it, or take it as an argument.",
                    )


def _number(node: ast.expr) -> float | None:
    try:
        return float(+ast.literal_eval(node))
    except (ValueError, TypeError, OverflowError):
        return None
