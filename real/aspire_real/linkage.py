"""How an arm is built: its joints, and capsules around its links."""

from collections.abc import Sequence
from math import radians
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from aspire.contracts.values import Floats

Point = tuple[float, float, float]


class Capsule(NamedTuple):
    """A piece of the link behind joint number `link`, or of the base, in that link's frame."""

    link: int
    start: Point
    end: Point
    radius: float


class Linkage(NamedTuple):
    """An arm up to its flange. Each joint turns about its own z, and `origins` lead from one joint to the next."""

    origins: Sequence[Floats]
    limits_rad: Sequence[tuple[float, float]]
    capsules: Sequence[Capsule]


def origin(position: Point, roll: float = 0, pitch: float = 0, yaw: float = 0) -> Floats:
    """Returns a joint's origin as a URDF gives it, in metres and radians."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_euler("xyz", [roll, pitch, yaw]).as_matrix(), position
    return matrix


def craig(alpha_deg: float, a_mm: float, d_mm: float, theta_deg: float) -> Floats:
    """Returns a joint's origin from its row in a modified Denavit-Hartenberg table."""
    return origin((a_mm / 1000, 0, 0), roll=radians(alpha_deg)) @ origin((0, 0, d_mm / 1000), yaw=radians(theta_deg))
