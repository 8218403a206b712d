"""Makes a depth image whole, and finds in it how noisy the camera is and where the table lies."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from aspire.contracts.providers import Frame
from aspire.contracts.values import Floats
from aspire.scene.transforms import apply, unproject

# Nothing is looked for further from the camera than this, or so far below the robot's base.
FARTHEST_M, LOWEST_M = 2.0, -0.3

_STRIDE = 8
_LEVEL_M = 0.02
_WIDEST_HOLE = 60


class Relief(NamedTuple):
    """A frame's shape.

    Attributes:
        depth_m: With its holes filled.
        noise: The standard deviation of a depth at 1 m. As in any stereo camera, it grows with the square of the depth.
        support: The largest level surface. A base-frame point (x, y, z, 1) times this is its height above it.
    """

    depth_m: NDArray[np.float32]
    noise: float
    support: Floats


def relief_of(frame: Frame) -> Relief:
    """Measures a frame."""
    grid = frame.depth_m[::_STRIDE, ::_STRIDE]
    nearness = 1 / np.where(grid > 0, grid, np.nan)
    # On a plane the inverse depth is linear, so most of its second differences are noise alone.
    bends = np.abs(np.diff(nearness, 2, axis=1))
    noise = float(np.nanmedian(bends)) * 1.48 / np.sqrt(6) if np.isfinite(bends).any() else 0.0
    pixels = np.arange(frame.depth_m.size, dtype=np.int32).reshape(frame.depth_m.shape)[::_STRIDE, ::_STRIDE]
    seen = unproject(pixels[(grid > 0) & (grid < FARTHEST_M)], frame.depth_m, frame.intrinsics)
    support = _support(apply(frame.camera_in_base, seen), seen[:, 2], noise)
    return Relief(_filled(frame.depth_m, frame.rgb), noise, support)


def _support(points: Floats, depths: Floats, noise: float) -> Floats:
    """Starts from the height that has the most area, and lets the plane tilt, since no calibration is exact."""
    edges = np.arange(LOWEST_M, 1.0, _LEVEL_M / 4)
    areas = np.convolve(np.histogram(points[:, 2], edges, weights=depths**2)[0], [1, 2, 3, 2, 1], "same")
    plane = np.array([0, 0, edges[areas.argmax()]])
    across = np.column_stack([points[:, :2], np.ones(len(points))])
    for tolerance in _LEVEL_M / np.array([1, 2, 4, 8, 16]):
        heights = points[:, 2] - np.einsum("ni,i->n", across, plane)
        on = np.abs(heights) < tolerance + 2 * noise * depths**2
        spread = np.einsum("ni,nj->ij", across[on], across[on]) + np.diag([0.05, 0.05, 1e-6])
        plane += np.linalg.solve(spread, np.einsum("ni,n->i", across[on], heights[on]))
    return np.array([-plane[0], -plane[1], 1, -plane[2]])


@njit(cache=True)
def _filled(depth_m: NDArray[np.float32], rgb: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Gives each pixel of a hole the depth at that end of its row whose colour is more like its own."""
    filled, width = depth_m.copy(), depth_m.shape[1]
    for row in range(len(depth_m)):
        last = -1
        for column in range(width):
            if not depth_m[row, column] > 0:
                continue
            if last >= 0 and 1 < column - last <= _WIDEST_HOLE:
                for hole in range(last + 1, column):
                    lean = 0
                    for channel in range(3):
                        own = np.int64(rgb[row, hole, channel])
                        lean += abs(own - rgb[row, last, channel]) - abs(own - rgb[row, column, channel])
                    filled[row, hole] = depth_m[row, column if lean > 0 else last]
            last = column
    return filled
