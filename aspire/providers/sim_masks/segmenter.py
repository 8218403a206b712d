"""Matches queries to the visible pixels of the simulator's objects and parts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.observation import Segmentation
from aspire.contracts.protocols import Simulator
from aspire.contracts.values import defer
from aspire.providers.sim_masks.phrases import match


class SimMasks:
    """Ties are broken by what the image shows, so that the order says nothing about which instance is which."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator

    def segment_text(self, camera: str, text: str) -> list[Segmentation]:
        wanted = [appearance for appearance in self._simulator.appearances() if match(text, appearance)]
        ranked = sorted(
            self._simulator.visible_items(camera, wanted),
            key=lambda item: (-match(text, item[0]), -np.count_nonzero(item[1]), item[1].argmax()),
        )
        return _segmentations([(match(text, look), mask) for look, mask in ranked], text, camera)

    def segment_points(self, camera: str, pixels: Sequence[tuple[int, int]]) -> list[Segmentation]:
        """Scores each object and part by the share of the pixels on it. A part comes before its object."""
        columns, rows = np.array(pixels).T
        items = self._simulator.visible_items(camera, self._simulator.appearances())
        hit = [(float(mask[rows, columns].mean()), mask) for _, mask in items if mask[rows, columns].any()]
        hit.sort(key=lambda item: (-item[0], np.count_nonzero(item[1]), item[1].argmax()))
        return _segmentations(hit, "points", camera)


def _segmentations(ranked: Sequence[tuple[float, NDArray[np.bool_]]], label: str, camera: str) -> list[Segmentation]:
    """No two scores are equal, as with a real segmenter: programs sort pairs of a score and a mask."""
    return [_segmentation(mask, label, score * (1 - rank / 1000), camera) for rank, (score, mask) in enumerate(ranked)]


def _segmentation(mask: NDArray[np.bool_], label: str, score: float, camera: str) -> Segmentation:
    columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    box = (int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)
    # The host keeps every mask until the episode ends, and most are never read, so it keeps them as bits.
    bits, shape = np.packbits(mask, axis=1), mask.shape
    unpacked = defer(lambda: np.unpackbits(bits, axis=1, count=shape[1]).view(np.bool_))
    return Segmentation(unpacked, label, score, camera, f"camera/{camera}", box)
