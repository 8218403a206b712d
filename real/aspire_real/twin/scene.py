"""A twin's scene: a short YAML file with an instruction, some objects and a goal."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from PIL import ImageColor
from pydantic import AfterValidator, Field, model_validator

from aspire.contracts.errors import UnknownNameError
from aspire.contracts.trials import Model
from aspire.files import read_model, shipped
from aspire_real.settings import Metres

Size = Annotated[float, Field(ge=0.005, le=0.4)]


def _check_colour(colour: str) -> str:
    ImageColor.getrgb(colour)
    return colour


class Item(Model):
    """An object. It lies within `spread_m` of `at_m`, or of a spot in front of the arm that it is `near`."""

    shape: Literal["box", "cylinder"] = "box"
    size_m: tuple[Size, Size, Size]
    colour: Annotated[str, AfterValidator(_check_colour)]
    near: Literal["left", "right"] = "left"
    at_m: tuple[Metres, Metres] | None = None
    spread_m: float = Field(default=0.07, ge=0, le=1)


class Scene(Model):
    """Each line of `goal` is `A on B` or `A lifted`. `board` lays the calibration board on the table."""

    format_version: Literal[1] = 1
    instruction: str = Field(default="", max_length=1000)
    objects: dict[str, Item] = Field(default={}, max_length=20)
    goal: list[str] = []
    board: bool = False

    @model_validator(mode="after")
    def _check_goal(self) -> Self:
        self.conditions()
        return self

    def conditions(self) -> list[tuple[str, str | None]]:
        """Returns each object of the goal with the one that it must rest on, or with None if it must be lifted."""
        names, conditions = "|".join(map(re.escape, self.objects)), []
        for line in self.goal:
            if not names or not (match := re.fullmatch(f"({names}) (?:on ({names})|lifted)", line.strip())):
                raise ValueError(f"the goal {line!r} is not `A on B` or `A lifted`, of: {', '.join(self.objects)}")
            conditions.append((match[1], match[2]))
        return conditions


def load_scene(name: str | Path) -> Scene:
    """Reads a scene's file, or a shipped scene by its name."""
    known = {file.stem: file for file in sorted((shipped("configs") / "scenes").glob("*.yaml"))}
    if str(name) not in known and not Path(name).suffix and not Path(name).is_file():
        raise UnknownNameError.among("scene", str(name), [*known, "or a YAML file"])
    return read_model(known.get(str(name), Path(name)), Scene)
