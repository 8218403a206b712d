"""Joins patches by their shape alone, without knowing what they show."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from aspire.providers.exemplar.patches import Flags, Indices, Patches

_FLAT, _GENTLE = np.cos(np.radians([15, 35]))
_SAME_COLOUR = 0.2


class Joints(NamedTuple):
    """For each link, whether it lies within one region, from the finest kind of region to the coarsest.

    Attributes:
        surface: A smooth surface.
        body: What has no sharp hollow edge, as there is where one thing stands on another.
        clump: All that touches, apart from the table and the robot.
    """

    surface: Flags
    body: Flags
    clump: Flags


def joints_of(patches: Patches) -> Joints:
    """Judges every link."""
    one, other = patches.links.T
    on_support, on_robot = patches.on_support, patches.on_robot
    # Only colour shows what lies flat on the table.
    alike = np.abs(patches.colour[one] - patches.colour[other]).sum(axis=1) < _SAME_COLOUR
    level = on_support[one] & on_support[other] & alike
    raised = ~on_support[one] & ~on_support[other] & (on_robot[one] == on_robot[other])
    agreement = np.einsum("ni,ni->n", patches.normal[one], patches.normal[other])
    turn, step = patches.normal[other] - patches.normal[one], patches.position[other] - patches.position[one]
    convex = np.einsum("ni,ni->n", turn, step) > 0
    surface, body = raised & (agreement > _FLAT), raised & (convex | (agreement > _GENTLE))
    return Joints(level | surface, level | body, level | raised)


def links_by_strength(patches: Patches, joints: Joints) -> Indices:
    """Returns the links, those first that most surely lie within one thing."""
    return np.asarray(patches.links[np.argsort(-np.sum(joints, axis=0), kind="stable")])


def regions(patches: Patches, joined: Flags) -> Indices:
    """Numbers the regions that some of the links make, and returns each patch's number."""
    one, other = patches.links[joined].T
    graph = coo_array((np.ones(len(one), np.bool_), (one, other)), shape=(len(patches),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1])


def bare_table(patches: Patches, joints: Joints) -> Flags:
    """Returns which patches are the support itself, rather than something flat on it."""
    surface = regions(patches, joints.surface)
    sizes = np.bincount(surface, patches.pixels * patches.on_support)
    return np.asarray(sizes[surface] > 0.3 * sizes.max())


def members_of(numbers: Indices) -> list[Indices]:
    """Returns the places at which each number stands, by rising number."""
    order = np.argsort(numbers, kind="stable")
    starts = np.flatnonzero(np.diff(numbers[order], prepend=-1)).tolist()
    return [order[start:end] for start, end in pairwise([*starts, len(order)])]
