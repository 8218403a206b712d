"""Finds in a frame every object and part that a network knows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from aspire.contracts.protocols import Appearance
from aspire.providers.exemplar.familiarity import familiar
from aspire.providers.exemplar.features import Singles, describe, stand_ins
from aspire.providers.exemplar.instances import group
from aspire.providers.exemplar.network import probabilities
from aspire.providers.exemplar.patches import Flags, Indices, Patches
from aspire.providers.exemplar.regions import Joints, links_by_strength, members_of
from aspire.providers.exemplar.stored import Kind, Learned

_SMOOTHING_ROUNDS = 4
_SURE, _FEWEST_PIXELS, _LEAST_SHARE, _LEAST_KNOWN = 0.6, 20, 0.05, 0.3


class Sighting(NamedTuple):
    """Some patches that are one object or part, with a confidence from 0 to 1."""

    appearance: Appearance
    confidence: float
    members: Indices


def recognise(networks: Sequence[Learned], patches: Patches, joints: Joints) -> Iterator[Sighting]:
    """Yields each object, followed by its parts."""
    stand_in = stand_ins(patches, joints)
    judged, row = np.unique(stand_in, return_inverse=True)
    features = describe(patches, joints, judged, stand_in)
    for learned in networks:
        beliefs = probabilities(learned.layers, features)
        known = familiar(learned.usual, features, beliefs.argmax(axis=1))
        yield from _things(learned, patches, joints, beliefs[row], known[row])


def _things(learned: Learned, patches: Patches, joints: Joints, beliefs: Singles, known: Flags) -> Iterator[Sighting]:
    # The last column stands for the background.
    owners = np.array([nesting[0] if nesting else len(learned.kinds) for nesting in learned.classes])
    to_owner = csr_array((np.ones(len(owners), np.float32), (owners, np.arange(len(owners)))))
    votes = _smoothed(patches, joints, np.ascontiguousarray((to_owner @ beliefs.T).T))
    winners = votes.argmax(axis=1)
    links = links_by_strength(patches, joints)
    for members in members_of(winners):
        owner = winners[members[0]]
        if owner == len(learned.kinds):
            continue
        classes = np.flatnonzero(owners == owner).tolist()
        for whole in _sightings(learned.kinds[owner], patches, links, members, votes[:, owner]):
            if np.average(known[whole.members], weights=patches.pixels[whole.members]) < _LEAST_KNOWN:
                continue
            yield whole
            shares = beliefs[whole.members][:, classes]
            for part in sorted({part for one in classes for part in learned.classes[one][1:]}):
                belief = np.zeros(len(patches), np.float32)
                belief[whole.members] = shares[:, [part in learned.classes[one] for one in classes]].sum(axis=1)
                belief[whole.members] /= shares.sum(axis=1)
                found = _sightings(learned.kinds[part], patches, links, np.flatnonzero(belief > 0.5), belief)
                yield from sorted(found, key=lambda one: -patches.pixels[one.members].sum())[:1]


def _smoothed(patches: Patches, joints: Joints, votes: Singles) -> Singles:
    one, other = np.vstack([patches.links, patches.links[:, ::-1]]).T
    weights = np.tile(0.02 + 0.2 * joints.clump + 0.3 * joints.body + 0.5 * joints.surface, 2)
    weights *= np.minimum(patches.pixels[other] / patches.pixels[one], 1.5)
    neighbours = csr_array((weights.astype(np.float32), (one, other)), shape=(len(patches),) * 2)
    smoothed, total = votes, 1 + neighbours.sum(axis=1)[:, None]
    for _ in range(_SMOOTHING_ROUNDS):
        smoothed = (votes + neighbours @ smoothed) / total
    return smoothed


def _sightings(kind: Kind, patches: Patches, links: Indices, members: Indices, belief: Singles) -> Iterator[Sighting]:
    if patches.pixels[members].sum() < _FEWEST_PIXELS:
        return
    for own in group(patches.position, links, members, 1.08 * kind.size_m + 0.005):
        pixels = patches.pixels[own]
        confidence = float((belief[own] * pixels).sum() / pixels.sum())
        share = (pixels * patches.pixel_m[own] ** 2).sum() / kind.area_m2
        if confidence > _SURE and pixels.sum() >= _FEWEST_PIXELS and share > _LEAST_SHARE:
            yield Sighting(kind.appearance, confidence, own)
