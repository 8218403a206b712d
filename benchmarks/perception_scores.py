"""Scores a provider's masks against the simulator's, for the phrases of a task's instruction."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from scipy import ndimage

from aspire.api.perception import estimate_geometry
from aspire.contracts.geometry import PointCloud
from aspire.providers.phrases import match
from aspire.scene.transforms import apply, unproject

# Each is asked for where the instruction has it.
NAMES = [
    *("alphabet soup", "tomato sauce", "bbq sauce", "ketchup", "salad dressing", "wine bottle", "milk", "orange juice"),
    *("cream cheese", "butter", "chocolate pudding", "bowl", "ramekin", "plate", "basket", "stove", "cabinet", "rack"),
    *("white mug", "red mug", "yellow and white mug", "cup", "moka pot", "pan", "microwave", "book", "caddy"),
    *("back compartment", "red cube", "green cube", "square nut", "square peg", "spill", "hammer", "table"),
]
# What an instruction names in other words, and the parts that it cannot be carried out without.
IMPLIED = {
    r"cookies? box": ["cookie box"],
    r"the bottle": ["bottle"],
    r"(top) layer|(middle|bottom) (?:layer|drawer)": ["cabinet", "{} drawer", "{} drawer handle"],
    r"top of the (?:drawer|wooden cabinet|cabinet)|on the wooden cabinet": ["cabinet", "cabinet top"],
    r"turn (?:on|off)": ["stove knob"],
    r"on the stove|on it": ["stove burner"],
    r"microwave and close": ["microwave door"],
    r"pot by its two handles": ["pot", "pot handle"],
    r"its handle": ["hammer handle"],
}
FOUND_FROM_IOU = 0.5


def phrases_of(instruction):
    """Returns the objects and parts that an instruction names."""
    text = instruction.lower()
    phrases = [name for name in NAMES if re.search(rf"\b{name}s?\b", text)]
    for pattern, implied in IMPLIED.items():
        if found := re.search(pattern, text):
            phrases += [phrase.format(*filter(None, found.groups())) for phrase in implied]
    return list(dict.fromkeys(phrases))


def overlap(one, other):
    """Returns the IoU of two masks."""
    return np.count_nonzero(one & other) / np.count_nonzero(one | other)


def centre(frame, mask):
    """Returns the position that `localize_object` would give, or infinity where the mask has no depth."""
    pixels = np.flatnonzero(mask & (frame.depth_m > 0)).astype(np.int32)
    points = apply(frame.camera_in_base, unproject(pixels, frame.depth_m, frame.intrinsics))
    return estimate_geometry(None, PointCloud(points, "base")).pose.position if len(points) else np.full(3, np.inf)


@dataclass
class Scores:
    """Sums over frames. An instance that was missed counts with an IoU of 0 and an infinite error."""

    asked: Counter = field(default_factory=Counter)
    missed: Counter = field(default_factory=Counter)
    with_extras: Counter = field(default_factory=Counter)
    absent: int = 0
    imagined: Counter = field(default_factory=Counter)
    instances: list = field(default_factory=list)

    def add(self, segmenter, seen, frame, items, phrases, absent):
        """Scores one frame.

        Args:
            seen: What the provider gets. The true centres come from `frame`, which has no noise.
            items: The simulator's appearances in view, with their masks.
            absent: Phrases for which the scene has nothing.
        """
        for phrase in phrases:
            truths = [mask for appearance, mask in items if match(phrase, appearance)]
            masks = [found.mask for found in segmenter.segment_text(seen, phrase)] if truths else []
            missing = False
            for truth in truths:
                overlaps = [overlap(truth, mask) for mask in masks]
                if max(overlaps, default=0) >= FOUND_FROM_IOU:
                    mask = masks.pop(int(np.argmax(overlaps)))
                    error_m = np.linalg.norm(centre(seen, mask) - centre(frame, truth))
                    self.instances.append((phrase, max(overlaps), error_m))
                else:
                    self.instances.append((phrase, 0.0, np.inf))
                    missing = True
            self.asked[phrase] += bool(truths)
            self.missed[phrase] += missing
            self.with_extras[phrase] += bool(masks) and not missing
        self.absent += len(absent)
        self.imagined.update(phrase for phrase in absent if segmenter.segment_text(seen, phrase))

    def row(self, phrase=None):
        """Returns the cells under `COLUMNS`, for one phrase or for all."""
        overlaps, errors = np.array([rest for own, *rest in self.instances if phrase in (None, own)]).T
        asked, missed, extras = (
            counts[phrase] if phrase else counts.total() for counts in (self.asked, self.missed, self.with_extras)
        )
        typical, high = 1000 * np.quantile(errors, [0.5, 0.9], method="higher")
        cells = [
            asked,
            f"{1 - missed / asked:.1%}",
            f"{np.median(overlaps):.3f}",
            f"{typical:.1f}",
            f"{high:.1f}",
        ]
        imagined = "" if phrase else f"{self.imagined.total() / self.absent:.2%} of {self.absent}"
        return [*cells, f"{extras / asked:.1%}", imagined]


COLUMNS = ["Queries", "All found", "IoU", "Centre, mm", "90th pct., mm", "With extras", "Absent reported"]


def absent_from(appearances):
    """Returns the benchmarks' object names that fit nothing in a scene."""
    return [name for name in NAMES if not any(match(name, appearance) for appearance in appearances)]


def three_clicks(mask):
    """Returns three (column, row) pixels well inside a mask, from its top to its bottom."""
    inner = np.argwhere(ndimage.binary_erosion(mask, iterations=3))
    return [(int(column), int(row)) for row, column in inner[[len(inner) * sixth // 6 for sixth in (1, 3, 5)]]]
