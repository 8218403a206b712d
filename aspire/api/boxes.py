"""Boxes in images, and how a provider that only knows points answers one."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.providers import Box, Match

_GRID = 16
_LEAST_OVERLAP = 0.25


def box_around(mask: NDArray[np.bool_]) -> Box:
    """Returns the tightest box."""
    columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    return int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1


def grid_in(box: Box) -> list[tuple[int, int]]:
    """Returns (column, row) pixels that are spread evenly over a box."""
    shares = (np.arange(_GRID) + 0.5) / _GRID
    columns, rows = (
        sorted({int(low + share * (high - low)) for share in shares}) for low, high in (box[::2], box[1::2])
    )
    return [(column, row) for row in rows for column in columns]


def that_fill(box: Box, matches: Iterable[Match]) -> list[Match]:
    """Scores masks by the intersection over union of their own box with a given one, and drops the poor fits."""
    scored = (Match(_overlap(box, box_around(mask)), mask) for _, mask in matches)
    return sorted((match for match in scored if match.score >= _LEAST_OVERLAP), key=lambda match: -match.score)


def _overlap(one: Box, other: Box) -> float:
    common = _area(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))
    return common / (_area(*one) + _area(*other) - common)


def _area(left: int, top: int, right: int, bottom: int) -> int:
    return max(right - left, 0) * max(bottom - top, 0)
