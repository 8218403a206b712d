"""An experiment's file, and the arms that it spells out."""

import json
import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, ValidationError

from aspire.config import Config, layered_config
from aspire.contracts.errors import InputError, UnknownNameError, explain
from aspire.contracts.trials import Model
from aspire.evaluation.programs import library_of
from aspire.files import read_mapping, shipped
from aspire.library.library import library_names

MAX_RUNS = 10_000
_SEEDS_NEED_PROGRAMS = "`seeds` is for `programs`. An arm that learns uses the benchmark's seeds."


# YAML reads names such as 25 and off as numbers and truths.
_Name = Annotated[str, BeforeValidator(lambda name: json.dumps(name) if isinstance(name, int | float) else name)]


def _joined(seeds: object) -> object:
    return ",".join(map(str, seeds)) if isinstance(seeds, list) else seeds


class Inheritance(Model):
    """The library of an earlier arm, as it stood after so many of its tasks."""

    arm: _Name
    after_tasks: NonNegativeInt


class Extras(Model):
    """What an arm may say beside the settings.

    Attributes:
        programs: A program or a folder of them, which are scored on `seeds`. Without it, the arm learns.
        compared: False for an arm that only prepares a library.
    """

    programs: Path | None = None
    seeds: Annotated[_Name, BeforeValidator(_joined)] = "heldout"
    skills_from: Inheritance | None = None
    compared: bool = True


class Design(Model):
    """An experiment's file. Its arms are each of `arms` with each combination of `grid`, on top of `settings`."""

    settings: dict[str, Any] = {}
    arms: dict[_Name, dict[str, Any] | None] = {}
    grid: dict[str, list[Any]] = {}
    leave_out: Literal["each"] | list[str] = []
    repeats: int = Field(1, ge=1, le=MAX_RUNS)
    arms_at_once: int = Field(1, ge=1, le=256)
    baseline: _Name | None = None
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
    content = read_mapping(file)
    try:
        for key in content.keys() - Design.model_fields.keys():
            raise UnknownNameError.among("key", key, Design.model_fields)
        for key, values in (grid if isinstance(grid := content.get("grid"), dict) else {}).items():
            if isinstance(values, dict):
                raise InputError(f"A grid's key takes a list. For a setting inside `{key}`, write `{key}.NAME: [...]`.")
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
    _check_size(design)
    arms: dict[str, PlannedArm] = {}
    for name, cell, varied in _combinations(design):
        arm = _plan(f"{name} {cell}".strip() or "all", varied, design, options, home)
        for each in (arm, *(_without(skill, arm, design, options, home) for skill in _left_out(design, arm))):
            if each.name in arms:
                raise InputError(f"Two arms are named {each.name!r}.")
            arms[each.name] = _with_source(each, cell, arms)
    if "seeds" in design.settings and not any(arm.extras.programs for arm in arms.values()):
        raise InputError(_SEEDS_NEED_PROGRAMS)
    return list(arms.values())


def _check_size(design: Design) -> None:
    if not (design.settings or design.arms or design.grid):
        raise InputError("It names no arm. Give `settings`, `arms` or a `grid`.")
    for key, values in design.grid.items():
        if not values:
            raise InputError(f"The grid is empty, since `{key}` has no values.")
    if max(len(design.arms), 1) * math.prod(map(len, design.grid.values())) * design.repeats > MAX_RUNS:
        raise InputError(f"It asks for more than the limit of {MAX_RUNS:,} runs.")


def _combinations(design: Design) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Yields each arm's own name, that of its cell of the grid, and the settings of both."""
    for (name, own), values in product((design.arms or {"": None}).items(), product(*design.grid.values())):
        chosen = dict(zip(design.grid, values, strict=True))
        if twice := set(_paths(own or {})).intersection(_paths(chosen)):
            raise InputError(f"`{min(twice)}` is set both by the arm `{name}` and by the grid.")
        yield (
            name,
            " ".join(f"{key}={_label(key, value, design)}" for key, value in chosen.items()),
            (own or {}) | chosen,
        )


def _label(key: str, value: object, design: Design) -> str:
    if key.startswith("external"):  # A command may hold a secret, and a name gets published.
        return str(design.grid[key].index(value) + 1)
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _paths(settings: dict[str, Any]) -> Iterator[str]:
    for key, value in settings.items():
        yield from (f"{key}.{inner}" for inner in _paths(value)) if isinstance(value, dict) else [str(key)]


def _with_source(arm: PlannedArm, cell: str, earlier: dict[str, PlannedArm]) -> PlannedArm:
    """An arm inherits from the one in its own cell of the grid."""
    if not (source := arm.extras.skills_from):
        return arm
    if (name := f"{source.arm} {cell}".strip()) not in earlier or earlier[name].extras.programs:
        learning = (name for name, other in earlier.items() if not other.extras.programs)
        raise UnknownNameError.among("earlier learning arm", source.arm, learning)
    return replace(arm, extras=arm.extras.model_copy(update={"skills_from": source.model_copy(update={"arm": name})}))


def _left_out(design: Design, arm: PlannedArm) -> list[str]:
    if design.leave_out != "each":
        return design.leave_out
    if arm.extras.skills_from:
        raise InputError("`leave_out: each` cannot list skills that are yet to be learned. Name them instead.")
    return [skill.name for skill in library_of(arm.config).active()]


def _without(skill: str, arm: PlannedArm, design: Design, options: dict[str, Any], home: Path) -> PlannedArm:
    varied = arm.varied | {"without_skills": [*arm.config.without_skills, skill]}
    return _plan(f"{arm.name} without {skill}", varied, design, options, home)


def _plan(name: str, varied: dict[str, Any], design: Design, options: dict[str, Any], home: Path) -> PlannedArm:
    written = [(key, _at_home(key, value, home)) for layer in (design.settings, varied) for key, value in layer.items()]
    extras = {key: value for key, value in written if key in Extras.model_fields}
    if misplaced := [key for key, _ in written if key in Design.model_fields]:
        raise InputError(f"`{misplaced[0]}` belongs at the top of the file, and not among the settings.")
    config = layered_config(*(_nested(key, value) for key, value in written if key not in extras), options)
    paths = set(_paths(varied))
    overridden = min(paths.intersection(_paths(options)), default="")
    objections = {
        f"Its arms differ in `{overridden}`, so that cannot be an option too.": bool(overridden),
        "`programs` names no file or folder.": "programs" in extras and not extras["programs"],
        _SEEDS_NEED_PROGRAMS: "seeds" in varied and "programs" not in extras,
        f"The arm `{name}` has both `skills` and `skills_from`.": {"skills", "skills_from"} <= set(varied),
        f"The arm `{name}` chooses a model, which its agent {config.agent} does not use.": (
            "model.name" in paths and "agent" not in paths and "anthropic" not in config.agents
        ),
    }
    for objection in (objection for objection, applies in objections.items() if applies):
        raise InputError(objection)
    return PlannedArm(name, json.loads(json.dumps(varied, default=str)), config, Extras.model_validate(extras))


def _at_home(key: str, value: object, home: Path) -> object:
    """A path is relative to the file that names it."""
    is_path = (
        key in ("programs", "skills", "prompts", "scenarios.fault_file")
        and isinstance(value, str)
        and value not in library_names()
    )
    return str(home / os.path.expanduser(str(value))) if is_path else value  # noqa: PTH111


def _nested(key: str, value: object) -> dict[str, Any]:
    """Reads `search.rounds: 0` as `search: {rounds: 0}`."""
    *outer, inner = key.split(".")
    return reduce(lambda nested, name: {name: nested}, reversed(outer), {inner: value})


def slug(name: str) -> str:
    """Returns an arm's name as part of a folder's."""
    return re.sub("[^a-z0-9_]+", "-", name.lower()).strip("-")[:60] or "arm"
