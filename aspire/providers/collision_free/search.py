"""RRT-Connect with shortcuts, compiled. It is seeded and bounded by iterations, so no clock changes a plan."""

from typing import NamedTuple

import numpy as np
from numba import njit

from aspire.contracts.values import Floats
from aspire.providers.collision_free.clearance import Body, Cloud, Ends, is_clear, place

_ITERATIONS, _SHORTCUTS = 2500, 60
_BRANCH_RAD = 0.35
_CHECKED_EVERY_M = 0.02
# Samples begin near the straight path, where the short detours are, and spread as the search goes on.
_SPREAD_RAD, _SPREAD_PER_ITERATION_RAD = 0.25, 0.004
_WORTHWHILE_RAD = 0.01


class Problem(NamedTuple):
    """A robot among obstacles.

    Attributes:
        lower: The bounds of a configuration. They are equal for a joint that stays still.
        levers: The most that anything on the robot moves for a radian of each joint.
    """

    body: Body
    cloud: Cloud
    ends: Ends
    lower: Floats
    upper: Floats
    levers: Floats


@njit(cache=True)
def _distance(start: Floats, end: Floats) -> float:
    squared = 0.0
    for joint in range(len(start)):
        squared += (end[joint] - start[joint]) ** 2
    return float(np.sqrt(squared))


@njit(cache=True)
def _passable(problem: Problem, start: Floats, end: Floats) -> bool:
    """Checks a straight edge without its start, coarsely first, so that a blocked one is given up early."""
    checks = int(_distance(start * problem.levers, end * problem.levers) / _CHECKED_EVERY_M) + 1
    placed, configuration = np.empty_like(problem.body.spheres), np.empty_like(start)
    for first in (0, 4, 2, 6, 1, 5, 3, 7):
        for check in range(checks - first, 0, -8):
            for joint in range(len(start)):
                configuration[joint] = start[joint] + (end[joint] - start[joint]) * check / checks
            place(problem.body, configuration, placed)
            if not is_clear(problem.body, problem.cloud, problem.ends, placed):
                return False
    return True


@njit(cache=True)
def _grow(problem: Problem, nodes: list[Floats], parents: list[int], target: Floats, branches: int) -> bool:
    """Adds up to so many branches from a tree's nearest node toward a target, and says whether they reached it."""
    node = int(np.argmin(np.array([_distance(other, target) for other in nodes])))
    for _ in range(branches):
        remaining = _distance(nodes[node], target)
        tip = nodes[node] + (target - nodes[node]) * (_BRANCH_RAD / max(remaining, _BRANCH_RAD))
        if not _passable(problem, nodes[node], tip):
            break
        nodes.append(tip)
        parents.append(node)
        node = len(nodes) - 1
        if remaining <= _BRANCH_RAD:
            return True
    return False


@njit(cache=True)
def _to_root(nodes: list[Floats], parents: list[int]) -> list[Floats]:
    node, path = len(nodes) - 1, []
    while node >= 0:
        path.append(nodes[node])
        node = parents[node]
    return path


@njit(cache=True)
def _shorten(problem: Problem, path: list[Floats], random: np.random.Generator) -> list[Floats]:
    for _ in range(_SHORTCUTS):
        one, other = random.random() * (len(path) - 1), random.random() * (len(path) - 1)
        leave, join = min(one, other), max(one, other)
        before, after = int(leave), int(join)
        start = path[before] + (path[before + 1] - path[before]) * (leave - before)
        end = path[after] + (path[after + 1] - path[after]) * (join - after)
        detour = [start] + path[before + 1 : after + 1] + [end]  # noqa: RUF005  (Numba cannot unpack into a list.)
        length = 0.0
        for corner in range(len(detour) - 1):
            length += _distance(detour[corner], detour[corner + 1])
        if length - _distance(start, end) > _WORTHWHILE_RAD and _passable(problem, start, end):
            path = path[: before + 1] + [start, end] + path[after + 1 :]  # noqa: RUF005
    return path


@njit(cache=True)
def find_path(problem: Problem, start: Floats, goal: Floats, random: np.random.Generator) -> list[Floats]:
    """Returns the corners of a clear path, or only the start if it finds none."""
    if _passable(problem, start, goal):
        return [start, goal]
    nodes, parents = ([start], [goal]), ([-1], [-1])
    for iteration in range(_ITERATIONS):
        this, other = iteration % 2, 1 - iteration % 2
        sample, spread = start + (goal - start) * random.random(), _SPREAD_RAD + _SPREAD_PER_ITERATION_RAD * iteration
        # Every other sample is next to the tree, which leads it out of a tight corner.
        if iteration % 4 >= 2:
            sample, spread = nodes[this][int(random.random() * len(nodes[this]))].copy(), 0.2 * random.random()
        for joint in range(len(sample)):
            moved = sample[joint] + random.standard_normal() * spread
            sample[joint] = min(max(moved, problem.lower[joint]), problem.upper[joint])
        size = len(nodes[this])
        _grow(problem, nodes[this], parents[this], sample, 2)
        if len(nodes[this]) > size and _grow(problem, nodes[other], parents[other], nodes[this][-1], _ITERATIONS):
            path = _to_root(nodes[0], parents[0])[::-1] + _to_root(nodes[1], parents[1])[1:]
            return _shorten(problem, path, random)
    return [start]
