"""An exemplars folder: `examples/` from clicks, `networks/` from masks, or both."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, field_validator

from aspire.contracts.errors import InputError
from aspire.contracts.protocols import Appearance
from aspire.contracts.trials import Model
from aspire.contracts.values import Floats
from aspire.files import content_hash, read_stored, write_file
from aspire.providers.exemplar.colours import colour_words, palette
from aspire.providers.exemplar.features import Singles
from aspire.providers.exemplar.network import Layers
from aspire.providers.phrases import is_name


class Kind(Model):
    """An object or part that a network knows: how large it can be, and how much of it a camera usually sees."""

    appearance: Appearance
    size_m: float
    area_m2: float


@dataclass(frozen=True, eq=False)
class Learned:
    """A network. Each of its classes is some of `kinds`, by index: an object, then parts of it.

    `usual` is what `familiarity` needs to know of each class.
    """

    kinds: Sequence[Kind]
    classes: Sequence[tuple[int, ...]]
    layers: Layers
    usual: Singles


class _NetworkFile(Model):
    format_version: Literal[1] = 1
    taught_on: dict[str, str]
    weights: str
    kinds: list[Kind]
    classes: list[tuple[int, ...]]


class Example(Model):
    """One view of something that was clicked on.

    Attributes:
        colours: Red, green and blue from 0 to 255, each with the share of its pixels that have about that colour.
        measures_m: Its length, width and height, and the side of a square as large as what faces up.
        flat: Whether it lies level with the table, as a stain does.
    """

    format_version: Literal[1] = 1
    name: str
    colours: tuple[tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt, PositiveFloat], ...] = Field(min_length=1)
    measures_m: tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat, NonNegativeFloat]
    flat: bool

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not is_name(name):
            raise ValueError("it must name a thing, as `green mug` does")
        return name

    def palette(self, light: Floats | float = 1.0) -> Floats:
        """Returns its shares of the palette, under a light with some gain in red, green and blue."""
        colours = np.array(self.colours)
        return np.asarray(np.average(palette(np.minimum(colours[:, :3] / 255 * light, 1)), 0, colours[:, 3]))

    @cached_property
    def appearance(self) -> Appearance:
        return Appearance((self.name,), colour_words(self.palette()))

    @property
    def file(self) -> Path:
        """Its place in a folder. Each has its own, so that one can be deleted and two people's can be put together."""
        return Path("examples", re.sub(r"\W+", "-", self.name.lower())[:40] + f"-{self.digest()[:8]}.json")


def example_files(folder: Path) -> list[Path]:
    """Returns the file of each example in a folder."""
    return sorted(folder.glob("examples/[!.]*.json"))


def network_files(folder: Path) -> list[Path]:
    """Returns the file that describes each network in a folder. Its weights lie beside it, and it holds their hash."""
    return sorted(folder.glob("networks/[!.]*.json"))


def write_example(folder: Path, example: Example) -> None:
    """Adds an example to a folder."""
    write_file(folder / example.file, example.model_dump_json() + "\n")


def write_network(folder: Path, learned: Learned, taught_on: dict[str, str]) -> None:
    """Adds a network, with the seeds of each task that it was taught on. It replaces one of the same tasks."""
    file, packed = folder / "networks" / f"{content_hash(' '.join(sorted(taught_on)))[:8]}.json", io.BytesIO()
    np.savez_compressed(packed, *(layer.astype(np.float16) for layer in [*learned.layers, learned.usual]))
    weights = content_hash(packed.getvalue())
    index = _NetworkFile(taught_on=taught_on, weights=weights, kinds=[*learned.kinds], classes=[*learned.classes])
    write_file(file.with_suffix(".npz"), packed.getvalue())
    write_file(file, index.model_dump_json(indent=1) + "\n")


def read_network(file: Path) -> Learned:
    """Reads one of `network_files`."""
    index, weights = read_stored(file, _NetworkFile), file.with_suffix(".npz")
    if not weights.exists() or content_hash(weights.read_bytes()) != index.weights:
        raise InputError(f"{weights} is missing, damaged, or not the one that {file.name} describes. Teach it again.")
    with np.load(weights) as arrays:
        *layers, usual = (arrays[name].astype(np.float32) for name in arrays.files)
    return Learned(index.kinds, index.classes, layers, usual)
