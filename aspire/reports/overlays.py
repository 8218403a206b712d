"""Draws masks, grasps and paths on a camera's frame."""

from itertools import cycle

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from aspire.contracts.geometry import Pose
from aspire.contracts.observation import CameraObservation
from aspire.contracts.values import Floats
from aspire.reports.sheets import write
from aspire.scene.transforms import apply, project

_COLOURS = ("lime", "magenta", "orange", "deepskyblue", "yellow", "violet")
_TINT = 90
_FINGER_M, _STEM_M = 0.03, 0.07
_NEAREST_M = 0.01


class Marked:
    """An image to tint masks on. Each takes the next colour, so the best one is green."""

    def __init__(self, rgb: NDArray[np.uint8]) -> None:
        self.image = Image.fromarray(rgb).copy()
        self._pen = ImageDraw.Draw(self.image)
        self._colours = cycle(_COLOURS)
        self._legend_lines = 0

    def mask(self, mask: NDArray[np.bool_], label: str) -> None:
        """Tints a mask and outlines it."""
        opacity = np.where(mask, _TINT, 255 * ndimage.binary_dilation(mask, iterations=2)).astype(np.uint8)
        self.image.paste(self._listed(label), mask=Image.fromarray(opacity))

    def _listed(self, label: str) -> str:
        colour = next(self._colours)
        write(self._pen, (8, 6 + 20 * self._legend_lines), label, colour)
        self._legend_lines += 1
        return colour


class Overlay(Marked):
    """A camera's frame, on which things in space can be drawn too."""

    def __init__(self, camera: CameraObservation) -> None:
        super().__init__(camera.rgb)
        self._camera = camera

    def grasp(self, pose: Pose, across: Floats, label: str) -> None:
        """Draws two fingers and their stem. `across` leads from one finger to the other, in the tool's frame."""
        colour, back = self._listed(label), np.array([0, 0, -1.0])
        fingers = np.array([across / 2, across / 2 + _FINGER_M * back, -across / 2 + _FINGER_M * back, -across / 2])
        for points in (fingers, np.array([_FINGER_M * back, _STEM_M * back])):
            self.path(apply(pose.as_matrix(), points), colour)

    def path(self, points: Floats, colour: str) -> None:
        """Draws a line through base-frame points."""
        self._pen.line([(x, y) for x, y, depth in project(points, self._camera) if depth > _NEAREST_M], colour, 3)

    def ring(self, point: Floats, colour: str) -> None:
        """Marks a base-frame point."""
        ((x, y, depth),) = project(point[None], self._camera)
        if depth > _NEAREST_M:
            self._pen.circle((x, y), 7, outline=colour, width=2)
