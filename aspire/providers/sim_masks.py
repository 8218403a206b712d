"""Text segmentation from the simulator's own masks: what a perfect segmenter would give, and no more."""

import re

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.observation import Segmentation
from aspire.contracts.protocols import Appearance, Simulator
from aspire.contracts.values import defer

_FILLERS = frozenset({"a", "an", "and", "of", "the"})
_NAMED, _DESCRIBED = 1.0, 0.7


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower())) - _FILLERS


def match(text: str, appearance: Appearance) -> float:
    """Scores a query against an object: 1 for one of its names, less for a description that fits, else 0."""
    query = _words(text)
    if any(query == _words(name) for name in appearance.names):
        return _NAMED
    nouns = {name.split()[-1] for name in appearance.names}
    fitting = _words(" ".join([*appearance.names, *appearance.words]))
    return _DESCRIBED if query & nouns and query <= fitting else 0.0


class SimMasks:
    """Matches text to the visible pixels of the simulator's objects and parts."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator

    def segment_text(self, camera: str, text: str) -> list[Segmentation]:
        wanted = [appearance for appearance in self._simulator.appearances() if match(text, appearance)]
        # Ties are broken by what the image shows, so that the order says nothing about which instance is which.
        ranked = sorted(
            self._simulator.visible_items(camera, wanted),
            key=lambda item: (-match(text, item[0]), -np.count_nonzero(item[1]), item[1].argmax()),
        )
        return [_segmentation(mask, look.names[0], match(text, look), camera) for look, mask in ranked]


def _segmentation(mask: NDArray[np.bool_], label: str, score: float, camera: str) -> Segmentation:
    columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    box = (int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)
    # The host keeps every mask until the episode ends, and most are never read, so it keeps them as bits.
    bits, shape = np.packbits(mask, axis=1), mask.shape
    unpacked = defer(lambda: np.unpackbits(bits, axis=1, count=shape[1]).view(np.bool_))
    return Segmentation(unpacked, label, score, camera, f"camera/{camera}", box)
