"""Describes each patch by what lies around it.

Lengths are metres and up is the base's z, so a description holds at any distance and in any camera. It leaves out
where on the table the patch is, so that a scene's layout cannot stand in for looking.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csc_array
from scipy.spatial import KDTree

from aspire.contracts.values import Floats
from aspire.providers.exemplar.colours import GRAYS, HUES, palette, tones
from aspire.providers.exemplar.patches import Indices, Patches
from aspire.providers.exemplar.regions import Joints, regions

Singles = NDArray[np.float32]

# The surroundings are three rings around the vertical, each cut into five levels.
_INNER_M, _MIDDLE_M, _OUTER_M = 0.02, 0.05, 0.12
_LEVEL_M, _NEAR_M = 0.008, 0.035
_RINGS, _LEVELS = 3, 5

_MOMENTS, _COLOURS = 18, GRAYS + HUES
_TERMS = _MOMENTS + _COLOURS
_SUMMARY = 19
_REGION = _SUMMARY + _COLOURS + 2
_SQUARE_CM = 1e-4
_MOST_JUDGED, _LARGE_SURFACE_M2 = 2600, 0.1

# The columns that say what a patch is, and not where it is or what stands near: its looks, its surface and its body.
OWN_FEATURES = np.r_[: _TERMS - 13, -3 * _REGION : -_REGION]


def stand_ins(patches: Patches, joints: Joints) -> Indices:
    """Returns for each patch the one that is judged in its place, which bounds the time that a frame can take.

    That is the patch itself, unless the frame has too many. Then slivers and most of a wall go by their nearest.
    """
    stand_in = np.arange(len(patches))
    if len(patches) > _MOST_JUDGED:
        surface = regions(patches, joints.surface)
        worth = np.sqrt(patches.pixels) / (1 + np.bincount(surface, patches.area)[surface] / _LARGE_SURFACE_M2)
        # The jitter thins a wall evenly.
        order = np.argsort(-worth * np.random.default_rng(0).uniform(0.3, 1, len(patches)), kind="stable")
        kept, others = order[:_MOST_JUDGED], order[_MOST_JUDGED:]
        places = np.column_stack([patches.position, patches.colour / 20, patches.on_support])
        stand_in[others] = kept[KDTree(places[kept]).query(places[others])[1]]
    return stand_in


def describe(patches: Patches, joints: Joints, chosen: Indices, stand_in: Indices | None = None) -> Singles:
    """Returns a row of features for each chosen patch. As a neighbour, a patch counts where its stand-in is."""
    position, normal, to_camera = patches.position, patches.normal, patches.to_camera
    terms = _terms(patches)
    own = np.column_stack(
        [
            *(terms[:, 13:] / terms[:, :1]).T,
            *(normal[:, 2], np.einsum("ni,ni->n", normal, to_camera), to_camera[:, 2]),
            *(position[:, 2], patches.height, np.tanh(patches.height / 0.02), patches.on_support),
            *(np.log(patches.pixels), np.log(patches.pixel_m), *patches.clearance.T),
        ]
    )
    heading = to_camera[:, :2] / (np.linalg.norm(to_camera[:, :2], axis=1, keepdims=True) + 0.05)
    anchors = np.column_stack([position, normal[:, :2], heading])[chosen].astype(np.float32)

    stand_in = np.arange(len(patches)) if stand_in is None else stand_in
    pooled = (
        csc_array((np.ones(len(terms), np.float32), stand_in, np.arange(len(terms) + 1)), (len(terms),) * 2) @ terms
    )
    raised = np.flatnonzero(~patches.on_support & (pooled[:, 0] > 0))
    raised = raised[np.argsort(position[raised, 1], kind="stable")]
    parts = [own[chosen].astype(np.float32)]
    parts.append(_around(anchors, np.ascontiguousarray(position[raised].T, np.float32), pooled[raised]))
    for joined in joints:
        region = regions(patches, joined)
        parts.append(_within(anchors, region[chosen], region, terms, position[:, 2].copy()))
    return np.hstack(parts)


def _terms(patches: Patches) -> Singles:
    """Returns what each patch adds to the sums over a set of patches. All is weighted by area."""
    (x, y, z), (nx, ny, nz) = patches.position.T, patches.normal.T
    shape = np.ones_like(x), x, y, z, x * x + y * y, x * x - y * y, 2 * x * y, z * z, nx, ny, nz, nz**2, nx * x + ny * y
    looks = tones(patches.colour), patches.texture, patches.on_robot, palette(patches.colour)
    terms: Floats = np.column_stack([*shape, *looks])
    return (terms * patches.area[:, None] / _SQUARE_CM).astype(np.float32)


@njit(cache=True, inline="always")
def _softened(length: float) -> float:
    """Keeps a centimetre as telling on a can as a decimetre is on a cabinet."""
    return length / (abs(length) + 0.05)


@njit(cache=True, inline="always")
def _summarise(sums: Singles, anchor: Singles, out: Singles) -> None:
    """Writes the size, place, spread, slant and colour of a set of patches, as seen from one patch."""
    if sums[0] <= 0:
        return
    share = 1.0 / sums[0]
    x, y, z, nx, ny = sums[1] * share, sums[2] * share, sums[3] * share, sums[8] * share, sums[9] * share
    dx, dy = x - anchor[0], y - anchor[1]
    spread = sums[4] * share - x * x - y * y
    oblong = np.sqrt((sums[5] * share - x * x + y * y) ** 2 + (sums[6] * share - 2 * x * y) ** 2)
    out[0] = np.sqrt(np.sqrt(sums[0]))
    out[1] = _softened(np.sqrt(dx * dx + dy * dy))
    out[2] = _softened(z - anchor[2])
    out[3] = _softened(dx * anchor[3] + dy * anchor[4])
    out[4] = _softened(dx * anchor[5] + dy * anchor[6])
    out[5] = _softened(dx * anchor[6] - dy * anchor[5])
    out[6] = _softened(np.sqrt(max(spread + oblong, 0.0)))
    out[7] = _softened(np.sqrt(max(spread - oblong, 0.0)))
    out[8] = _softened(np.sqrt(max(sums[7] * share - z * z, 0.0)))
    out[9], out[10], out[11] = sums[10] * share, sums[11] * share, np.sqrt(nx * nx + ny * ny)
    out[12] = nx * anchor[3] + ny * anchor[4]
    out[13] = (sums[12] * share - nx * x - ny * y) / (np.sqrt(max(spread, 0.0)) + 0.005)
    for look in range(5):
        out[14 + look] = sums[13 + look] * share


@njit(cache=True, inline="always")
def _colour_shares(colours: Singles, out: Singles) -> None:
    total = colours.sum() + np.float32(1e-6)
    for colour in range(_COLOURS):
        out[colour] = np.sqrt(colours[colour] / total)


@njit(cache=True)
def _around(anchors: Singles, places: Singles, terms: Singles) -> Singles:
    """Summarises each cell around each anchor, and the colours of each ring. `places` (3, n) rise in y."""
    cells = _RINGS * _LEVELS
    out = np.zeros((len(anchors), cells * _SUMMARY + _RINGS * _COLOURS), np.float32)
    sums, cell_of = np.empty((cells, _TERMS), np.float32), np.empty(len(terms), np.int32)
    colours = np.empty(_COLOURS, np.float32)
    starts = np.searchsorted(places[1], anchors[:, 1] - _OUTER_M)
    ends = np.searchsorted(places[1], anchors[:, 1] + _OUTER_M)
    inner, middle, outer = np.float32(_INNER_M**2), np.float32(_MIDDLE_M**2), np.float32(_OUTER_M**2)
    level, near = np.float32(_LEVEL_M), np.float32(_NEAR_M)
    for n, anchor in enumerate(anchors):
        start, end = starts[n], ends[n]
        xs, ys, zs, nearby = places[0, start:end], places[1, start:end], places[2, start:end], terms[start:end]
        x, y, z = anchor[0], anchor[1], anchor[2]
        # Without a branch, so that this loop is vectorised.
        for m in range(len(xs)):
            across, dz = (xs[m] - x) * (xs[m] - x) + (ys[m] - y) * (ys[m] - y), zs[m] - z
            band = np.int32(across > inner) + np.int32(across > middle)
            tier = np.int32(dz > -near) + np.int32(dz > -level) + np.int32(dz > level) + np.int32(dz > near)
            cell_of[m] = band * _LEVELS + tier if (across < outer) & (dz * dz < outer) else -1
        sums[:] = 0
        for m in range(len(xs)):
            if cell_of[m] >= 0:
                _add(sums[cell_of[m]], nearby[m])
        for cell in range(cells):
            _summarise(sums[cell], anchor, out[n, cell * _SUMMARY :])
        for ring in range(_RINGS):
            colours[:] = 0
            for cell in range(ring * _LEVELS + (ring > 0), (ring + 1) * _LEVELS - (ring > 0)):
                _add(colours, sums[cell, _MOMENTS:])
            _colour_shares(colours, out[n, cells * _SUMMARY + ring * _COLOURS :])
    return out


@njit(cache=True, inline="always")
def _add(total: Singles, term: Singles) -> None:
    for index in range(len(total)):
        total[index] += term[index]


@njit(cache=True)
def _within(anchors: Singles, own_region: Indices, region: Indices, terms: Singles, heights: Floats) -> Singles:
    """Summarises the region that each anchor lies in, with how far that reaches above and below it."""
    sums = np.zeros((len(terms), _TERMS), np.float32)
    lowest, highest = np.full(len(terms), np.inf), np.full(len(terms), -np.inf)
    for patch, own in enumerate(region):
        _add(sums[own], terms[patch])
        lowest[own], highest[own] = min(lowest[own], heights[patch]), max(highest[own], heights[patch])
    out = np.zeros((len(anchors), _REGION), np.float32)
    for n, own in enumerate(own_region):
        _summarise(sums[own], anchors[n], out[n])
        _colour_shares(sums[own, _MOMENTS:], out[n, _SUMMARY:])
        out[n, -2], out[n, -1] = _softened(anchors[n, 2] - lowest[own]), _softened(highest[own] - anchors[n, 2])
    return out
