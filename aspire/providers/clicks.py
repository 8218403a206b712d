"""Chooses among masks by the pixels that somebody points at."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.providers import Match


def under_pixels(masks: Iterable[NDArray[np.bool_]], pixels: Sequence[tuple[int, int]]) -> list[Match]:
    """Scores each mask by the share of the (column, row) pixels on it. A part comes before its object."""
    columns, rows = np.array(pixels).T
    hit = [Match(float(mask[rows, columns].mean()), mask) for mask in masks if mask[rows, columns].any()]
    return sorted(hit, key=lambda one: (-one.score, np.count_nonzero(one.mask), one.mask.argmax()))
