"""Pairs the pixels of a scene's objects and parts with the words that describe them."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import mujoco
import numpy as np
import yaml
from numpy.typing import NDArray
from pydantic import TypeAdapter

from aspire.contracts.protocols import Appearance
from aspire.contracts.trials import Model
from aspire.contracts.values import Floats
from aspire.scene import renderer
from aspire.scene.transforms import apply, transform, unproject
from aspire_envs.scene import Scene, Thing

_Corner = tuple[float, float, float]


class _Described(Model):
    names: tuple[str, ...]
    aliases: tuple[str, ...] = ()
    colours: tuple[str, ...] = ()
    shape: tuple[str, ...] = ()
    material: tuple[str, ...] = ()
    words: tuple[str, ...] = ()


class _Part(_Described):
    geoms: str = "*"
    within: tuple[_Corner, _Corner] | None = None


class _Asset(_Described):
    scenery: bool = False
    parts: list[_Part] = []


@cache
def vocabulary() -> dict[str, _Asset]:
    """Returns the description of each asset. `assets.yaml` explains the fields."""
    text = Path(__file__).with_name("assets.yaml").read_text(encoding="utf-8")
    return TypeAdapter(dict[str, _Asset]).validate_python(yaml.load(text, yaml.CSafeLoader))


@dataclass(frozen=True)
class Item:
    """An object or a part.

    Attributes:
        geoms: A flag for every geom, and a last one, False, for the background.
        within: For a part that shares its geoms with others, the box that holds it, in the frame of their body.
    """

    appearance: Appearance
    geoms: NDArray[np.bool_]
    within: Floats | None = None

    def mask(
        self, surfaces: renderer.Surfaces, model: mujoco.MjModel, data: mujoco.MjData, camera: str
    ) -> NDArray[np.bool_]:
        """Returns its visible pixels in a frame, given the scene as it was posed for that frame."""
        mask = self.geoms.take(surfaces.geoms)
        if self.within is not None:
            pixels = np.flatnonzero(mask).astype(np.int32)
            body = model.geom_bodyid[self.geoms.argmax()]
            world_in_body = np.linalg.inv(transform(data.xpos[body], data.xmat[body]))
            seen = unproject(pixels, surfaces.depth_m, renderer.intrinsics(model, camera))
            points = apply(world_in_body @ renderer.camera_in_world(data, camera), seen)
            mask.ravel()[pixels] = ((points >= self.within[0]) & (points <= self.within[1])).all(axis=1)
        return mask


def scene_items(scene: Scene) -> list[Item]:
    """Returns each object of a scene, followed by its parts."""
    model = scene.model
    paths = [f"{model.body(body).name}/{model.geom(geom).name}" for geom, body in enumerate(model.geom_bodyid)]

    def flags(globs: str) -> NDArray[np.bool_]:
        return np.array([*(any(fnmatchcase(path, glob) for glob in globs.split("|")) for path in paths), False])

    own = []
    for robot in scene.env.robots:
        own += [Thing("robot", f"robot{robot.idn}_*|gripper{robot.idn}_*"), Thing("gripper", f"gripper{robot.idn}_*")]
    items = []
    for thing in [*scene.things, *own]:
        asset = vocabulary().get(thing.asset) or _Asset(names=(thing.asset.replace("_", " "),))
        geoms = flags(thing.geoms)
        role, words = "scenery" if asset.scenery else "object", (*asset.shape, *asset.material, *asset.words)
        items.append(Item(Appearance(asset.names, asset.colours, words, role, asset.aliases), geoms))
        for part in asset.parts:
            words = (*part.shape, *(part.material or asset.material), *part.words, *asset.names)
            appearance = Appearance(part.names, part.colours or asset.colours, words, "part", part.aliases)
            items.append(Item(appearance, geoms & flags(part.geoms), np.array(part.within) if part.within else None))
    return items
