"""Poses and point clouds. Units are metres and radians; quaternions are wxyz."""

from dataclasses import field
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator

from aspire.contracts.values import Floats, Value, Vector3, array_field


def _normalised(quaternion: Floats) -> Floats:
    norm = np.linalg.norm(quaternion)
    if not 1e-9 < norm < np.inf:
        raise ValueError("a quaternion needs a length above zero")
    if abs(norm - 1) > 1e-12:  # So that a pose keeps its bits however often it crosses the channel.
        quaternion = quaternion / norm
        quaternion.flags.writeable = False
    return quaternion


Quaternion = Annotated[Floats, array_field(np.float64, 4), AfterValidator(_normalised)]


class Pose(Value):
    """A position and an orientation in a named frame."""

    position: Vector3
    quaternion_wxyz: Quaternion
    frame: str

    @property
    def position_m(self) -> Floats:
        return self.position

    def as_matrix(self) -> Floats:
        """Returns the 4x4 transform from this pose's own coordinates to `frame`."""
        # Written out because this runs in the sandbox, which loads numpy and no more.
        w, x, y, z = self.quaternion_wxyz
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        matrix = np.eye(4)
        matrix[:3, :3] += 2 * w * cross + 2 * cross @ cross
        matrix[:3, 3] = self.position
        return matrix


class PointCloud(Value):
    """Points in a named frame, with one RGB colour each where they came from a camera."""

    points: Annotated[Floats, array_field(np.float64, "points", 3)]
    frame: str
    colors: Annotated[NDArray[np.uint8], array_field(np.uint8, "points", 3, lazy=True)] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.colors, np.ndarray) and len(self.colors) != len(self.points):
            raise ValueError("colors needs one row for each point")
        super().__post_init__()


class ObjectGeometry(Value):
    """A box around a cloud, on its principal axes, longest first."""

    pose: Pose
    extents: Vector3
    point_count: int

    @property
    def frame(self) -> str:
        return self.pose.frame


class GraspCandidate(Value):
    """A tool pose at which to close the fingers. Come in along the tool's z, from `approach_distance_m` before it.

    `width_m` is the object's width between the fingers. `metadata` holds the `arm` that reaches it, that arm's
    `joint_positions` there, and the `ticks` to get there.
    """

    pose: Pose
    score: float
    width_m: float
    approach_distance_m: float
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def frame(self) -> str:
        return self.pose.frame

    @property
    def transform(self) -> Floats:
        return self.pose.as_matrix()
