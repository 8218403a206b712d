"""A parallel gripper as a few boxes."""

from typing import NamedTuple

import numpy as np

from aspire.contracts.kinematics import ArmChain
from aspire.contracts.values import Floats
from aspire.scene.transforms import apply, rotate, tool_rotation

# The part of a finger that goes down beside an object. Further up it is thicker.
_FINGER_END_M = 0.025


class Hand(NamedTuple):
    """A gripper's measures in metres, with x sideways, y along its closing, z along its approach, and the tool at 0.

    Attributes:
        span: The gap between the open fingers.
        tip: The z of the fingertips.
        blocks: For each other solid of the hand, half its size in x and in y, and its foremost z.
    """

    span: float
    tip: float
    finger_half_width: float
    finger_thickness: float
    blocks: Floats


def measure_hand(chain: ArmChain) -> Hand:
    """Reads a gripper's measures from its arm's model."""
    axes = tool_rotation(np.array([0.0, 0, 1]), np.array([0.0, 1, 0]), chain.closing)
    link_in_tool = np.linalg.inv(chain.offsets[-1]).astype(np.float64)
    solids = [solid for solid in chain.solids if solid.link == len(chain.axes)]
    vertices = [rotate(apply(link_in_tool, solid.vertices), axes) for solid in solids]
    travels = [float(np.linalg.norm(solid.travel)) for solid in solids]
    fingers = np.vstack([points for points, travel in zip(vertices, travels, strict=True) if travel])
    tip = float(fingers[:, 2].max())
    half_width, thickness, _ = np.abs(fingers[fingers[:, 2] > tip - _FINGER_END_M]).max(axis=0)
    blocks = [
        [*np.abs(points[:, :2]).max(axis=0), points[:, 2].max()]
        for points, travel in zip(vertices, travels, strict=True)
        if not travel
    ]
    return Hand(2 * max(travels), tip, float(half_width), float(thickness), np.array(blocks))
