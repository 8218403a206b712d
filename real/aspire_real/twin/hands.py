"""Stands in for the person at a twin's leaders."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle

import numpy as np

from aspire_real.twin.control import Twin

_SWING_RAD = np.array([0.2, 0, 0, 0.15, 0.15, 0.3])
_SWING_S = 1.0


@contextmanager
def waving(twin: Twin) -> Iterator[None]:
    """Swings each leader about its home pose, and works its trigger, for the length of a block."""
    ended = threading.Event()

    def wave() -> None:
        starts = {side: np.array(leader.joints) for side, leader in twin.truth().leaders.items()}
        for side, start in starts.items():  # Slowly at first, so that following can begin near where the arm is.
            twin.move_leader(side, list(start + 0.3 * (twin.rig.arms[side].home_rad - start)), seconds=2 * _SWING_S)
        ended.wait(2 * _SWING_S)
        for sign in cycle((1, -1)):
            for side in starts:
                twin.move_leader(side, twin.rig.arms[side].home_rad + sign * _SWING_RAD, (1 - sign) / 2, _SWING_S)
            if ended.wait(_SWING_S):
                return

    thread = threading.Thread(target=wave)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
