"""Finds again what was clicked on, by its colours and its size."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from aspire.contracts.values import Floats
from aspire.providers.exemplar.colours import palette
from aspire.providers.exemplar.instances import group
from aspire.providers.exemplar.patches import Flags, Indices, Patches
from aspire.providers.exemplar.recognition import Sighting
from aspire.providers.exemplar.regions import Joints, bare_table, links_by_strength, members_of, regions
from aspire.providers.exemplar.stored import Example

FEWEST_PIXELS = 30

_HEADINGS = np.array([np.cos(_TURNS := np.linspace(0, np.pi, 12, endpoint=False)), np.sin(_TURNS)])
_SLACK_M = 0.005
# By what share of each of `measures` a thing may look larger, and smaller, as it does when partly hidden.
_LARGER, _SMALLER = np.array([0.2, 0.35, 0.15, 0.35]), np.array([0.3, 0.5, 0.3, 1.2])
# And by what share of its greatest extent. A tilt makes a flat thing higher, and turns sides upward.
_BY_TILT = np.array([0.03, 0.03, 0.12, 0.2])
_LOW_M = 0.02
_UNLIKE = 0.1
_SURE, _SAME = 0.55, 0.88
# Other lights, as gains of red, green and blue. The further one is from the taught light, the more it counts against.
_TINTS = (1, 0.93, 1.07, 0.85, 1.15)
_LIGHTS = np.array([np.multiply((red, 1, blue), gain) for gain, red, blue in product((1, 0.65, 1.4), _TINTS, _TINTS)])
_DOUBT_OF_LIGHTS = 0.025 * np.abs(np.log(_LIGHTS)).mean(axis=1) + 0.1 * np.log(_LIGHTS).std(axis=1)


def measures(patches: Patches, members: Indices) -> Floats:
    """Returns the length, width and height of some patches, and the side of a square as large as those facing up."""
    points = patches.position[members]
    widths = np.ptp(np.einsum("ni,ij->nj", points[:, :2], _HEADINGS), axis=0)
    # Patches' centres lie half a patch inside the outline.
    margin = np.median(np.sqrt(patches.pixels[members]) * patches.pixel_m[members])
    upward = np.clip((patches.normal[members, 2] - 0.5) / 0.35, 0, 1) / np.maximum(patches.to_camera[members, 2], 0.2)
    top = np.sqrt((upward * patches.pixels[members] * patches.pixel_m[members] ** 2).sum())
    return np.array([widths.max() + margin, widths.min() + margin, np.ptp(points[:, 2]), top])


def fits(shares: Floats, colours: Floats) -> Flags:
    """Returns which rows of a palette have a colour that is among a thing's `colours`."""
    return np.asarray(np.einsum("nc,c->n", shares, np.minimum(colours / 0.02, 1)) > 0.6)


@lru_cache(4096)
def _palettes(example: Example) -> Floats:
    """Returns an example's palette under each light."""
    return np.array([example.palette(light) for light in _LIGHTS])


def _alike_in_colour(example: Example, shares: Floats) -> float:
    unlike = (1 + _DOUBT_OF_LIGHTS - np.sqrt(shares * _palettes(example)).sum(axis=1)).min()
    return float(np.exp(-((unlike / _UNLIKE) ** 2)))


def _alike_in_size(example: Example, seen: Floats, top_m: float) -> float:
    taught = np.array(example.measures_m)
    lacking = taught - seen
    # From above, a thing shows no sides, but its top is still as high.
    lacking[2] = min(lacking[2], taught[2] - top_m)
    leeway = _BY_TILT * taught.max() + 0.001 + (0.4 * taught if example.flat else 0)  # Stains vary in size.
    larger = np.maximum(seen - taught - _SLACK_M, 0) / (taught * _LARGER + leeway)
    smaller = np.maximum(lacking - _SLACK_M, 0) / (taught * _SMALLER + 0.002 + example.flat * leeway)
    # The last term prefers the whole of a thing to most of it.
    return float(np.exp(-(larger**2 + smaller**2 + lacking.clip(0)).sum()))


@lru_cache(65_536)
def _are_rivals(one: Example, other: Example) -> bool:
    """Two names for what looks the same are not: chance would decide between them."""
    if one.name.lower() == other.name.lower() or one.flat != other.flat:
        return False
    return _alike_in_colour(one, _palettes(other)[0]) * _alike_in_size(one, np.array(other.measures_m), 0) < _SAME


class Search:
    """Looks for examples in one frame."""

    def __init__(self, examples: Sequence[Example], patches: Patches, joints: Joints) -> None:
        self._examples, self._patches, self._joints = examples, patches, joints
        self._shares = palette(patches.colour)

    def find(self, wanted: Sequence[Example]) -> Iterator[Sighting]:
        """Yields what resembles one of some examples more than any of another name, best first and without overlap."""
        taken = np.zeros(len(self._patches), np.bool_)
        candidates = [sighting for example in wanted for sighting in self._candidates(example)]
        for sighting in sorted(candidates, key=lambda one: -one.confidence):
            if not taken[sighting.members].any():
                taken[sighting.members] = True
                yield sighting

    @cached_property
    def _table(self) -> Flags:
        return bare_table(self._patches, self._joints)

    @cached_property
    def _bodies(self) -> list[Indices]:
        numbers = (regions(self._patches, joined) for joined in (self._joints.clump, self._joints.body))
        return [members for its in numbers for members in members_of(its) if len(members) > 1]

    def _candidates(self, example: Example) -> Iterator[Sighting]:
        """Tries what stands apart by its shape, and then what does by its colour."""
        patches, links = self._patches, links_by_strength(self._patches, self._joints)
        eligible = ~patches.on_robot & (patches.on_support == example.flat)
        # To a noisy camera, the lowest part of a thing is level with the table.
        low = patches.on_support & ~self._table & (example.measures_m[2] < _LOW_M)
        coloured = np.flatnonzero((eligible & ~self._table | low) & fits(self._shares, _palettes(example)[0]))
        size_m = float(np.linalg.norm(example.measures_m[:3])) * (2 if example.flat else 1) + _SLACK_M
        rivals = [other for other in self._examples if _are_rivals(example, other)]
        for members in [*self._bodies, *group(patches.position, links, coloured, size_m)]:
            if not eligible[members].any() or patches.pixels[members].sum() < FEWEST_PIXELS:
                continue
            resemblance = self._resemblance(example, members)
            confidence = resemblance * self._apartness(members) if resemblance > _SURE else 0
            if confidence > _SURE and all(self._resemblance(rival, members) <= resemblance for rival in rivals):
                yield Sighting(example.appearance, confidence, members)

    def _resemblance(self, example: Example, members: Indices) -> float:
        weights = self._patches.pixels[members]
        in_colour = _alike_in_colour(example, np.einsum("n,nc->c", weights / weights.sum(), self._shares[members]))
        if in_colour < _SURE:
            return 0.0
        return in_colour * _alike_in_size(
            example, measures(self._patches, members), self._patches.height[members].max()
        )

    def _apartness(self, members: Indices) -> float:
        """Is 1 for what touches nothing, and 0 for a piece of a larger thing, whose surface goes on in its colour."""
        patches, inside = self._patches, np.zeros(len(self._patches), np.bool_)
        inside[members] = True
        one, other = patches.links.T
        border = self._joints.clump & (inside[one] != inside[other])
        alike = np.abs(patches.colour[one[border]] - patches.colour[other[border]]).sum(axis=1) < 0.15
        doubts = 0.04 + 0.2 * alike + 0.3 * (alike & self._joints.surface[border])
        return float(max(1 - doubts.sum() / len(members) ** 0.5, 0))
