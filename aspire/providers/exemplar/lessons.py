"""Turns frames with true masks into what a network is trained on, and trains it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from colorsys import hsv_to_rgb
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from aspire.contracts.kinematics import ArmChain
from aspire.contracts.protocols import Appearance
from aspire.contracts.providers import Frame
from aspire.providers.exemplar import network
from aspire.providers.exemplar.familiarity import usual_features
from aspire.providers.exemplar.features import describe
from aspire.providers.exemplar.instances import diameter
from aspire.providers.exemplar.noise import with_sensor_noise
from aspire.providers.exemplar.patches import Flags, Patches, patches_of
from aspire.providers.exemplar.regions import joints_of, members_of
from aspire.providers.exemplar.stored import Kind, Learned

Masks = Sequence[tuple[Appearance, Flags]]
# All that a patch shows: an object, then its parts from the largest down. Nothing, for the background.
Nesting = tuple[Appearance, ...]


class Lesson:
    """Patches with their true names, and the sizes at which each thing was seen."""

    def __init__(self) -> None:
        self.features: list[NDArray[np.float16]] = []
        self.nestings: list[tuple[Nesting, int]] = []
        self.sizes: defaultdict[Appearance, list[tuple[float, float]]] = defaultdict(list)

    def add(self, frame: Frame, masks: Masks, chains: Mapping[str, ArmChain], random: np.random.Generator) -> None:
        """Learns from a frame twice: as it is, and as a worse camera would give it, perhaps with a stranger in it."""
        patches = patches_of(frame, chains)
        for appearance, members in self._sample(patches, masks, random):
            self.sizes[appearance].append((diameter(patches.position[members]), float(patches.area[members].sum())))
        if random.random() < 0.5:
            frame, masks = _with_a_stranger(frame, masks, random)
        self._sample(patches_of(_spoilt(frame, random), chains), masks, random)

    def _sample(self, patches: Patches, masks: Masks, random: np.random.Generator) -> Masks:
        """Keeps some patches of each thing, relatively more of small ones. Returns all of each thing's patches."""
        if not masks or not len(patches):
            return []
        counts = [np.bincount(patches.of_pixel[mask] + 1, minlength=len(patches) + 1)[1:] for _, mask in masks]
        inside = np.array(counts) > patches.pixels / 2
        chosen = []
        for members in members_of(np.unique(np.packbits(inside, axis=0), axis=1, return_inverse=True)[1]):
            nesting = tuple(masks[item][0] for item in np.flatnonzero(inside[:, members[0]]).tolist())
            count = min(len(members), round(2.5 * len(members) ** 0.5))
            chosen.append(random.choice(members, count, replace=False))
            self.nestings.append((nesting, count))
        self.features.append(describe(patches, joints_of(patches), np.concatenate(chosen)).astype(np.float16))
        return [(appearance, own) for (appearance, _), own in zip(masks, inside, strict=True) if own.any()]


def _with_a_stranger(frame: Frame, masks: Masks, random: np.random.Generator) -> tuple[Frame, Masks]:
    """Paints one object and takes its name away, so that a network learns not to name whatever it sees."""
    objects = [mask for appearance, mask in masks if appearance.role == "object"]
    if not objects:
        return frame, masks
    painted, rgb = objects[random.integers(len(objects))], frame.rgb.copy()
    shading = rgb[painted].mean(axis=1, keepdims=True) + 20
    paint = hsv_to_rgb(random.random(), random.uniform(0.4, 1), random.uniform(80, 220))
    rgb[painted] = np.minimum((shading / shading.mean()) ** random.uniform(0, 0.7) * paint, 255)
    return replace(frame, rgb=rgb), [(appearance, mask) for appearance, mask in masks if not mask[painted].any()]


def _spoilt(frame: Frame, random: np.random.Generator) -> Frame:
    gains = random.uniform(0.92, 1.08, 3).astype(np.float32) * np.float32(random.uniform(0.75, 1.25))
    camera_in_base = frame.camera_in_base.copy()
    camera_in_base[2, 3] += random.normal(0, 0.003)
    frame = replace(frame, rgb=np.minimum(frame.rgb * gains, 255).astype(np.uint8), camera_in_base=camera_in_base)
    return with_sensor_noise(frame, random, random.uniform(0.3, 1.2)) if random.random() < 0.7 else frame


def learn(lessons: Sequence[Lesson], epochs: int, after_epoch: Callable[[], None]) -> Learned:
    """Trains one network on all the lessons."""
    sizes: defaultdict[Appearance, list[tuple[float, float]]] = defaultdict(list)
    for lesson in lessons:
        for appearance, seen in lesson.sizes.items():
            sizes[appearance] += seen
    index = {appearance: number for number, appearance in enumerate(sizes)}
    classes: dict[tuple[int, ...], int] = {(): 0}
    runs = [
        (classes.setdefault(tuple(index[look] for look in nesting if look in index), len(classes)), count)
        for lesson in lessons
        for nesting, count in lesson.nestings
    ]
    features = np.vstack([block for lesson in lessons for block in lesson.features])
    labels = np.repeat(*np.array(runs).T)
    layers = network.train(features, labels, len(classes), epochs, after_epoch)
    kinds = []
    for appearance, seen in sizes.items():
        diameters, areas = np.array(seen).T
        size_m, area_m2 = float(np.quantile(diameters, 0.95)), float(np.median(areas))
        kinds.append(Kind(appearance=appearance, size_m=round(size_m, 4), area_m2=round(area_m2, 6)))
    return Learned(kinds, list(classes), layers, usual_features(features, labels, len(classes)))
