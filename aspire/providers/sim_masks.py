"""Segmentation from the simulator's own masks: what a perfect segmenter would give, and no more."""

from collections.abc import Sequence

import numpy as np

from aspire.contracts.protocols import Simulator
from aspire.contracts.providers import Match
from aspire.providers.clicks import under_pixels
from aspire.providers.phrases import match


class SimMasks:
    """Ties are broken by what the image shows, so that the order says nothing about which instance is which."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator

    def segment_text(self, camera: str, text: str) -> list[Match]:
        wanted = [appearance for appearance in self._simulator.appearances() if match(text, appearance)]
        found = [Match(match(text, look), mask) for look, mask in self._simulator.visible_items(camera, wanted)]
        return sorted(found, key=lambda one: (-one.score, -np.count_nonzero(one.mask), one.mask.argmax()))

    def segment_points(self, camera: str, pixels: Sequence[tuple[int, int]]) -> list[Match]:
        items = self._simulator.visible_items(camera, self._simulator.appearances())
        return under_pixels((mask for _, mask in items), pixels)
