"""Spoils a rendered frame as a stereo depth camera would. It is a model, fitted to no real camera."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from aspire.contracts.providers import Frame

# A RealSense D435 has its lenses 50 mm apart and a focal length of 445 pixels, and matches to 0.08 of a pixel.
_BASELINE_M = 0.05
_NOISE_AT_1_M = 0.08 / (445 * _BASELINE_M)
_DEPTH_UNIT_M = 0.001


def with_sensor_noise(frame: Frame, random: np.random.Generator, strength: float = 1.0) -> Frame:
    """Adds lumpy depth noise, ragged outlines, shadows beside near things, holes, and blur and grain in colour."""
    height, width = frame.depth_m.shape

    def lumps(pixels: int) -> NDArray[np.float32]:
        coarse = random.standard_normal((height // pixels + 1, width // pixels + 1), np.float32)
        return np.asarray(cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC), np.float32) / 0.87

    rows, columns = np.indices((height, width), np.float32)
    shaken = columns + 0.6 * strength * lumps(4), rows + 0.6 * strength * lumps(4)
    depth_m = np.asarray(cv2.remap(frame.depth_m, *shaken, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE))
    # Where the second lens sees a pixel. It does not, if something nearer and further right lands there first.
    matched = columns - frame.intrinsics[0, 0] * _BASELINE_M * strength / np.maximum(depth_m, 0.3)
    shadowed = matched > np.minimum.accumulate(matched[:, ::-1], axis=1)[:, ::-1] + 1
    depth_m = depth_m + strength * _NOISE_AT_1_M * depth_m**2 * lumps(5)
    depth_m = np.where(shadowed | (lumps(8) * strength > 2), 0, np.round(depth_m / _DEPTH_UNIT_M) * _DEPTH_UNIT_M)
    grain = cv2.resize(random.standard_normal((height // 2, width // 2, 3), np.float32), (width, height))
    rgb = cv2.GaussianBlur(frame.rgb, (3, 3), 0.6 * strength) + 4 * strength * grain
    return replace(frame, rgb=rgb.clip(0, 255).astype(np.uint8), depth_m=depth_m.astype(np.float32))
