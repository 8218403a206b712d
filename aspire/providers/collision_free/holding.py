"""Finds what a gripper holds, in the points around it."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from aspire.contracts.values import Floats

LARGEST_M = 0.25

_AT_FINGERS_M = 0.045
_JOINED_M = 0.016
_LEVEL_M = 0.008
_CUBE_M = 0.02


def held_spheres(points: Floats, tool: Floats) -> Floats:
    """Returns spheres (n, 4) that fill the object at a tool's position. All three are in the base frame."""
    points = points[np.linalg.norm(points - tool, axis=1) < LARGEST_M]
    # An object that has not been lifted yet joins whatever it stands on, which is the fullest level below the tool.
    levels, counts = np.unique(np.floor(points[points[:, 2] < tool[2], 2] / _LEVEL_M), return_counts=True)
    if len(levels) and counts.max() > len(points) / 4:
        points = points[points[:, 2] > (levels[counts.argmax()] + 1.5) * _LEVEL_M]
    at_fingers = np.linalg.norm(points - tool, axis=1) < _AT_FINGERS_M
    if not at_fingers.any():
        return np.empty((0, 4))
    pairs = KDTree(points).query_pairs(_JOINED_M, output_type="ndarray")
    _, pieces = connected_components(coo_array((np.ones(len(pairs)), pairs.T), (len(points),) * 2), directed=False)
    held = points[np.isin(pieces, pieces[at_fingers])]

    # The cameras see it from above, so it is taken to reach down everywhere as far as it is seen to anywhere.
    corner = held.min(axis=0)
    cubes = ((held - corner) / _CUBE_M).astype(int)
    filled = np.zeros(cubes.max(axis=0) + 1, np.bool_)
    filled[tuple(cubes.T)] = True
    centres = corner + (np.argwhere(np.logical_or.accumulate(filled[..., ::-1], axis=2)[..., ::-1]) + 0.5) * _CUBE_M
    return np.column_stack([centres, np.full(len(centres), _CUBE_M * np.sqrt(3) / 2)])
