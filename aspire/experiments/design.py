"""An experiment's file, and the arms that it spells out."""

import json
import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, ValidationError

from aspire.config import Config, layered_config
from aspire.contracts.errors import InputError, UnknownNameError, explain
from aspire.contracts.trials import Model
from aspire.evaluation.programs import library_of
from aspire.files import parse_mapping, read_text, shipped

MAX_RUNS = 10_000


class Inheritance(Model):
    """The library of an earlier arm, as it stood after so many of its tasks."""

    arm: str
    after_tasks: NonNegativeInt


class Extras(Model):
    """What an arm may say beside the settings.

    Attributes:
        programs: A program or a folder of them, which are scored on `seeds`. Without it, the arm learns.
        compared: False for an arm that only prepares a library.
    """

    programs: Path | None = None
    seeds: Annotated[str, Field(coerce_numbers_to_str=True)] = "heldout"
    skills_from: Inheritance | None = None
    compared: bool = True


class Design(Model):
    """An experiment's file. Its arms are each of `arms` with each combination of `grid`, on top of `settings`."""

    settings: dict[str, Any] = {}
    arms: dict[Annotated[str, Field(coerce_numbers_to_str=True)], dict[str, Any] | None] = {}
    grid: dict[str, list[Any]] = {}
    leave_out: Literal["each"] | list[str] = []
    repeats: int = Field(1, ge=1, le=MAX_RUNS)
    arms_at_once: int = Field(1, ge=1, le=256)
    baseline: str | None = None
    differences: list[str] = []


@dataclass(frozen=True)
class PlannedArm:
    """An arm with its resolved settings."""

    name: str
    varied: dict[str, Any]
    config: Config
    extras: Extras


@dataclass(frozen=True)
class Experiment:
    """A file that has been read and checked."""

    name: str
    design: Design
    arms: list[PlannedArm]
    baseline: str


def read_experiment(choice: str, options: dict[str, Any]) -> Experiment:
    """Reads a file, or a shipped experiment by its name. `options` override the settings of every arm."""
    examples = {file.stem: file for file in sorted(shipped("configs").glob("experiments/*.yaml"))}
    file = Path(choice) if Path(choice).is_file() else examples.get(choice.lower())
    if not file:
        raise UnknownNameError.among("experiment or file", choice, examples)
    content = parse_mapping(read_text(file), file)
    try:
        for key in content.keys() - Design.model_fields.keys():
            raise UnknownNameError.among("key", key, Design.model_fields)
        design = Design(**content)
        arms = _arms(design, options, file.parent)
    except ValidationError as error:
        raise InputError(f"{file}: {explain(error)}.") from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    compared = [arm.name for arm in arms if arm.extras.compared] or [arms[0].name]
    if design.baseline and design.baseline not in compared:
        raise InputError(f"{file}: {UnknownNameError.among('baseline', design.baseline, compared)}")
    return Experiment(file.stem, design, arms, design.baseline or compared[0])


def _arms(design: Design, options: dict[str, Any], home: Path) -> list[PlannedArm]:
    if not (design.settings or design.arms or design.grid):
        raise InputError("It names no arm. Give `settings`, `arms` or a `grid`.")
    for key, values in design.grid.items():
        if not values:
            raise InputError(f"The grid is empty, since `{key}` has no values.")
    if max(len(design.arms), 1) * math.prod(map(len, design.grid.values())) * design.repeats > MAX_RUNS:
        raise InputError(f"It asks for more than the limit of {MAX_RUNS:,} runs.")
    arms: dict[str, PlannedArm] = {}
    for name, varied in _combinations(design):
        arm = _plan(name or "all", varied, design, options, home)
        for each in (arm, *(_without(skill, arm, design, options, home) for skill in _left_out(design, arm))):
            if each.name in arms:
                raise InputError(f"Two arms are named {each.name!r}.")
            source = each.extras.skills_from
            if source and (source.arm not in arms or arms[source.arm].extras.programs):
                raise UnknownNameError.among(
                    "earlier learning arm", source.arm, (n for n, a in arms.items() if not a.extras.programs)
                )
            arms[each.name] = each
    return list(arms.values())


def _combinations(design: Design) -> Iterator[tuple[str, dict[str, Any]]]:
    for (name, own), values in product((design.arms or {"": None}).items(), product(*design.grid.values())):
        chosen = dict(zip(design.grid, values, strict=True))
        labels = (
            f"{key}={value if isinstance(value, str) else json.dumps(value, default=str)}"
            for key, value in chosen.items()
        )
        yield " ".join([name, *labels]).strip(), (own or {}) | chosen


def _left_out(design: Design, arm: PlannedArm) -> list[str]:
    return [skill.name for skill in library_of(arm.config).active()] if design.leave_out == "each" else design.leave_out


def _without(skill: str, arm: PlannedArm, design: Design, options: dict[str, Any], home: Path) -> PlannedArm:
    varied = arm.varied | {"without_skills": [*arm.config.without_skills, skill]}
    return _plan(f"{arm.name} without {skill}", varied, design, options, home)


def _plan(name: str, varied: dict[str, Any], design: Design, options: dict[str, Any], home: Path) -> PlannedArm:
    written = [{key: value} for layer in (design.settings, varied) for key, value in layer.items()]
    extras = {key: value for layer in written for key, value in layer.items() if key in Extras.model_fields}
    if overridden := [key for key in options if key in varied and not isinstance(options[key], dict)]:
        raise InputError(f"Its arms differ in `{overridden[0]}`, so that cannot be an option too.")
    layers = [
        _nested(key, _at_home(key, value, home))
        for layer in written
        for key, value in layer.items()
        if key not in extras
    ]
    if "programs" in extras:
        extras["programs"] = _at_home("programs", extras["programs"], home)
    return PlannedArm(
        name, json.loads(json.dumps(varied, default=str)), layered_config(*layers, options), Extras(**extras)
    )


def _at_home(key: str, value: object, home: Path) -> object:
    """A path is relative to the file that names it."""
    is_path = key in ("programs", "skills", "prompts") and isinstance(value, str) and value not in ("none", "starter")
    return str(home / os.path.expanduser(str(value))) if is_path else value  # noqa: PTH111


def _nested(key: str, value: object) -> dict[str, Any]:
    """Reads `search.rounds: 0` as `search: {rounds: 0}`."""
    *outer, inner = key.split(".")
    return reduce(lambda nested, name: {name: nested}, reversed(outer), {inner: value})


def slug(name: str) -> str:
    """Returns an arm's name as part of a folder's."""
    return re.sub("[^a-z0-9_]+", "-", name.lower()).strip("-")[:60] or "arm"
