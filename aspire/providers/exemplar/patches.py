"""Cuts a frame into patches of about a centimetre, none of which crosses an edge in depth or colour."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from aspire.contracts.kinematics import ArmChain
from aspire.contracts.observation import RobotState
from aspire.contracts.providers import Frame
from aspire.contracts.values import Floats
from aspire.providers.exemplar.depth import FARTHEST_M, LOWEST_M, relief_of
from aspire.providers.spheres import clusters_of
from aspire.scene.chains import link_frames
from aspire.scene.transforms import apply, rotate

Flags = NDArray[np.bool_]
Indices = NDArray[Any]

_PATCH_M = 0.009
_SMALLEST_CELL, _LARGEST_CELL = 8, 32
_ON_SUPPORT_M = 0.0015
_ON_ROBOT_M = 0.002
_FAR_FROM_ROBOT_M = 0.05
_NOTHING, _RAISED, _SUPPORT = 0, 1, 2
_OTHER_HUE = 80
_MOST_LINKS = 24
_SUMS = 13


@dataclass(frozen=True)
class Patches:
    """Each array but the first and the last has a row for each patch. Vectors are in the base frame.

    Attributes:
        of_pixel: The image of patch numbers, with -1 for what is out of range.
        colour: Mean RGB, from 0 to 1.
        texture: The standard deviation of its brightness.
        pixel_m: The width of a pixel there.
        to_camera: The unit vector toward the camera.
        height: Above the support, which is the table in most frames.
        clearance: From the arms and from the grippers, up to 5 cm. It is negative on them.
        links: The pairs of patches that touch, in the image and in depth.
    """

    of_pixel: Indices
    pixels: Floats
    position: Floats
    normal: Floats
    colour: Floats
    texture: Floats
    pixel_m: Floats
    to_camera: Floats
    height: Floats
    on_support: Flags
    clearance: Floats
    links: Indices

    def __len__(self) -> int:
        return len(self.pixels)

    @property
    def area(self) -> Floats:
        """As the camera sees it, in square metres."""
        return self.pixels * self.pixel_m**2

    @property
    def on_robot(self) -> Flags:
        return np.asarray((self.clearance.min(axis=1) < 0) & ~self.on_support)

    def mask(self, members: Indices) -> Flags:
        """Returns the pixels of some patches."""
        chosen = np.zeros(len(self) + 1, np.bool_)
        chosen[members] = True
        return chosen.take(self.of_pixel)


def patches_of(frame: Frame, chains: Mapping[str, ArmChain]) -> Patches:
    """Cuts a frame up, and measures each patch."""
    depth_m, noise, support = relief_of(frame)
    camera, focal = frame.camera_in_base, frame.intrinsics[0, 0]
    pixel_to_ray = np.linalg.inv(frame.intrinsics)
    # At a pixel (column, row, 1), a height is a row of these times the pixel and the depth, plus the camera's own.
    planes = np.array([support, [0, 0, 1, 0]])
    layers = _layers(depth_m, planes @ camera[:, :3] @ pixel_to_ray, planes @ camera[:, 3], noise)
    of_pixel, sums, patch_layers = _grow(depth_m, frame.rgb, layers, focal, noise)

    pixels, means = sums[:, 0], sums[:, 1:] / sums[:, :1]
    column, row, nearness, cc, cr, rr, cn, rn = means[:, :8].T
    # The plane through a patch, as inverse depth over the image. The added spread turns slivers toward the camera.
    cc, cr, rr = cc - column**2 + 0.05, cr - column * row, rr - row**2 + 0.05
    cn, rn = cn - column * nearness, rn - row * nearness
    by_column, by_row = (cn * rr - rn * cr) / (cc * rr - cr**2), (rn * cc - cn * cr) / (cc * rr - cr**2)
    slopes = np.column_stack([by_column, by_row, nearness - by_column * column - by_row * row])
    seen = rotate(np.column_stack([column, row, np.ones_like(row)]), pixel_to_ray.astype(np.float64))
    position, colour = apply(camera, seen / nearness[:, None]), means[:, 8:11] / 255
    return Patches(
        of_pixel=of_pixel,
        pixels=pixels,
        position=position,
        normal=_unit(-rotate(slopes, camera[:3, :3] @ frame.intrinsics.T)),
        colour=colour,
        texture=np.sqrt(np.maximum(means[:, 11] / 765**2 - colour.mean(axis=1) ** 2, 0)),
        pixel_m=1 / (nearness * focal),
        to_camera=_unit(camera[:3, 3] - position),
        height=np.einsum("ni,i->n", position, support[:3]) + support[3],
        on_support=patch_layers == _SUPPORT,
        clearance=_clearance(position, chains, frame.robot_state),
        links=_links(of_pixel, depth_m, len(sums), focal, noise),
    )


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _clearance(positions: Floats, chains: Mapping[str, ArmChain], state: RobotState) -> Floats:
    clearance = np.full((len(positions), 2), _FAR_FROM_ROBOT_M)
    for arm, clusters in clusters_of(chains, state).items():
        frames = link_frames(chains[arm], state.joint_positions[arm])
        for cluster in clusters:
            spheres, is_gripper = cluster.placed(frames), int(cluster.link == len(chains[arm].axes))
            centres, radii = spheres[:, :3], spheres[:, 3] + cluster.shortfall_m + _ON_ROBOT_M
            reach = radii.max() + _FAR_FROM_ROBOT_M
            near = ((positions > centres.min(axis=0) - reach) & (positions < centres.max(axis=0) + reach)).all(axis=1)
            gaps = (cdist(positions[near], centres) - radii).min(axis=1)
            clearance[near, is_gripper] = np.minimum(clearance[near, is_gripper], gaps)
    return clearance


@njit(cache=True)
def _layers(depth_m: NDArray[np.float32], slopes: Floats, camera_heights: Floats, noise: float) -> NDArray[np.uint8]:
    layers = np.empty(depth_m.shape, np.uint8)
    for row in range(depth_m.shape[0]):
        for column in range(depth_m.shape[1]):
            depth = depth_m[row, column]
            rise = slopes[0, 0] * column + slopes[0, 1] * row + slopes[0, 2]
            z = (slopes[1, 0] * column + slopes[1, 1] * row + slopes[1, 2]) * depth + camera_heights[1]
            level = abs(rise * depth + camera_heights[0]) < _ON_SUPPORT_M + 3 * noise * depth * depth * abs(rise)
            in_range = (depth > 0) & (depth < FARTHEST_M) & (z > LOWEST_M)
            layers[row, column] = (_SUPPORT if level else _RAISED) if in_range else _NOTHING
    return layers


@njit(cache=True, inline="always")
def _largest_step(depth: float, focal: float, noise: float) -> float:
    """Returns how far the depths of two neighbouring pixels of one surface can differ."""
    return 0.001 + 4 * depth / focal + 2 * noise * depth * depth


@njit(cache=True)
def _grow(
    depth_m: NDArray[np.float32], rgb: NDArray[np.uint8], layers: NDArray[np.uint8], focal: float, noise: float
) -> tuple[Indices, Floats, NDArray[np.uint8]]:
    """Floods each patch from its first pixel, within one cell of a grid. A crumb joins the most similar neighbour.

    Returns:
        The image of patch numbers. For each patch, the sums over its pixels of: 1, column, row, inverse depth, five of
        their products, red, green, blue, and the square of those three's sum. Each patch's layer.
    """
    height, width = depth_m.shape
    of_pixel = np.full((height, width), -1, np.int32)
    sums, patch_layers = np.empty((height * width, _SUMS)), np.empty(height * width, np.uint8)
    queue, touched = np.empty((_LARGEST_CELL**2, 2), np.int64), np.empty(4 * _LARGEST_CELL**2, np.int32)
    count = 0
    for first_row in range(height):
        for first_column in range(width):
            layer = layers[first_row, first_column]
            if layer == _NOTHING or of_pixel[first_row, first_column] >= 0:
                continue
            depth = depth_m[first_row, first_column]
            cell = _LARGEST_CELL if layer == _SUPPORT else _SMALLEST_CELL
            while cell < _LARGEST_CELL and cell * depth / focal < _PATCH_M:
                cell *= 2
            top, left = first_row // cell * cell, first_column // cell * cell
            bottom, right = min(top + cell, height), min(left + cell, width)
            step = _largest_step(depth, focal, noise)
            of_pixel[first_row, first_column] = count
            queue[0, 0], queue[0, 1] = first_row, first_column
            done, size, neighbours = 0, 1, 0
            red = green = blue = squares = 0
            cs = rs = ccs = crs = rrs = 0
            ns = cns = rns = 0.0
            while done < size:
                row, column = queue[done, 0], queue[done, 1]
                done += 1
                before = red + green + blue
                red, green, blue = red + rgb[row, column, 0], green + rgb[row, column, 1], blue + rgb[row, column, 2]
                squares += (red + green + blue - before) ** 2
                depth = depth_m[row, column]
                nearness = 1.0 / depth
                cs, rs, ccs, crs, rrs = cs + column, rs + row, ccs + column**2, crs + column * row, rrs + row**2
                ns, cns, rns = ns + nearness, cns + column * nearness, rns + row * nearness
                # Colours are compared with the running mean, times `done` so as to need no division.
                tolerance = 25 * done + (red + green + blue) // 7
                for y, x in ((row, column + 1), (row + 1, column), (row, column - 1), (row - 1, column)):
                    if not (0 <= y < height and 0 <= x < width) or of_pixel[y, x] == count:
                        continue
                    if layers[y, x] != layer or abs(depth_m[y, x] - depth) > step:
                        continue
                    if of_pixel[y, x] >= 0:
                        touched[neighbours] = of_pixel[y, x]
                        neighbours += 1
                    elif top <= y < bottom and left <= x < right:
                        unlike = abs(rgb[y, x, 0] * done - red) + abs(rgb[y, x, 1] * done - green)
                        if unlike + abs(rgb[y, x, 2] * done - blue) < tolerance:
                            of_pixel[y, x] = count
                            queue[size, 0], queue[size, 1] = y, x
                            size += 1
            owner, least = count, np.inf
            for other in touched[: neighbours if size < (12 if layer == _SUPPORT else cell * cell // 8) else 0]:
                share = size / sums[other, 0]
                dr, dg, db = (
                    sums[other, 9] * share - red,
                    sums[other, 10] * share - green,
                    sums[other, 11] * share - blue,
                )
                gap, in_hue = abs(dr) + abs(dg) + abs(db), max(dr, dg, db) - min(dr, dg, db)
                if gap < least and in_hue < _OTHER_HUE * size and sums[other, 0] < 2 * cell * cell:
                    owner, least = other, gap
            if owner == count:
                sums[count], patch_layers[count] = 0, layer
                count += 1
            else:
                for member in range(size):
                    of_pixel[queue[member, 0], queue[member, 1]] = owner
            found = (1.0 * size, 1.0 * cs, 1.0 * rs, ns, 1.0 * ccs, 1.0 * crs, 1.0 * rrs, cns, rns)
            for index, term in enumerate((*found, 1.0 * red, 1.0 * green, 1.0 * blue, 1.0 * squares)):
                sums[owner, index] += term
    return of_pixel, sums[:count].copy(), patch_layers[:count].copy()


@njit(cache=True)
def _links(of_pixel: Indices, depth_m: NDArray[np.float32], count: int, focal: float, noise: float) -> Indices:
    partners, known = np.empty((count, _MOST_LINKS), np.int32), np.zeros(count, np.int32)
    links, total = np.empty((count * _MOST_LINKS, 2), np.int32), 0
    for row in range(1, of_pixel.shape[0]):
        for column in range(1, of_pixel.shape[1]):
            own = of_pixel[row, column]
            for y, x in ((row, column - 1), (row - 1, column)):
                if of_pixel[y, x] == own:
                    continue
                early, late = min(own, of_pixel[y, x]), max(own, of_pixel[y, x])
                if early < 0 or abs(depth_m[y, x] - depth_m[row, column]) > _largest_step(depth_m[y, x], focal, noise):
                    continue
                slot = 0
                while slot < known[late] and partners[late, slot] != early:
                    slot += 1
                if slot == known[late] < _MOST_LINKS:
                    partners[late, slot], links[total, 0], links[total, 1] = early, early, late
                    known[late] += 1
                    total += 1
    return links[:total].copy()
