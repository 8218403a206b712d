"""Turns waypoints into setpoints that start and end at rest, within a speed and an acceleration."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from aspire.contracts.values import Floats

# Commands use these shares of the limits, which leaves room for the jitter of a network and of this computer.
CRUISE = 0.75
_ALONG_PATH, _IN_BENDS = 0.35, 0.2

_NODE_RAD, _FEWEST_NODES = 0.002, 16
_BLEND_NODES = 15  # A corner is rounded over 0.03 rad, and so cut by a few millimetres at most.
_EASING_S = 0.09


def retime(
    corners: Floats, tick_s: float, period_s: float, speed: float, acceleration: float, longest_s: float
) -> tuple[Floats, NDArray[np.int64]] | None:
    """Follows a path, and nowhere faster than at one corner a tick.

    Args:
        corners: The start and then each waypoint, (corners, joints).

    Returns:
        A setpoint for each period, and the waypoint that each is heading for. None if it takes over `longest_s`.
    """
    # The small addition gives a pause a length, so that it keeps its time.
    along = np.concatenate([[0], (np.abs(np.diff(corners, axis=0)).max(axis=1) + 1e-9).cumsum()])
    if along[-1] > speed * longest_s:
        return None
    nodes, step = np.linspace(0, along[-1], max(math.ceil(along[-1] / _NODE_RAD), _FEWEST_NODES) + 1, retstep=True)
    path, ticks = _blended(_at(nodes, along, corners)), np.interp(nodes, along, np.arange(len(corners)))

    asked = step / (np.diff(ticks) * tick_s)
    fastest = np.minimum(np.minimum(asked[:-1], asked[1:]), CRUISE * speed)
    bend = np.abs(np.diff(path, 2, axis=0)).max(axis=1) / step**2
    squares = np.pad(np.minimum(fastest**2, _IN_BENDS * acceleration / (bend + 1e-12)), 1)
    gain = 2 * _ALONG_PATH * acceleration * nodes  # In the speed's square, from the start to each node.
    squares = np.minimum.accumulate(squares - gain) + gain
    speeds = np.sqrt(np.maximum(np.minimum.accumulate((squares + gain)[::-1])[::-1] - gain, 0))
    spans = 2 * step / (speeds[:-1] + speeds[1:])
    if not spans.sum() <= longest_s:
        return None

    starts = np.concatenate([[0], spans.cumsum()])
    times = np.minimum(np.arange(math.ceil(starts[-1] / period_s) + 1) * period_s, starts[-1])
    node = np.minimum(np.searchsorted(starts, times, "right") - 1, len(spans) - 1)
    since = times - starts[node]
    reached = nodes[node] + since * (speeds[node] + np.diff(speeds)[node] * since / spans[node] / 2)
    half = max(round(_EASING_S / period_s) // 2, 1)
    padded = np.pad(
        np.column_stack([_at(reached, nodes, path), np.interp(reached, nodes, ticks)]), [(half, half), (0, 0)], "edge"
    )
    eased = uniform_filter1d(padded, 2 * half + 1, axis=0, mode="nearest")[1:]
    eased[-1] = *corners[-1], len(corners) - 1
    return eased[:, :-1], np.clip(np.ceil(eased[:, -1] - 1e-6).astype(np.int64) - 1, 0, len(corners) - 2)


def _at(places: Floats, known: Floats, rows: Floats) -> Floats:
    return np.column_stack([np.interp(places, known, column) for column in rows.T])


def _blended(path: Floats) -> Floats:
    """Rounds the corners. Mirroring the path through its ends keeps those where they are."""
    half = _BLEND_NODES // 2
    mirrored = np.pad(path, [(half, half), (0, 0)], "reflect", reflect_type="odd")
    return np.asarray(uniform_filter1d(mirrored, _BLEND_NODES, axis=0)[half:-half])
