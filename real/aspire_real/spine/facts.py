"""What a profile knows. Each entry of each section is one fact, whose id is `SECTION.NAME`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, Field, JsonValue, ValidationError, model_validator

from aspire.contracts.errors import InputError, explain
from aspire.contracts.trials import Model

Category = Literal[
    "metadata", "components", "interfaces", "software", "configuration", "procedures", "safety", "diagnostics"
]
CATEGORIES: tuple[Category, ...] = get_args(Category)
# A live test proves an `instance` fact and cannot prove a `fixed` one. A `tunable` one is the user's to choose.
Mutability = Literal["fixed", "instance", "tunable"]

_CATEGORY_OF: dict[Category, tuple[str, ...]] = {
    "metadata": ("about.*",),
    "components": ("parts.*", "seen.*"),
    "interfaces": ("topics.*", "rig.*.address", "rig.*.port", "rig.*.baud", "rig.*can*", "rig.*.serial"),
    "software": ("checks.*",),
    "procedures": ("pipeline.*", "actions.*"),
    "safety": ("hazards.*", "rig.limits.*", "rig.*.joint_limits_rad", "rig.*.workspace_m", "rig.*.torque_limit"),
    "diagnostics": ("signatures.*", "validation.*"),
}


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


Command = Annotated[list[Annotated[str, Field(coerce_numbers_to_str=True, pattern="^[^\0]+$")]], Field(min_length=1)]
Pattern = Annotated[str, AfterValidator(_compiles)]


class About(Model):
    """`driver` names our drivers for this robot, if we have any."""

    robot: str
    title: str = ""
    driver: str | None = None
    least_firmware: list[int] = []


class Part(Model):
    """A device.

    Attributes:
        binding: The rig setting that says where it is. Those that start with `settings` are its own too.
        answers_by_id: No other device can be taken for it.
    """

    label: str
    link: Literal["ethernet", "serial", "can", "usb", "other"] = "other"
    binding: str | None = None
    settings: list[str] = []
    answers_by_id: bool = False
    required: bool = True


class Check(Model):
    """A command that moves nothing, and ends with 0 if all is well. Its failure may mean a `cause` in a `part`."""

    command: Command
    timeout_s: float = Field(30, gt=0, le=600)
    part: str | None = None
    cause: str = "failed"
    required: bool = True


class Topic(Model):
    """A command that prints a part's messages, a line each.

    Attributes:
        pattern: Its one group is the content of a line, without any time stamp or counter: an image's pixels or
            checksum, or the joints in radians and then the gripper.
        gripper_open: What the gripper reads when it is open.
    """

    command: Command
    pattern: Pattern
    gripper_open: float = Field(1, gt=0)

    @model_validator(mode="after")
    def _check_group(self) -> Self:
        if re.compile(self.pattern).groups != 1:
            raise ValueError("the pattern needs one group, around the values")
        return self


class Pipeline(Model):
    """Teleoperation is the lab's `command`, or without one ours on the `rig_file`."""

    rig_file: str | None = None
    command: Command | None = None


class Signature(Model):
    """What a line of output means."""

    pattern: Pattern
    cause: str
    part: str | None = None


class Tolerances(Model):
    """A follower tracks if it was within the gap of its leader at two poses that lie the travel apart."""

    travel_rad: float = Field(0.1, ge=0.05)
    gap_rad: float = Field(0.03, gt=0)
    gripper_travel: float = Field(0.4, ge=0.2, le=1)
    gripper_gap: float = Field(0.12, gt=0)
    frames: int = Field(5, ge=4)
    patience_s: float = Field(60, gt=0, le=600)

    @model_validator(mode="after")
    def _check_telling(self) -> Self:
        if self.travel_rad < 3 * self.gap_rad or self.gripper_travel < 3 * self.gripper_gap:
            raise ValueError("a travel must be three times its gap, or an arm at rest could pass")
        return self


class Knowledge(Model):
    """The accepted facts. `rig` has the rig file's settings by their dotted keys, and `actions` are `KIND.ACTION`."""

    about: About
    parts: dict[str, Part] = {}
    seen: dict[str, str] = {}
    rig: dict[str, JsonValue] = {}
    mutability: dict[str, Mutability] = {}
    checks: dict[str, Check] = {}
    topics: dict[str, Topic] = {}
    pipeline: Pipeline = Pipeline()
    actions: dict[str, str] = {}
    hazards: dict[str, str] = {}
    signatures: dict[str, Signature] = {}
    validation: Tolerances = Field(default_factory=lambda: Tolerances.model_validate({}))
    notes: dict[str, JsonValue] = {}

    @classmethod
    def of(cls, values: Iterable[tuple[str, JsonValue]]) -> Self:
        sections: dict[str, dict[str, JsonValue]] = {}
        for fact, value in values:
            section, _, name = fact.partition(".")
            sections.setdefault(section, {})[name] = value
        try:
            return cls.model_validate(sections)
        except ValidationError as error:
            raise InputError(f"Invalid fact: {explain(error)}.") from None

    @property
    def required(self) -> dict[str, Part]:
        return {name: part for name, part in self.parts.items() if part.required}

    @property
    def sides(self) -> list[str]:
        return [name.partition(".")[0] for name in self.required if kind_of(name) == "follower"]

    @property
    def cameras(self) -> list[str]:
        return [name for name in self.required if kind_of(name) == "camera"]

    def mutability_of(self, key: str) -> Mutability:
        """Returns that of a rig setting."""
        return next((kind for pattern, kind in self.mutability.items() if fnmatchcase(key, pattern)), "fixed")

    def label(self, part: str) -> str:
        return self.parts[part].label if part in self.parts else part

    def actions_on(self, part: str) -> dict[str, str]:
        """Returns what an operator can be asked to do to a part, in words."""
        kinds = ("any", kind_of(part)) if part in self.parts else ("computer",)
        return {
            name.partition(".")[2]: words.replace("{part}", self.label(part))
            for kind in kinds
            for name, words in self.actions.items()
            if name.startswith(f"{kind}.")
        }


class Claim(Model):
    """What one source says."""

    value: JsonValue
    source: str
    confidence: float


class Fact(Claim):
    """`overruled` is what other sources said. A `deferred` fact is not used until the operator's answers repeat it."""

    id: str
    mutability: Mutability
    status: Literal["accepted", "deferred"]
    overruled: list[Claim] = []


def kind_of(part: str) -> str:
    """Returns `follower` for `left.follower`, and `camera` for `camera.agentview`. So too `check` and `settings`."""
    first, _, rest = part.partition(".")
    return first if first in ("camera", "check", "settings") or not rest else rest


def category_of(fact: str) -> Category:
    """Returns the file that a fact belongs in. A note is named `notes.CATEGORY.NAME`."""
    for category in CATEGORIES:
        if any(fnmatchcase(fact, pattern) for pattern in (f"notes.{category}.*", *_CATEGORY_OF.get(category, ()))):
            return category
    return "configuration"


def dotted(nested: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yields the leaves of nested settings."""
    for key, value in nested.items():
        if isinstance(value, dict) and key != "pose":
            yield from ((f"{key}.{inner}", leaf) for inner, leaf in dotted(value))
        else:
            yield str(key), value


def nested(leaves: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `dotted`."""
    tree: dict[str, Any] = {}
    for key, value in leaves.items():
        *outer, inner = key.split(".")
        branch = tree
        for name in outer:
            branch = branch.setdefault(name, {})
        branch[inner] = value
    return tree
