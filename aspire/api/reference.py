"""The reference of the tools and types, generated from their signatures and docstrings."""

import ast
import dataclasses
import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from enum import Enum
from functools import cache
from typing import Any

from aspire.api.registry import TOOLS, Tool
from aspire.contracts.results import PROGRAM_TYPES, Result
from aspire.contracts.values import Value

_SECTIONS = ("sensing", "perception", "grasping", "ik", "planning", "motion", "lines", "execution", "grippers")
_INTRODUCTION = """\
# API reference

Generated from the code by `aspire api`. Units are metres and radians, and quaternions are wxyz. A sequence is accepted
wherever an array is, and a dict of `position`, `frame` and `quaternion_wxyz` or `rpy_deg` (fixed-axis XYZ) wherever a
`Pose` is.

A tool that returns a set or a result fails through it: check `ok`, and read `error.code` and `error.message`. The other
tools raise `ValueError`. So does a type, given a wrong shape, and anything, given NaN or infinity. `BENCHMARK` stands
for `libero` or `robosuite`. `tune(value, low, high)` returns `value`, and marks a constant that the search may move."""


@cache
def api_reference() -> str:
    """Returns the reference as Markdown, for the manual and for agents."""
    return "\n\n".join([_INTRODUCTION, *_tools(), *_types()]) + "\n"


def _tools() -> Iterator[str]:
    modules = sorted({tool.validated.__module__ for tool in TOOLS.values()}, key=_place)
    for module in modules:
        yield f"## {inspect.getdoc(sys.modules[module])}".removesuffix(".")
        for tool in TOOLS.values():
            if tool.validated.__module__ == module:
                yield f"### `{'BENCHMARK.' * tool.namespaced}{tool.name}`"
                yield f"```python\n{_signature(tool)}\n```\n\n{inspect.getdoc(tool.validated)}"


def _signature(tool: Tool) -> str:
    parameters = [parameter.replace(annotation=parameter.empty) for parameter in tool.signature.parameters.values()]
    (definition,) = ast.parse(inspect.getsource(tool.validated)).body
    assert isinstance(definition, ast.FunctionDef)
    returned = re.sub(r"\bFloats\b", "array", ast.unparse(definition.returns or ast.Constant(None)))
    return f"{tool.name}{inspect.Signature(parameters)} -> {returned}"


def _types() -> Iterator[str]:
    yield "## Types"
    yield textwrap.fill(
        "Values are frozen, and their arrays read-only. Fields are in positional order, and properties begin with a "
        "dot. Every set and result also has `ok`, `error` and `diagnostics`. Programs can name every type.",
        120,
    )
    kinds = sorted((kind for kind in Value.types.values() if kind is not Result), key=lambda kind: kind.__name__)
    rows = (f"| `{kind.__name__}` | {_members(kind)} | {' '.join(str(kind.__doc__).split())} |" for kind in kinds)
    yield "\n".join(["| Type | Fields | Meaning |", "|---|---|---|", *rows])
    for kind in PROGRAM_TYPES:
        if issubclass(kind, Enum):
            yield textwrap.fill(f"`{kind.__name__}` is a `(str, Enum)`: {', '.join(m.value for m in kind)}.", 120)


def _members(kind: Any) -> str:
    members = []
    for field in dataclasses.fields(kind):
        has_default = kind in PROGRAM_TYPES and field.default is not dataclasses.MISSING
        default = (
            f"={field.default!r}"
            if has_default
            else "=..." * (kind in PROGRAM_TYPES and callable(field.default_factory))
        )
        members += [] if field.kw_only else [field.name + default]
    for name, member in vars(kind).items():
        if not name.startswith("_") and (isinstance(member, property) or inspect.isfunction(member)):
            members.append(f".{name}{'()' * inspect.isfunction(member)}")
    return ", ".join(f"`{member}`" for member in members)


def _place(module: str) -> int:
    return _SECTIONS.index(module.rpartition(".")[2])
