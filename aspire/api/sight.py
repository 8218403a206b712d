"""Decides what a perception provider is handed, which is what keeps the tracks apart."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from aspire import plugins
from aspire.api.boxes import grid_in, that_fill
from aspire.contracts.protocols import Adapter, Moment
from aspire.contracts.providers import Box, BoxSegmenter, Frame, Match, Segmenter
from aspire.contracts.trials import SIM_MASKS, Conditions


class Sight(Protocol):
    """Finds objects in what a camera shows now."""

    def segment_text(self, camera: str, text: str) -> Sequence[Match]: ...

    def segment_points(self, camera: str, pixels: Sequence[tuple[int, int]]) -> Sequence[Match]: ...


def sight_of(adapter: Adapter, conditions: Conditions) -> Sight:
    """Only `sim-masks` gets the simulator. Every other provider, ours or not, gets frames."""
    provider = plugins.load("segmenters", conditions.perception)
    if conditions.perception == SIM_MASKS:
        privileged: Sight = provider(adapter)
        return privileged
    return _PixelSight(adapter, provider(adapter.chains, conditions.perception_data))


def in_box(sight: Sight, camera: str, box: Box) -> Sequence[Match]:
    """Returns what a box is drawn around, with any provider."""
    if isinstance(sight, _PixelSight) and isinstance(sight.segmenter, BoxSegmenter):
        return sight.segmenter.segment_box(sight.frame(camera), box)
    return that_fill(box, sight.segment_points(camera, grid_in(box)))


def frame_of(moment: Moment, camera: str) -> Frame:
    """Reads a camera's images now, so that nothing in the result leads back to the adapter."""
    seen = moment.camera(camera)
    images = np.array(seen.rgb), np.array(seen.depth_m)
    return Frame(camera, *images, seen.intrinsics, seen.camera_pose.as_matrix(), moment.robot_state)


class _PixelSight:
    def __init__(self, adapter: Adapter, segmenter: Segmenter) -> None:
        self._adapter, self.segmenter = adapter, segmenter
        self._frames: dict[str, tuple[Moment, Frame]] = {}

    def segment_text(self, camera: str, text: str) -> Sequence[Match]:
        return self.segmenter.segment_text(self.frame(camera), text)

    def segment_points(self, camera: str, pixels: Sequence[tuple[int, int]]) -> Sequence[Match]:
        return self.segmenter.segment_points(self.frame(camera), pixels)

    def frame(self, camera: str) -> Frame:
        moment = self._adapter.now()
        if camera not in self._frames or self._frames[camera][0] is not moment:
            self._frames[camera] = moment, frame_of(moment, camera)
        return self._frames[camera][1]
