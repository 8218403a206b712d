"""How far a robot's spheres are from a cloud of points and from each other, compiled.

Numba's cache of `search` does not notice a change here, so touch that file too.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from aspire.contracts.values import Floats

Indices = NDArray[np.int64]

MARGIN_M = 0.012
# A path may begin and end nearer than the margin. It must then gain this much clearance for each metre that it moves.
_FUNNEL = 0.25
_CELL_M = 0.03


class Cloud(NamedTuple):
    """Points sorted into cubic cells. Those of a cell run from its entry in `starts` to the next cell's."""

    points: Floats
    corner: Floats
    shape: Indices
    starts: Indices


class Body(NamedTuple):
    """All arms, as one list of links with clusters of spheres on them."""

    offsets: Floats  # (links, 4, 4), from the link before.
    axes: Floats
    joints: Indices  # Each link's place in a configuration; -1 for an arm's base.
    links: Indices  # The link of each cluster.
    starts: Indices  # Where each cluster begins in `spheres`.
    spheres: Floats  # (n, 4), in their link's frame. Each cluster begins with a sphere around all its others.
    moving: Indices  # The clusters that can run into the cloud.
    pairs: Indices  # (n, 2) clusters that can run into each other.


class Ends(NamedTuple):
    """The spheres at the start and at the goal, with the clearances that they have there."""

    spheres: Floats  # (2, n, 4)
    clearances: Floats  # (2, n)
    pair_clearances: Floats  # The smaller of the two, for each pair.


@njit(cache=True)
def sort_into_cells(obstacles: Floats, lower: Floats, upper: Floats, most_hidden_m: float) -> Cloud:
    """Prepares those obstacles for queries that are not too hidden: rows of x, y, z and how hidden, within bounds."""
    shape = ((upper - lower) / _CELL_M).astype(np.int64) + 1
    cells, starts = np.full(len(obstacles), -1), np.zeros(shape.prod() + 2, np.int64)
    for n in range(len(obstacles)):
        if obstacles[n, 3] <= most_hidden_m:
            cells[n] = 0
            for axis in range(3):
                cells[n] = cells[n] * shape[axis] + int((obstacles[n, axis] - lower[axis]) / _CELL_M)
            starts[cells[n] + 2] += 1
    starts = starts.cumsum()
    points = np.empty((starts[-1], 3))
    for n, cell in enumerate(cells):
        if cell >= 0:
            for axis in range(3):
                points[starts[cell + 1], axis] = obstacles[n, axis]
            starts[cell + 1] += 1
    return Cloud(points, lower, shape, starts)


@njit(cache=True)
def place(body: Body, configuration: Floats, placed: Floats) -> None:
    """Writes the spheres, in the base frame, into `placed`."""
    frames, moved = np.zeros((len(body.joints), 3, 4)), np.empty((3, 4))
    for link, joint in enumerate(body.joints):
        if joint < 0:
            frames[link, 0, 0] = frames[link, 1, 1] = frames[link, 2, 2] = 1
            continue
        for i in range(3):
            for j in range(4):
                moved[i, j] = frames[link - 1, i, 3] if j == 3 else 0.0
                for k in range(3):
                    moved[i, j] += frames[link - 1, i, k] * body.offsets[link, k, j]
        # Rodrigues' formula, on each row.
        x, y, z = body.axes[link, 0], body.axes[link, 1], body.axes[link, 2]
        sine, cosine = np.sin(configuration[joint]), np.cos(configuration[joint])
        for i in range(3):
            a, b, c = moved[i, 0], moved[i, 1], moved[i, 2]
            along = (a * x + b * y + c * z) * (1 - cosine)
            frames[link, i, 0] = a * cosine + (b * z - c * y) * sine + x * along
            frames[link, i, 1] = b * cosine + (c * x - a * z) * sine + y * along
            frames[link, i, 2] = c * cosine + (a * y - b * x) * sine + z * along
            frames[link, i, 3] = moved[i, 3]
    for cluster, link in enumerate(body.links):
        for sphere in range(body.starts[cluster], body.starts[cluster + 1]):
            x, y, z = body.spheres[sphere, 0], body.spheres[sphere, 1], body.spheres[sphere, 2]
            for i in range(3):
                turned = frames[link, i, 0] * x + frames[link, i, 1] * y + frames[link, i, 2] * z
                placed[sphere, i] = turned + frames[link, i, 3]
            placed[sphere, 3] = body.spheres[sphere, 3]


@njit(cache=True, inline="always")
def _cells(cloud: Cloud, axis: int, centre: float, reach: float) -> tuple[int, int]:
    first, last = (centre - reach - cloud.corner[axis]) / _CELL_M, (centre + reach - cloud.corner[axis]) / _CELL_M
    return min(int(max(first, 0)), cloud.shape[axis]), min(int(max(last + 1, 0)), cloud.shape[axis])


@njit(cache=True, inline="always")
def _clearance(cloud: Cloud, placed: Floats, sphere: int, enough: float, any_will_do: bool) -> float:
    """Returns a sphere's distance to the nearest point, or to any that is nearer than `enough`, or else `enough`."""
    x, y, z, radius = placed[sphere, 0], placed[sphere, 1], placed[sphere, 2], placed[sphere, 3]
    reach = max(radius + enough, 0.0)
    (i0, i1), (j0, j1), (k0, k1) = _cells(cloud, 0, x, reach), _cells(cloud, 1, y, reach), _cells(cloud, 2, z, reach)
    nearest = reach**2
    for i in range(i0, i1):
        for j in range(j0, j1):
            column = (i * cloud.shape[1] + j) * cloud.shape[2]
            for n in range(cloud.starts[column + k0], cloud.starts[column + k1]):
                squared = (cloud.points[n, 0] - x) ** 2 + (cloud.points[n, 1] - y) ** 2 + (cloud.points[n, 2] - z) ** 2
                if squared < nearest:
                    nearest = squared
                    if any_will_do:
                        return float(np.sqrt(nearest) - radius)
    return float(np.sqrt(nearest) - radius) if nearest < reach**2 else enough


@njit(cache=True, inline="always")
def _apart(these: Floats, this: int, those: Floats, that: int) -> float:
    x, y, z = these[this, 0] - those[that, 0], these[this, 1] - those[that, 1], these[this, 2] - those[that, 2]
    return float(np.sqrt(x * x + y * y + z * z))


@njit(cache=True, inline="always")
def _pair_clearance(body: Body, placed: Floats, pair: int) -> float:
    first, second = body.pairs[pair, 0], body.pairs[pair, 1]
    nearest, around = MARGIN_M, body.starts[second]
    for this in range(body.starts[first], body.starts[first + 1]):
        is_bound = this == body.starts[first]
        if _apart(placed, this, placed, around) - placed[this, 3] - placed[around, 3] >= nearest:
            if is_bound:
                break
        elif not is_bound:
            for that in range(around + 1, body.starts[second + 1]):
                nearest = min(nearest, _apart(placed, this, placed, that) - placed[this, 3] - placed[that, 3])
    return nearest


@njit(cache=True)
def clearances(body: Body, cloud: Cloud, placed: Floats) -> tuple[Floats, Floats]:
    """Returns the clearance of each sphere from the cloud, and of each pair of clusters, up to the margin."""
    spheres, pairs = np.full(len(placed), MARGIN_M), np.empty(len(body.pairs))
    for cluster in body.moving:
        for sphere in range(body.starts[cluster] + 1, body.starts[cluster + 1]):
            spheres[sphere] = _clearance(cloud, placed, sphere, MARGIN_M, False)
    for pair in range(len(pairs)):
        pairs[pair] = _pair_clearance(body, placed, pair)
    return spheres, pairs


@njit(cache=True)
def is_clear(body: Body, cloud: Cloud, ends: Ends, placed: Floats) -> bool:
    """Whether placed spheres keep the margin, or near an end as much of it as they can."""
    start, goal = ends.spheres[0], ends.spheres[1]
    for cluster in body.moving[::-1]:  # The hand first, which is the likeliest to touch.
        if _clearance(cloud, placed, body.starts[cluster], MARGIN_M, True) >= MARGIN_M:
            continue
        for sphere in range(body.starts[cluster] + 1, body.starts[cluster + 1]):
            leaving = ends.clearances[0, sphere] + _FUNNEL * _apart(placed, sphere, start, sphere)
            arriving = ends.clearances[1, sphere] + _FUNNEL * _apart(placed, sphere, goal, sphere)
            needed = min(MARGIN_M, leaving, arriving) - 0.001
            if _clearance(cloud, placed, sphere, needed, True) < needed:
                return False
    for pair in range(len(body.pairs)):
        if _pair_clearance(body, placed, pair) < ends.pair_clearances[pair] - 0.001:
            return False
    return True
