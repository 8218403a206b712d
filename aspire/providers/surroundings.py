"""What the cameras show around a robot, as points in the base frame, without the robot itself."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.spatial import KDTree

from aspire.contracts.kinematics import ArmChain
from aspire.contracts.observation import Observation
from aspire.contracts.values import Floats, peek
from aspire.providers.spheres import Cluster, bounding_sphere
from aspire.scene.chains import link_frames

# A step in depth of this much between neighbouring pixels is the outline of something, which hides what is behind it.
_OUTLINE_M = 0.03
_SHADOW_STEP_M = 0.01
_ON_ROBOT_M = 0.003
_TABLE_SIZE = 1 << 18


class _Views(NamedTuple):
    depths: tuple[NDArray[np.float32], ...]
    intrinsics: Floats
    poses: Floats


class _Robot(NamedTuple):
    spheres: Floats
    bounds: Floats
    starts: NDArray[np.int64]


class Region(NamedTuple):
    """Where to look and how closely: a box, the spacing of the points, and the step between pixels."""

    lower: Floats
    upper: Floats
    spacing_m: float
    stride: int


class Surroundings:
    """One observation's depth images, with the robot's shape as it stood in them."""

    def __init__(
        self, observation: Observation, chains: Mapping[str, ArmChain], clusters: Mapping[str, Sequence[Cluster]]
    ) -> None:
        cameras = observation.cameras.values()
        self._views = _Views(
            tuple(_read_only(peek(camera, "depth_m")) for camera in cameras),
            np.array([camera.intrinsics for camera in cameras]),
            np.array([camera.camera_pose.as_matrix() for camera in cameras]),
        )
        placed = []
        for arm, chain in chains.items():
            frames = link_frames(chain, observation.robot_state.joint_positions[arm])
            placed += [
                part.placed(frames) + np.array([0, 0, 0, part.shortfall_m + _ON_ROBOT_M]) for part in clusters[arm]
            ]
        bounds, starts = np.array(list(map(bounding_sphere, placed))), np.cumsum([0, *map(len, placed)])
        self._robot = _Robot(np.vstack(placed), bounds, starts)

    def points(self, region: Region, shadow_m: float = 0.0) -> Floats:
        """Returns rows of x, y, z and how far that point lies behind what a camera sees.

        That is 0 on a visible surface. The others, up to `shadow_m`, fence in the space that no camera sees into,
        since the back of an object is there.
        """
        cameras = range(len(self._views.poses))
        return np.vstack([_scan(self._views, camera, self._robot, region, shadow_m) for camera in cameras])

    def on_robot(self, points: Floats) -> NDArray[np.bool_]:
        """Returns which points (n, 3) are the robot's own."""
        return np.array([_on_robot(self._robot, x, y, z) for x, y, z in points])

    def hides(self, points: Floats) -> NDArray[np.bool_]:
        """Returns which points no camera can confirm or refute, and the robot does not occupy."""
        return _hidden(self._views, self._robot, points)


def near(points: Floats, others: Floats, distance_m: float) -> NDArray[np.bool_]:
    """Returns which points, rows that begin with x, y and z, lie within a distance of any of some others (n, 3)."""
    found: NDArray[np.bool_] = np.isfinite(KDTree(others).query(points[:, :3], distance_upper_bound=distance_m)[0])
    return found


def _read_only(depth_m: NDArray[np.float32]) -> NDArray[np.float32]:
    """Numba takes a tuple only of arrays that agree in this too."""
    view = np.ascontiguousarray(depth_m).view()
    view.flags.writeable = False
    return view


@njit(cache=True, inline="always")
def _within(spheres: Floats, n: int, x: float, y: float, z: float) -> bool:
    return bool((x - spheres[n, 0]) ** 2 + (y - spheres[n, 1]) ** 2 + (z - spheres[n, 2]) ** 2 < spheres[n, 3] ** 2)


@njit(cache=True, inline="always")
def _on_robot(robot: _Robot, x: float, y: float, z: float) -> bool:
    for cluster in range(len(robot.bounds)):
        if _within(robot.bounds, cluster, x, y, z):
            for sphere in range(robot.starts[cluster], robot.starts[cluster + 1]):
                if _within(robot.spheres, sphere, x, y, z):
                    return True
    return False


@njit(cache=True, inline="always")
def _behind(views: _Views, camera: int, x: float, y: float, z: float) -> float:
    """Returns how far a point lies behind what a camera sees there: negative in free space, infinite out of view."""
    poses, pinholes, depths = views.poses, views.intrinsics, views.depths[camera]
    dx, dy, dz = x - poses[camera, 0, 3], y - poses[camera, 1, 3], z - poses[camera, 2, 3]
    depth = dx * poses[camera, 0, 2] + dy * poses[camera, 1, 2] + dz * poses[camera, 2, 2]
    if depth > _SHADOW_STEP_M:
        u = (dx * poses[camera, 0, 0] + dy * poses[camera, 1, 0] + dz * poses[camera, 2, 0]) / depth
        v = (dx * poses[camera, 0, 1] + dy * poses[camera, 1, 1] + dz * poses[camera, 2, 1]) / depth
        column = round(u * pinholes[camera, 0, 0] + pinholes[camera, 0, 2])
        row = round(v * pinholes[camera, 1, 1] + pinholes[camera, 1, 2])
        if 0 <= row < depths.shape[0] and 0 <= column < depths.shape[1]:
            return float(depth - depths[row, column])
    return np.inf


@njit(cache=True, inline="always")
def _hidden_from_all(views: _Views, x: float, y: float, z: float, by_m: float) -> bool:
    for camera in range(len(views.poses)):  # noqa: SIM110  (Numba compiles no generator.)
        if _behind(views, camera, x, y, z) <= by_m:
            return False
    return True


@njit(cache=True)
def _hidden(views: _Views, robot: _Robot, points: Floats) -> NDArray[np.bool_]:
    hidden = np.empty(len(points), np.bool_)
    for n in range(len(points)):
        x, y, z = points[n, 0], points[n, 1], points[n, 2]
        hidden[n] = _hidden_from_all(views, x, y, z, _SHADOW_STEP_M) and not _on_robot(robot, x, y, z)
    return hidden


@njit(cache=True)
def _scan(views: _Views, camera: int, robot: _Robot, region: Region, shadow_m: float) -> Floats:
    """Returns one camera's points, about one for each cube of the spacing, with their distance behind the surface."""
    depths, pinhole, pose, stride = views.depths[camera], views.intrinsics[camera], views.poses[camera], region.stride
    (low_x, low_y, low_z), (high_x, high_y, high_z) = region.lower, region.upper
    found, taken = [(0.0, 0.0, 0.0, 0.0)], np.full(_TABLE_SIZE, -1, np.int32)
    for row in range(stride, depths.shape[0] - stride, stride):
        for column in range(stride, depths.shape[1] - stride, stride):
            depth = depths[row, column]
            u, v = (column - pinhole[0, 2]) / pinhole[0, 0], (row - pinhole[1, 2]) / pinhole[1, 1]
            beyond = max(depths[row - stride, column], depths[row + stride, column])
            beyond = max(beyond, depths[row, column - stride], depths[row, column + stride]) - depth
            steps = int(min(beyond, shadow_m) / _SHADOW_STEP_M) if beyond > _OUTLINE_M else 0
            for step in range(steps + 1 if depth > 0 else 0):
                along = depth + step * _SHADOW_STEP_M
                x = (pose[0, 0] * u + pose[0, 1] * v + pose[0, 2]) * along + pose[0, 3]
                y = (pose[1, 0] * u + pose[1, 1] * v + pose[1, 2]) * along + pose[1, 3]
                z = (pose[2, 0] * u + pose[2, 1] * v + pose[2, 2]) * along + pose[2, 3]
                if not (low_x < x < high_x and low_y < y < high_y and low_z < z < high_z):
                    continue
                i, j, k = (x - low_x) / region.spacing_m, (y - low_y) / region.spacing_m, (z - low_z) / region.spacing_m
                cube = ((int(i) * 1021 + int(j)) * 1021 + int(k)) * 2 + (step > 0)
                # Two cubes that share a slot only cost a repeated point.
                slot = cube % (_TABLE_SIZE - 5)
                if taken[slot] == cube and (step or not steps):
                    continue
                if _on_robot(robot, x, y, z):
                    break
                if not step or _hidden_from_all(views, x, y, z, 0.0):
                    taken[slot] = cube
                    found.append((x, y, z, step * _SHADOW_STEP_M))
    return np.array(found)[1:]
