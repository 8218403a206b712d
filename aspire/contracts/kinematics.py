"""What a robot knows about its own body."""

from collections.abc import Sequence
from dataclasses import dataclass

from aspire.contracts.values import Floats


@dataclass(frozen=True)
class Solid:
    """A rigid piece of an arm, which fills the convex hull of its vertices.

    Attributes:
        link: 0 for the arm's base, and n for the link behind its nth joint.
        vertices: (n, 3) in that link's frame, with the gripper closed.
        travel: How far it moves in that frame as the gripper opens fully. It is zero, except for fingers.
    """

    link: int
    vertices: Floats
    travel: Floats


# Compared by identity, so that what is derived from a chain can be cached.
@dataclass(frozen=True, eq=False)
class ArmChain:
    """The kinematics and the shape of a serial arm with revolute joints. The base link's frame is the base frame.

    Attributes:
        offsets: 4x4 transforms at zero angles: base frame to first joint, joint to joint, then last joint to tool.
        axes: Each joint's axis in its own frame, (joints, 3).
        limits: Lower and upper bounds, (joints, 2).
        closing: The direction in which the fingers close, in the tool's frame. The tool points along its z.
    """

    offsets: Sequence[Floats]
    axes: Floats
    limits: Floats
    closing: Floats
    solids: Sequence[Solid]
