"""Conversions between poses, matrices and pixels."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from aspire.contracts.geometry import Pose
from aspire.contracts.observation import CameraObservation
from aspire.contracts.values import Floats


def transform(position: Floats, rotation: Floats) -> Floats:
    """Returns the 4x4 matrix of a position and a rotation matrix, which may be flat as in MuJoCo."""
    matrix = np.eye(4)
    matrix[:3, :3] = rotation.reshape(3, 3)
    matrix[:3, 3] = position
    return matrix


def quaternion_of(rotation: Floats) -> Floats:
    """Returns the wxyz quaternion of a 3x3 rotation matrix."""
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, rotation.flatten())
    return quaternion


def pose_of(matrix: Floats, frame: str) -> Pose:
    """Returns the pose of a 4x4 matrix."""
    return Pose(matrix[:3, 3], quaternion_of(matrix[:3, :3]), frame)


def rotation_between(start: Pose, end: Pose) -> Floats:
    """Returns the shortest rotation vector from one orientation to another, in the first one's axes."""
    rotation = np.empty(3)
    mujoco.mju_subQuat(rotation, end.quaternion_wxyz, start.quaternion_wxyz)
    return rotation


def interpolate(start: Pose, end: Pose, fraction: float) -> Pose:
    """Returns the pose at a fraction of the straight path between two."""
    quaternion = start.quaternion_wxyz.copy()
    mujoco.mju_quatIntegrate(quaternion, rotation_between(start, end), fraction)
    return Pose(start.position + fraction * (end.position - start.position), quaternion, start.frame)


def rotate(points: Floats, rotation: Floats) -> Floats:
    """Rotates points (n, 3). It avoids BLAS, whose rounding may depend on how many threads a worker has."""
    rotated: Floats = np.einsum("ij,nj->ni", rotation, points)
    return rotated


def unproject(pixels: NDArray[np.int32], depth_m: NDArray[np.float32], intrinsics: Floats) -> Floats:
    """Returns the camera-frame points of pixels, which are given as indices into the flattened image."""
    rows, columns = np.divmod(pixels, depth_m.shape[1])
    z = depth_m.ravel()[pixels].astype(np.float64)
    x = (columns - intrinsics[0, 2]) / intrinsics[0, 0] * z
    y = (rows - intrinsics[1, 2]) / intrinsics[1, 1] * z
    return np.column_stack([x, y, z])


def apply(matrix: Floats, points: Floats) -> Floats:
    """Returns points (n, 3) under a 4x4 transform."""
    return rotate(points, matrix[:3, :3]) + matrix[:3, 3]


def project(points: Floats, camera: CameraObservation) -> Floats:
    """Returns the column, the row and the depth at which a camera sees each base-frame point."""
    seen = apply(np.linalg.inv(camera.camera_pose.as_matrix()).astype(np.float64), points)
    seen[:, :2] = seen[:, :2] / np.maximum(seen[:, 2:], 1e-6) * camera.intrinsics.diagonal()[:2]
    seen[:, :2] += camera.intrinsics[:2, 2]
    return seen


def tool_rotation(approach: Floats, closing: Floats, closing_in_tool: Floats) -> Floats:
    """Returns the rotation of a tool that points along `approach`, and closes as nearly as it can along `closing`."""
    return _hand_axes(approach, closing) @ _hand_axes(np.array([0.0, 0, 1]), closing_in_tool).T


def _hand_axes(approach: Floats, closing: Floats) -> Floats:
    z, sideways = approach / np.linalg.norm(approach), _cross(closing, approach)
    x = sideways / np.linalg.norm(sideways)
    return np.column_stack([x, _cross(z, x), z])


def _cross(a: Floats, b: Floats) -> Floats:
    """On single vectors `np.cross` is mostly overhead, and a grasp needs hundreds."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
