"""The provider `exemplar`."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from aspire.contracts.kinematics import ArmChain
from aspire.contracts.protocols import Appearance
from aspire.contracts.providers import Frame, Match
from aspire.contracts.trials import PerceptionData
from aspire.providers.clicks import under_pixels
from aspire.providers.exemplar.clicked import object_under
from aspire.providers.exemplar.likeness import Search
from aspire.providers.exemplar.patches import patches_of
from aspire.providers.exemplar.recognition import Sighting, recognise
from aspire.providers.exemplar.regions import joints_of
from aspire.providers.exemplar.sources import Taught, load, locate
from aspire.providers.phrases import match

_TABLE = Appearance(("table", "tabletop", "table top", "table surface", "work surface", "surface"), role="scenery")
_ROBOT = Appearance(("robot", "robot arm", "robotic arm", "arm"), role="scenery")
_GRIPPER = Appearance(("gripper", "robot gripper", "robot hand", "end effector"), role="scenery")
# The words decide the score, as on `sim-masks`, so programs that keep the matches near the best keep the same ones.
_WEIGHT_OF_DOUBT = 0.06


class ExemplarSegmenter:
    """Looks at each frame once, however many questions are asked about it."""

    locate = staticmethod(locate)

    def __init__(self, chains: Mapping[str, ArmChain], data: PerceptionData) -> None:
        self._chains, self._taught = chains, load(data)
        self._looks: dict[str, _Look] = {}

    def segment_text(self, frame: Frame, text: str) -> list[Match]:
        # "Block A" is no more than "block" to the matching of words, yet it must not find block B.
        literal = any(_spelt(text) == _spelt(example.name) for example in self._taught.examples)

        def fit(appearance: Appearance) -> float:
            return _spelt(text) in map(_spelt, appearance.names) if literal else match(text, appearance)

        def score(sighting: Sighting) -> float:
            return fit(sighting.appearance) * (1 - _WEIGHT_OF_DOUBT * (1 - sighting.confidence))

        look = self._look(frame)
        found = _once_each(sorted(look.sightings(fit), key=score, reverse=True), 0.5)
        return [Match(score(sighting), look.patches.mask(sighting.members)) for sighting in found]

    def segment_points(self, frame: Frame, pixels: Sequence[tuple[int, int]]) -> list[Match]:
        """Where it knows nothing, it goes by shape."""
        look = self._look(frame)
        in_range = {(x, y): patch for x, y in pixels if (patch := look.patches.of_pixel[y, x]) >= 0}
        clicked = list(in_range.values())
        under = [one for one in look.sightings(bool) if np.isin(clicked, one.members).any()]
        hit = [one.members for one in _once_each(under, 0.9)]
        known = len(hit)
        for pixel, patch in in_range.items():
            if not any(patch in members for members in hit):
                hit.append(object_under(look.patches, look.joints, [pixel]))
        if len(hit) > known + 1:  # They may be pieces of one thing, which something hides the middle of.
            hit.append(np.concatenate(hit[known:]))
        return under_pixels(map(look.patches.mask, hit), pixels)

    def _look(self, frame: Frame) -> "_Look":
        if frame.camera not in self._looks or self._looks[frame.camera].frame is not frame:
            self._looks[frame.camera] = _Look(frame, self._chains, self._taught)
        return self._looks[frame.camera]


def _spelt(name: str) -> str:
    return " ".join(name.lower().split()).removeprefix("the ")


def _once_each(sightings: Sequence[Sighting], same_from_iou: float) -> list[Sighting]:
    """Keeps the first of any that are the same thing, as they are when it has been taught twice."""
    kept: list[tuple[Sighting, set[int]]] = []
    for sighting in sightings:
        members = set(sighting.members.tolist())
        if all(len(members & other) < same_from_iou * len(members | other) for _, other in kept):
            kept.append((sighting, members))
    return [sighting for sighting, _ in kept]


class _Look:
    def __init__(self, frame: Frame, chains: Mapping[str, ArmChain], taught: Taught) -> None:
        self.frame, self._taught = frame, taught
        self.patches = patches_of(frame, chains)
        self.joints = joints_of(self.patches)

    def sightings(self, is_wanted: Callable[[Appearance], object]) -> list[Sighting]:
        """Does only the work that the wanted appearances need."""
        if not len(self.patches):
            return []
        networks, examples = self._taught
        clicked = [example for example in examples if is_wanted(example.appearance)]
        found = list(self._search.find(clicked)) if clicked else []
        if any(is_wanted(kind.appearance) for network in networks for kind in network.kinds):
            found += self._recognised
        return [one for one in [*found, *([] if networks else self._scenery())] if is_wanted(one.appearance)]

    @cached_property
    def _search(self) -> Search:
        return Search(self._taught.examples, self.patches, self.joints)

    @cached_property
    def _recognised(self) -> list[Sighting]:
        return list(recognise(self._taught.networks, self.patches, self.joints))

    def _scenery(self) -> list[Sighting]:
        """Returns what needs no teaching. A network knows these too, and more exactly."""
        patches = self.patches
        gripper = patches.on_robot & (patches.clearance[:, 1] < 0)
        scenery = {_TABLE: patches.on_support, _ROBOT: patches.on_robot, _GRIPPER: gripper}
        return [Sighting(appearance, 1.0, np.flatnonzero(own)) for appearance, own in scenery.items() if own.any()]
