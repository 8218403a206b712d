"""The makers' kinematic tables. The capsules around the links are our own estimates."""

from collections.abc import Sequence
from math import pi, radians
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


class Robot(NamedTuple):
    """An arm up to its flange. Each joint turns about its own z, and `origins` lead from one joint to the next."""

    origins: Sequence[Floats]
    limits_rad: Sequence[tuple[float, float]]
    capsules: Sequence[Capsule]


def _origin(position: Point, roll: float = 0, pitch: float = 0, yaw: float = 0) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_euler("xyz", [roll, pitch, yaw]).as_matrix(), position
    return matrix


def _craig(alpha_deg: float, a_mm: float, d_mm: float, theta_deg: float) -> Floats:
    return _origin((a_mm / 1000, 0, 0), roll=radians(alpha_deg)) @ _origin((0, 0, d_mm / 1000), yaw=radians(theta_deg))


NOVA_2 = Robot(
    origins=[
        _origin((0, 0, 0.2234)),
        _origin((0, 0, 0), pi / 2, pi / 2),
        _origin((-0.28, 0, 0)),
        _origin((-0.22501, 0, 0.1175), yaw=-pi / 2),
        _origin((0, -0.12, 0), pi / 2),
        _origin((0, 0.088004, 0), -pi / 2),
    ],
    limits_rad=[(-6.28, 6.28), (-3.14, 3.14), (-2.722, 2.722), (-6.28, 6.28), (-6.28, 6.28), (-6.28, 6.28)],
    capsules=[
        Capsule(0, (0, 0, 0.03), (0, 0, 0.2), 0.065),
        Capsule(1, (0, 0, 0), (0, -0.12, 0), 0.06),
        Capsule(2, (0, 0, 0.12), (-0.28, 0, 0.12), 0.055),
        Capsule(3, (0, 0, 0.12), (0, 0, 0.01), 0.055),
        Capsule(3, (0, 0, 0.01), (-0.225, 0, 0.01), 0.045),
        Capsule(3, (-0.225, 0, 0.01), (-0.225, 0, 0.1175), 0.042),
        Capsule(4, (0, 0, 0), (0, -0.12, 0), 0.042),
        Capsule(5, (0, 0, 0), (0, 0.07, 0), 0.042),
    ],
)


def piper(early_firmware: bool = False) -> Robot:
    """Returns the PiPER, whose J2 and J3 had other zeros before firmware S-V1.6-3."""
    shift = 2 * early_firmware
    return Robot(
        origins=[
            _craig(0, 0, 123, 0),
            _craig(-90, 0, 0, -172.22 - shift),
            _craig(0, 285.03, 0, -102.78 + shift),
            _craig(90, -21.98, 250.75, 0),
            _craig(-90, 0, 0, 0),
            _craig(90, 0, 91, 0),
        ],
        limits_rad=[(-2.6179, 2.6179), (0, 3.14), (-2.967, 0), (-1.745, 1.745), (-1.22, 1.22), (-2.0944, 2.0944)],
        capsules=[
            Capsule(0, (0, 0, 0.02), (0, 0, 0.07), 0.05),
            Capsule(1, (0, 0, -0.03), (0, 0, 0), 0.04),
            Capsule(2, (0, 0, 0), (0.285, 0, 0), 0.036),
            Capsule(3, (0, 0, 0), (-0.022, -0.21, 0), 0.036),
            Capsule(4, (0, 0, -0.04), (0, 0, 0), 0.034),
            Capsule(5, (0, 0, 0), (0, -0.08, 0), 0.032),
        ],
    )


ROBOTS = {"dobot_xtrainer": NOVA_2, "piper": piper()}
