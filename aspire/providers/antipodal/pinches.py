"""Finds where a hand of one orientation can come straight in and pinch an object, compiled.

The points are flattened into a map of the first surface that the hand would meet. All that lies behind that surface
counts as solid, so a pinch that fits the map also has a clear way in.
"""

import numpy as np
from numba import njit

from aspire.contracts.values import Floats
from aspire.providers.antipodal.hand import Hand

_ROW_M, _COLUMN_M = 0.004, 0.002
_SEED_COLUMNS = 4
# How far the fingertips go past the object's nearest surface, beyond a graze.
_DEPTHS_M = (0.03, 0.023, 0.017, 0.012, 0.008, 0.005)
_CLEARANCE_M, _TIP_CLEARANCE_M = 0.003, 0.002
# The fingertips may brush the object itself, as they must the floor of a plate.
_GRAZE_M = 0.004
_PAD_M = 0.012
# Surfaces that slope by this much under the pads hold far worse than parallel ones.
_SIDEWAYS_SLOPE, _WEDGE_SLOPE = 0.45, 0.8


@njit(cache=True)
def _first_surface(points: Floats, axes: Floats, corner: Floats, rows: int, columns: int) -> Floats:
    surface = np.full((rows, columns), np.inf)
    for n in range(len(points)):
        x, y, z = points[n, 0], points[n, 1], points[n, 2]
        row = (x * axes[0, 0] + y * axes[1, 0] + z * axes[2, 0] - corner[0]) / _ROW_M
        column = (x * axes[0, 1] + y * axes[1, 1] + z * axes[2, 1] - corner[1]) / _COLUMN_M
        if 0 <= row < rows and 0 <= column < columns:
            depth = x * axes[0, 2] + y * axes[1, 2] + z * axes[2, 2]
            surface[int(row), int(column)] = min(surface[int(row), int(column)], depth)
    return surface


@njit(cache=True)
def _profile(surface: Floats, first_row: int, last_row: int) -> Floats:
    profile = np.full(surface.shape[1], np.inf)
    for row in range(first_row, last_row + 1):
        for column in range(len(profile)):
            profile[column] = min(profile[column], surface[row, column])
    return profile


@njit(cache=True)
def _edges(profile: Floats, centre: int, reach: int, depth: float) -> tuple[int, int]:
    """Returns the first and the last column within reach that are nearer than a depth. Without any, they cross."""
    left, right = max(centre - reach, 0), min(centre + reach, len(profile) - 1)
    while left <= right and profile[left] >= depth:
        left += 1
    while left <= right and profile[right] >= depth:
        right -= 1
    return left, right


@njit(cache=True)
def _hold(own: Floats, ahead: Floats, behind: Floats, centre: int, reach: int, tip: float, depth: float) -> float:
    """Scores the surfaces under the pads: 1 where they are parallel, both sideways and along the approach."""
    (left, right), (left_ahead, right_ahead) = _edges(own, centre, reach, tip), _edges(ahead, centre, reach, tip)
    left_behind, right_behind = _edges(behind, centre, reach, tip)
    if left_ahead > right_ahead or left_behind > right_behind:
        return 0.0
    slope = (abs(left_ahead - left_behind) + abs(right_ahead - right_behind)) / 2 * _COLUMN_M / (3 * _ROW_M)
    rise = min(_PAD_M, depth / 2)
    left_above, right_above = _edges(own, centre, reach, tip - rise)
    wedge = (right - left - right_above + left_above) * _COLUMN_M / rise
    # A thin, sloping rim looks like a wedge from above, and can still be pinched.
    return float(np.exp(-((slope / _SIDEWAYS_SLOPE) ** 2)) * (0.3 + 0.7 * np.exp(-((wedge / _WEDGE_SLOPE) ** 2))))


@njit(cache=True)
def find_pinches(target: Floats, others: Floats, axes: Floats, lower: Floats, upper: Floats, hand: Hand) -> Floats:
    """Returns rows of the tool's x, y and z, the object's width there, and a score from 0 to 1.

    Args:
        target: The object's points, and `others` those around it.
        axes: The hand's x, y and z as columns. The bounds of the object, and the result, are along these.
    """
    border = hand.blocks[:, :2].max() + hand.span
    corner = lower - border
    rows, columns = int((upper[0] + border - corner[0]) / _ROW_M), int((upper[1] + border - corner[1]) / _COLUMN_M)
    own = _first_surface(target, axes, corner, rows, columns) + _GRAZE_M
    everything = np.minimum(own, _first_surface(others, axes, corner, rows, columns))
    inner, outer = int(hand.span / 2 / _COLUMN_M), int((hand.span / 2 + hand.finger_thickness) / _COLUMN_M) + 1
    finger_rows = int(hand.finger_half_width / _ROW_M + 0.5)
    found = [(0.0, 0.0, 0.0, 0.0, 0.0)]
    for row in range(int(border / _ROW_M), rows - int(border / _ROW_M)):
        pads, fingers = _profile(own, row - 2, row + 2), _profile(everything, row - finger_rows, row + finger_rows)
        ahead, behind = _profile(own, row + 1, row + 2), _profile(own, row - 2, row - 1)
        blocks = [
            _profile(everything, row - int(half / _ROW_M) - 1, row + int(half / _ROW_M) + 1)
            for half in hand.blocks[:, 0]
        ]
        for seed in range(int(border / _COLUMN_M), columns - int(border / _COLUMN_M), _SEED_COLUMNS):
            top = pads[seed : seed + _SEED_COLUMNS].min()
            if top == np.inf:
                continue
            best = (0.0, 0.0, 0.0, 0.0, 0.0)
            for depth in _DEPTHS_M:
                tip = top + depth
                left, right = _edges(pads, seed, inner, tip)
                left, right = _edges(pads, (left + right) // 2, outer, tip)
                centre = (left + right) // 2
                if left > right or tip - pads[left : right + 1].min() > depth + _CLEARANCE_M:
                    continue  # A nearer surface is between the fingers, and has its own seed.
                # Whatever the fingers sweep as they close must be the object, or hardly more.
                swept_left, swept_right = _edges(fingers, centre, outer, tip + _TIP_CLEARANCE_M)
                room = inner - max(centre - swept_left, swept_right - centre)
                fits = room > 0 and max(left - swept_left, swept_right - right) * _COLUMN_M < _PAD_M
                for block, (_, half, front) in enumerate(hand.blocks):
                    first, last = _edges(
                        blocks[block],
                        centre,
                        int(half / _COLUMN_M) + 2,
                        tip - hand.tip + front + _GRAZE_M + _CLEARANCE_M,
                    )
                    fits = fits and first > last
                if fits:
                    score = _hold(pads, ahead, behind, centre, inner, tip, depth) * (1 - _GRAZE_M / depth) ** 2
                    score *= min(0.5 + room * _COLUMN_M / 0.016, 1.0)
                    if score > best[4]:
                        x, y = corner[0] + (row + 0.5) * _ROW_M, corner[1] + (left + right + 1) / 2 * _COLUMN_M
                        best = (x, y, tip - hand.tip, (right - left + 1) * _COLUMN_M, score)
            if best[4] > 0:
                found.append(best)
    return np.array(found)[1:]
