"""The faults and scenarios of `fault_scenarios/`, which explains their files."""

import json
import random
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from string import Template
from typing import Literal, NamedTuple, Self

from pydantic import JsonValue, model_validator

from aspire.contracts.errors import InputError, UnknownNameError
from aspire.contracts.trials import Model
from aspire.files import read_model, shipped
from aspire_real.spine.profile import Stored
from aspire_real.twin.layout import LAYOUTS

CAMERAS = {"top": "agentview", "left": "robot0_eye_in_hand", "right": "robot1_eye_in_hand"}
OTHER_SIDE = {"left": "right", "right": "left"}
HEALTHY, RANDOM = "healthy", "random"

_MOST_IN_A_COMPOUND = 3


class Change(Model):
    """An edit of a file: a rig setting's `key` gets a `value`, `old` becomes `new`, or it is written or deleted."""

    file: str = "rig.yaml"
    key: str | None = None
    value: JsonValue = None
    old: str | None = None
    new: str = ""
    write: str | None = None
    delete: bool = False

    @model_validator(mode="after")
    def _check_one_kind(self) -> Self:
        if bool(self.key) + bool(self.old) + (self.write is not None) + self.delete != 1:
            raise ValueError("an edit has one of `key`, `old`, `write` and `delete`")
        return self


class Damage(Model):
    """One of the twin's faults; or `held`, where another program has the part or on the `computer` the port `value`."""

    part: str
    fault: str
    value: int | str | None = None


class Fault(Model):
    """A fault.

    Attributes:
        each: It comes in a version for each side, or for each camera.
        fixed_by: The operator's actions that take its `damage` away, when they are done to the damaged part.
        fixable: False if nothing in the lab can put it right.
    """

    kind: Literal["software", "hardware"]
    about: str
    robots: list[str] = list(LAYOUTS)
    each: Literal["side", "camera"] | None = None
    edits: list[Change] = []
    damage: list[Damage] = []
    fixed_by: list[str] = []
    fixable: bool = True
    plant: str = ""
    undo: str = ""

    def filled(self, **variables: str) -> "Fault":
        return Fault.model_validate_json(Template(self.model_dump_json()).safe_substitute(_escaped(variables)))

    @property
    def touches(self) -> set[str]:
        """Two faults that share one of these cannot both be planted, or would hide each other from the operator too."""
        parts = {damage.part for damage in self.damage}
        if any(damage.fault in ("swapped", "estop") for damage in self.damage):
            parts |= {partner(part) for part in parts}
        return parts | {f"{edit.file} {edit.key or edit.old or ''}" for edit in self.edits}

    def clashes_with(self, other: "Fault") -> bool:
        whole = [{edit.file for edit in fault.edits if not (edit.key or edit.old)} for fault in (self, other)]
        files = [{edit.file for edit in fault.edits} for fault in (other, self)]
        return bool(self.touches & other.touches or whole[0] & files[0] or whole[1] & files[1])


class Scenario(Model):
    """One of the SPINE paper's. `analogue` says what stands in for a part of its workspace that ours lacks."""

    robot: str
    faults: list[str]
    analogue: str = ""


class _File(Stored):
    faults: dict[str, Fault] = {}
    own_edits: dict[str, Fault] = {}
    scenarios: dict[str, Scenario] = {}


class Task(NamedTuple):
    """A scenario's name, `healthy`, `random`, or the names of faults joined by `+`."""

    robot: str
    name: str

    def __str__(self) -> str:
        return f"{self.robot}:{self.name}"


def partner(part: str) -> str:
    """Returns the same part on the other side."""
    side, _, kind = part.partition(".")
    wrists = {f"camera.{CAMERAS[side]}": f"camera.{CAMERAS[other]}" for side, other in OTHER_SIDE.items()}
    return f"{OTHER_SIDE[side]}.{kind}" if side in OTHER_SIDE else wrists.get(part, part)


def _escaped(variables: dict[str, str]) -> dict[str, str]:
    return {name: json.dumps(value)[1:-1] for name, value in variables.items()}


class Catalogue:
    """The shipped faults, and those of one more file. Only the shipped ones are drawn at random."""

    def __init__(self, more: Path | None = None) -> None:
        self._shipped = _read(shipped("fault_scenarios") / "faults.yaml")
        self._more = _read(more) if more else _File()
        self.scenarios = _read(shipped("fault_scenarios") / "scenarios.yaml").scenarios | self._more.scenarios

    @cached_property
    def _kinds(self) -> dict[str, Fault]:
        return self._shipped.faults | self._more.faults

    def faults(self, robot: str) -> dict[str, Fault]:
        """Returns each version of each fault, named as in `camera-unplugged@left`."""
        if robot not in LAYOUTS:
            raise UnknownNameError.among("robot", robot, LAYOUTS)
        return dict(pair for name, f in self._kinds.items() if robot in f.robots for pair in _versions(name, f).items())

    def own_edits(self, robot: str) -> dict[str, Fault]:
        return {name: edit for name, edit in self._shipped.own_edits.items() if robot in edit.robots}

    def tasks(self, names: Sequence[str], robot: str | None = None) -> list[Task]:
        """Expands names, each with or without `ROBOT:`. `paper` is the twelve, and `each` every fault alone."""
        found: list[Task] = []
        for own, _, name in (name.strip().rpartition(":") for name in names):
            robots = [(own or robot or "").lower()] if own or robot else list(LAYOUTS)
            for each in robots:
                self.faults(each)
            scenarios = {n.lower(): Task(s.robot, n) for n, s in self.scenarios.items() if s.robot in robots}
            if (name := name.lower()) == "paper" or name in scenarios:
                found += [task for key, task in scenarios.items() if name in ("paper", key)]
            elif name == "each":
                kinds = self._more.faults or self._kinds
                found += [Task(r, kind) for r in robots for kind, fault in kinds.items() if r in fault.robots]
            elif name in (HEALTHY, RANDOM):
                found += [Task(each, name) for each in robots]
            elif len(robots) == 1 and ("+" in name or name.partition("@")[0] in self._kinds):
                self.drawn(task := Task(robots[0], name), 0)
                found.append(task)
            else:
                kinds = {n: f for n, f in self._kinds.items() if len(robots) == 1 and robots[0] in f.robots}
                choices = [*(task.name for task in scenarios.values()), "paper", "each", HEALTHY, RANDOM, *kinds]
                raise UnknownNameError.among("scenario or fault" if kinds else "scenario", name, choices)
        return list(dict.fromkeys(found))

    def drawn(self, task: Task, seed: int) -> dict[str, Fault]:
        """Returns a task's faults. The seed chooses a side that is not named, and all of a random compound."""
        draw, faults, chosen = random.Random(f"{task} {seed}"), self.faults(task.robot), dict[str, Fault]()

        def add(name: str) -> bool:
            versions = [version for version in faults if name in (version, version.partition("@")[0])]
            if not versions:
                raise UnknownNameError.among(f"fault of {task.robot}", name, faults)
            free = [v for v in versions if not any(faults[v].clashes_with(other) for other in chosen.values())]
            chosen.update({version: faults[version] for version in draw.sample(free, len(free))[:1]})
            return bool(free)

        if task.name == RANDOM:
            kinds = [name for name, f in self._shipped.faults.items() if task.robot in f.robots and f.fixable]
            count = draw.randint(1, _MOST_IN_A_COMPOUND)
            while len(chosen) < count:
                add(draw.choice(kinds))
        elif task.name != HEALTHY:
            names = self.scenarios[task.name].faults if task.name in self.scenarios else task.name.split("+")
            for name in sorted(names, key=lambda name: "@" not in name):
                if not add(name):
                    raise InputError(f"{name} cannot be planted with {', '.join(chosen)}: they break the same thing.")
        return chosen


def _read(file: Path) -> _File:
    content = read_model(file, _File)
    if odd := [name for name in content.faults if name != name.lower() or not name.replace("-", "").isalnum()]:
        raise InputError(f"{file}: a fault's name has small letters, digits and hyphens only, unlike {odd[0]}.")
    return content


def _versions(name: str, fault: Fault) -> dict[str, Fault]:
    if fault.each == "side":
        return {f"{name}@{side}": fault.filled(side=side, other=other) for side, other in OTHER_SIDE.items()}
    if fault.each == "camera":
        return {f"{name}@{place}": fault.filled(camera=camera, place=place) for place, camera in CAMERAS.items()}
    return {name: fault}
