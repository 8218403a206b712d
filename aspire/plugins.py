"""Finds benchmarks, providers, agents and robots through entry points, so that a lab can add its own."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from aspire.contracts.errors import UnknownNameError

Group = Literal["benchmarks", "segmenters", "ik_solvers", "graspers", "planners", "agents", "robots"]


@cache
def installed(group: Group) -> dict[str, EntryPoint]:
    """Returns a group's entry points by name."""
    return {point.name: point for point in sorted(entry_points(group=f"aspire.{group}"), key=lambda p: p.name)}


def find(group: Group, name: str) -> EntryPoint:
    """Returns one entry point, without importing it."""
    if name not in installed(group):
        raise UnknownNameError.among(group.removesuffix("s").replace("_", " "), name, installed(group))
    return installed(group)[name]


def load(group: Group, name: str) -> Any:
    """Imports and returns one plugin."""
    return find(group, name).load()
