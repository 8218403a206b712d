"""Turns a request into the commands of a whole motion, or refuses it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from aspire.contracts.values import Floats
from aspire_real.errors import MotionRefusedError
from aspire_real.safety.envelope import Envelope
from aspire_real.safety.timing import retime
from aspire_real.settings import RigSettings

TICK_S = 0.05


class Request(NamedTuple):
    """Joints and gripper commands by side, with a row for each waypoint."""

    waypoints: Mapping[str, Floats]
    grippers: Mapping[str, Floats]
    until_contact: bool


def plan_course(
    rig: RigSettings, envelope: Envelope, start: Floats, request: Request, longest_s: float
) -> list[tuple[Floats, Floats]] | None:
    """Returns for each period the joints (arms, 6) and the grippers (NaN to leave one), or None if it is too long."""
    (waypoints, grippers, until_contact), limits, period_s = request, rig.limits, rig.period_s
    count = max(map(len, [*waypoints.values(), *grippers.values()]), default=1)
    corners, openings = np.tile(start, (count + 1, 1, 1)), np.full((count, len(start)), np.nan)
    for side, rows in waypoints.items():
        corners[1:, rig.sides.index(side)] = rows
    for side, commands in grippers.items():
        openings[:, rig.sides.index(side)] = commands
    if not np.isfinite(corners).all():
        raise MotionRefusedError("joint_limits_rad", "a waypoint is not a number.")
    envelope.check(corners[[0, -1]])  # So that a wild target is named as such, and not as a slow one.
    speed = min(limits.speed_rad_s, limits.contact_speed_rad_s) if until_contact else limits.speed_rad_s
    rates = {"speed_rad_s": speed, "acceleration_rad_s2": limits.acceleration_rad_s2}
    if not (
        timed := retime(corners.reshape(count + 1, -1), TICK_S, period_s, speed, limits.acceleration_rad_s2, longest_s)
    ):
        return None
    setpoints, still = timed[0].reshape(-1, *start.shape), (corners == start).all(axis=0)
    setpoints[:, still] = start[still]
    # What is about to be sent is checked as it is, and the timing is not taken on trust.
    path = np.concatenate([[start, start], setpoints, setpoints[-1:]])
    for order, (setting, limit) in enumerate(rates.items(), 1):
        if not np.abs(np.diff(path, order, axis=0)).max() <= limit * period_s**order:
            raise MotionRefusedError(f"limits.{setting}", "the path cannot be followed within it.")
    envelope.check(path)
    return list(zip(setpoints, openings[timed[1]], strict=True))
