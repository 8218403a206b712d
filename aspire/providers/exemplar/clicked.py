"""Learns an object from clicks on it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from aspire.contracts.errors import InputError
from aspire.contracts.kinematics import ArmChain
from aspire.contracts.providers import Frame
from aspire.providers.exemplar.colours import palette
from aspire.providers.exemplar.likeness import FEWEST_PIXELS, fits, measures
from aspire.providers.exemplar.patches import Flags, Indices, Patches, patches_of
from aspire.providers.exemplar.regions import Joints, bare_table, joints_of, members_of, regions
from aspire.providers.exemplar.stored import Example, write_example

_COLOUR_STEPS = 10


def teach_by_clicks(
    folder: Path, name: str, frame: Frame, chains: Mapping[str, ArmChain], pixels: Sequence[tuple[int, int]]
) -> tuple[Example, Flags]:
    """Adds the object under some (column, row) pixels to a folder. Returns the example, and the mask it came from."""
    patches = patches_of(frame, chains)
    height, width = patches.of_pixel.shape
    joints = joints_of(patches)
    for column, row in pixels:
        if not (0 <= column < width and 0 <= row < height):
            raise InputError(f"{column},{row} is outside the image: x runs to {width - 1} and y to {height - 1}.")
        if obstacle := _instead_of_an_object(patches, joints, patches.of_pixel[row, column]):
            raise InputError(f"At {column},{row} there is {obstacle}. Click well inside the object.")
    members = object_under(patches, joints, pixels)
    flat = bool(patches.on_support[members].all())
    members = members[patches.on_support[members] == flat]
    if patches.pixels[members].sum() < FEWEST_PIXELS:
        raise InputError(f"What lies there covers fewer than {FEWEST_PIXELS} pixels. Bring it nearer to the camera.")
    sizes = measures(patches, members).round(4).tolist()
    example = Example(name=name, colours=_colours(patches, members), measures_m=sizes, flat=flat)
    write_example(folder, example)
    return example, patches.mask(members)


def object_under(patches: Patches, joints: Joints, pixels: Sequence[tuple[int, int]]) -> Indices:
    """Returns the bodies under some pixels, with those that touch them and are small or of the same colours."""
    clicked = [patch for column, row in pixels if (patch := patches.of_pixel[row, column]) >= 0]
    body, clump = regions(patches, joints.body), regions(patches, joints.clump)
    inside, shares = np.isin(body, body[clicked]), palette(patches.colour)
    fitting = fits(shares, np.average(shares[inside], axis=0, weights=patches.pixels[inside]))
    touching, size = np.flatnonzero(np.isin(clump, clump[clicked]) & ~inside), patches.pixels[inside].sum()
    for members in (touching[piece] for piece in members_of(body[touching])):
        share = patches.pixels[members].sum() / size
        inside[members] = share < 0.25 or (share < 1.5 and fitting[members].mean() > 0.8)
    return np.flatnonzero(inside)


def _instead_of_an_object(patches: Patches, joints: Joints, patch: int) -> str:
    if patch < 0:
        return "no depth, or something out of range"
    if patches.on_robot[patch]:
        return "the robot"
    return "the table" if bare_table(patches, joints)[patch] else ""


def _colours(patches: Patches, members: Indices) -> tuple[tuple[int, int, int, float], ...]:
    steps = np.unique(np.floor(np.sqrt(patches.colour[members]) * _COLOUR_STEPS), axis=0, return_inverse=True)[1]
    colours = []
    for alike in (members[piece] for piece in members_of(steps)):
        red, green, blue = (255 * np.average(patches.colour[alike], axis=0, weights=patches.pixels[alike])).round()
        share = patches.pixels[alike].sum() / patches.pixels[members].sum()
        colours.append((int(red), int(green), int(blue), round(float(share), 5) or 1e-5))
    return tuple(colours)
