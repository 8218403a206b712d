"""Tries the hand in many orientations, and ranks what fits."""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy import ndimage

from aspire.contracts.errors import ErrorCode, ToolError
from aspire.contracts.geometry import GraspCandidate
from aspire.contracts.kinematics import ArmChain
from aspire.contracts.observation import Observation
from aspire.contracts.values import Floats
from aspire.providers.antipodal.hand import measure_hand
from aspire.providers.antipodal.pinches import find_pinches
from aspire.providers.spheres import clusters_of
from aspire.providers.surroundings import Region, Surroundings, near
from aspire.scene.transforms import pose_of, rotate, tool_rotation, transform

_APPROACH_M = 0.08
_AROUND_M = 0.25
_CELL_M = 0.004
_MOSTLY = 0.8
_SAME_M = 0.003
_LARGEST_M = 0.6
_TILTS_RAD = np.radians([30, 55, 75, 90])
_HEADINGS, _TURNS = 8, 18
# A grasp this far beside the centre of mass scores half, since the object swings about the pads.
_LEVER_M = 0.05
_LEAST_SCORE = 0.01
_ALIKE_M, _ALIKE_RAD = 0.015, np.radians(25)
_TURN_PENALTY_PER_RAD = 0.08
_Y = np.array([0.0, 1, 0])


class AntipodalGrasper:
    """Prefers parallel surfaces, a deep grip near the centre of mass, and coming from above."""

    def __init__(self, chains: Mapping[str, ArmChain]) -> None:
        self._chains = chains

    def propose(self, target: Floats, observation: Observation, arm: str) -> Iterator[GraspCandidate]:
        if np.ptp(target, axis=0).max() > _LARGEST_M:
            raise ToolError(
                f"The mask spans over {_LARGEST_M} m. Mask one object, or a part of it.", ErrorCode.NO_GRASP
            )
        state, chain = observation.robot_state, self._chains[arm]
        clusters = clusters_of(self._chains, state)
        region = Region(target.min(axis=0) - _AROUND_M, target.max(axis=0) + _AROUND_M, _CELL_M, 2)
        surroundings = Surroundings(observation, self._chains, clusters)
        if surroundings.on_robot(target[:: len(target) // 50 + 1]).mean() > _MOSTLY:
            raise ToolError("The mask shows the robot itself.", ErrorCode.NO_GRASP)
        others = surroundings.points(region)[:, :3]
        others = others[~near(others, target, _SAME_M)]
        walls, centre_of_mass = _complete(target)
        solid, hand = np.vstack([target, walls]), measure_hand(chain)

        found = []
        for axes in _orientations(target):
            local = rotate(solid, axes.T)
            pinches = find_pinches(solid, others, axes, local.min(axis=0), local.max(axis=0), hand)
            positions = rotate(pinches[:, :3], axes)
            # The pads resist a turn about any axis far better than one about the line between them.
            lever = np.cross(centre_of_mass - positions, [0, 0, -1]) @ axes * [0.4, 1, 0.4]
            scores = pinches[:, 4] / (1 + (lever**2).sum(axis=1) / _LEVER_M**2) * (0.4 + 0.6 * axes[2, 2] ** 4)
            found.append(
                np.column_stack([positions, np.tile(axes[:, 1:].T.ravel(), (len(scores), 1)), pinches[:, 3], scores])
            )
        positions, closings, approaches, widths, scores = np.hsplit(np.vstack(found), [3, 6, 9, 10])

        present = state.end_effector_poses[arm].as_matrix()[:3, :3] @ chain.closing
        merits = scores[:, 0] * (1 - _TURN_PENALTY_PER_RAD * np.arccos(np.minimum(np.abs(closings @ present), 1)))
        while len(merits) and merits.max() > _LEAST_SCORE:
            best = merits.argmax()
            rotation = tool_rotation(approaches[best], closings[best], chain.closing)
            pose = pose_of(transform(positions[best], rotation), state.base_frame)
            yield GraspCandidate(pose, scores[best, 0], widths[best, 0], _APPROACH_M)
            aligned = np.minimum(np.abs(closings @ closings[best]), approaches @ approaches[best]) > np.cos(_ALIKE_RAD)
            merits[aligned & (np.linalg.norm(positions - positions[best], axis=1) < _ALIKE_M)] = 0


def _complete(points: Floats) -> tuple[Floats, Floats]:
    """Returns the hidden walls and the centre of mass of an object that reaches straight down from what is seen."""
    corner = points.min(axis=0)
    cells = ((points - corner) / _CELL_M).astype(int)
    heights = np.zeros(cells[:, :2].max(axis=0) + 1, int)
    np.maximum.at(heights, (cells[:, 0], cells[:, 1]), cells[:, 2] + 1)
    filled = np.arange(heights.max()) < heights[..., None]
    centre = corner + (np.argwhere(filled).mean(axis=0) + 0.5) * _CELL_M
    # Each column hangs from a real point, so that the walls make the object no wider.
    order = np.argsort(points[:, 2], kind="stable")
    tops = np.zeros((*heights.shape, 3))
    tops[cells[order, 0], cells[order, 1]] = points[order]
    shell = np.argwhere(filled & ~ndimage.binary_erosion(filled))
    walls = tops[shell[:, 0], shell[:, 1]]
    walls[:, 2] = np.minimum(corner[2] + shell[:, 2] * _CELL_M, walls[:, 2])
    return walls, centre


def _orientations(points: Floats) -> Iterator[Floats]:
    """Yields the hand's axes: from above in fine turns, then tilted from every side, all square to the object."""
    longest = _heading_of_smallest_box(points[:: len(points) // 500 + 1, :2])
    for angle in longest + np.arange(_TURNS) * np.pi / _TURNS:
        yield tool_rotation(np.array([0.0, 0, -1]), np.array([np.cos(angle), np.sin(angle), 0]), _Y)
    for angle in longest + np.arange(_HEADINGS) * 2 * np.pi / _HEADINGS:
        level = np.array([-np.sin(angle), np.cos(angle), 0])
        for tilt in _TILTS_RAD:
            approach = np.array([np.cos(angle) * np.sin(tilt), np.sin(angle) * np.sin(tilt), -np.cos(tilt)])
            yield tool_rotation(approach, level, _Y)
            yield tool_rotation(approach, np.cross(approach, level), _Y)


def _heading_of_smallest_box(outline: Floats) -> float:
    angles = np.radians(np.arange(90))
    along, across = (np.einsum("ni,ia->na", outline, [np.cos(a), np.sin(a)]) for a in (angles, angles + np.pi / 2))
    return float(angles[(np.ptp(along, axis=0) * np.ptp(across, axis=0)).argmin()])
