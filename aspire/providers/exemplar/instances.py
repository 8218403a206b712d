"""Groups the patches of one kind of thing into separate things."""

from itertools import product

import numpy as np
from numba import njit
from scipy.spatial.distance import cdist

from aspire.contracts.values import Floats
from aspire.providers.exemplar.patches import Indices
from aspire.providers.exemplar.regions import members_of
from aspire.scene.transforms import rotate

_DIRECTIONS = np.array([step for step in product((-1.0, 0, 1), repeat=3) if step > (0, 0, 0)])
_DIRECTIONS /= np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True)
_LARGEST_PIECES, _POINTS_OF_A_PIECE = 5, 60


def diameter(points: Floats) -> float:
    """Returns the greatest distance between some points, to within a tenth."""
    return float(np.ptp(rotate(points, _DIRECTIONS), axis=0).max())


def group(positions: Floats, links: Indices, members: Indices, size_m: float) -> list[Indices]:
    """Joins linked members in the links' order, then the nearest pieces, but never into something larger than `size_m`.

    So two bowls that touch stay two, and a bowl that the arm cuts in half stays one.
    """
    points, place = positions[members], np.full(len(positions), -1)
    place[members] = np.arange(len(members))
    inner = place[links]
    reach = rotate(points, _DIRECTIONS)
    lowest, highest, leader = reach.copy(), reach, np.arange(len(points))
    _join(inner[(inner[:, 0] >= 0) & (inner[:, 1] >= 0)], leader, lowest, highest, size_m)
    bridges, gaps = [], []
    for piece in sorted(members_of(leader), key=len, reverse=True)[:_LARGEST_PIECES]:
        others = np.flatnonzero(leader != leader[piece[0]])
        gaps.append(cdist(points[piece[:: 1 + len(piece) // _POINTS_OF_A_PIECE]], points[others]).min(axis=0))
        bridges.append(np.column_stack([np.full_like(others, piece[0]), others]))
    if bridges:
        _join(np.vstack(bridges)[np.argsort(np.concatenate(gaps), kind="stable")], leader, lowest, highest, size_m)
    return [members[piece] for piece in members_of(leader)]


@njit(cache=True)
def _leader(leader: Indices, point: int) -> int:
    while leader[point] != point:
        leader[point] = leader[leader[point]]
        point = leader[point]
    return point


@njit(cache=True)
def _join(links: Indices, leader: Indices, lowest: Floats, highest: Floats, size_m: float) -> None:
    for link in range(len(links)):
        one, other = _leader(leader, links[link, 0]), _leader(leader, links[link, 1])
        fits = one != other
        for axis in range(lowest.shape[1] if fits else 0):
            fits &= max(highest[one, axis], highest[other, axis]) - min(lowest[one, axis], lowest[other, axis]) < size_m
        if fits:
            leader[other] = one
            for axis in range(lowest.shape[1]):
                lowest[one, axis] = min(lowest[one, axis], lowest[other, axis])
                highest[one, axis] = max(highest[one, axis], highest[other, axis])
    for point in range(len(leader)):
        leader[point] = _leader(leader, point)
