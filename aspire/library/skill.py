"""One skill: a Markdown file in the Agent Skills format."""

import ast
import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from pydantic import Field, ValidationError

from aspire.contracts.errors import InputError, UnknownNameError, explain
from aspire.contracts.trials import Model
from aspire.files import parse_mapping
from aspire.library.evidence import Evidence
from aspire.sandbox.check import check
from aspire.sandbox.ending import ProgramStoppedError

TOPICS = ("localize", "grasp", "transport", "manipulation")

_MOST_CHARACTERS = 100_000
_DOCUMENT = re.compile(r"\s*---[ \t]*\n(.*?\n)---[ \t]*(?:\n|$)(.*)", re.DOTALL)
_CODE_BLOCK = re.compile(r"^```(?i:python3?|py)[ \t]*\n(.*?)(^```|\Z)", re.DOTALL | re.MULTILINE)


class FrontMatter(Model):
    """The keys that the Agent Skills format allows."""

    name: str = Field(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$", max_length=64)
    description: str = Field(min_length=1, max_length=1024)
    metadata: dict[str, str] = {}
    license: str | None = None
    compatibility: str | None = None
    allowed_tools: str | None = Field(None, alias="allowed-tools")


class Tunable(NamedTuple):
    """A parameter whose default is marked with `tune`."""

    default: float
    low: float
    high: float

    def nearest(self, value: float) -> float:
        """Returns the closest allowed value. A parameter marked with three whole numbers stays whole."""
        bounded = min(max(value, self.low), self.high)
        return round(bounded) if all(isinstance(number, int) for number in self) else round(bounded, 5)


@dataclass(frozen=True)
class Skill:
    """A parsed skill. `text` is the whole of SKILL.md, and `code` its Python block, if it has one."""

    text: str
    name: str
    description: str
    metadata: dict[str, str]
    code: str | None
    evidence: Evidence

    @property
    def function(self) -> str:
        """The name under which programs import it."""
        return self.name.replace("-", "_")

    @property
    def fence_line(self) -> int:
        """The line of the file that opens the Python block."""
        block = _CODE_BLOCK.search(self.text)
        return line_at(self.text, block.start()) if block else 1

    def summary(self) -> dict[str, object]:
        """Returns what a listing gives of it, as JSON."""
        scores = [score.model_dump() for score in self.evidence.scores]
        record = {"status": self.evidence.status, "tasks": len(self.evidence.usage), "scores": scores}
        return {"name": self.name, "description": self.description, **record}

    def noting(self, **evidence: object) -> "Skill":
        """Returns the skill with some of its evidence replaced."""
        return replace(self, evidence=self.evidence.model_copy(update=evidence))

    @property  # Kept for a thousand skills, the trees would stall every garbage collection.
    def definition(self) -> ast.FunctionDef | None:
        functions = (node for node in ast.parse(self.code or "").body if isinstance(node, ast.FunctionDef))
        return next((node for node in functions if node.name == self.function), None)

    @cached_property
    def parameters(self) -> list[str]:
        signature = definition.args if (definition := self.definition) else None
        return [parameter.arg for parameter in (*signature.args, *signature.kwonlyargs)] if signature else []

    @cached_property
    def tunables(self) -> dict[str, Tunable]:
        if (definition := self.definition) is None:
            return {}
        signature = definition.args
        defaults = [
            *zip(signature.args[len(signature.args) - len(signature.defaults) :], signature.defaults, strict=True),
            *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
        ]
        return {parameter.arg: marked for parameter, default in defaults if (marked := read_tune(default))}


def read_tune(node: ast.expr | None) -> Tunable | None:
    """Returns the numbers of an expression such as `tune(0.02, 0.0, 0.05)`, and None for any other."""
    match node:
        case ast.Call(func=ast.Name(id="tune"), args=[_, _, _] as numbers):
            try:
                return Tunable(*(+ast.literal_eval(number) for number in numbers))
            except (ValueError, TypeError):
                return None
    return None


def parse_skill(text: str, origin: object, evidence: Evidence) -> Skill:
    """Parses and checks a SKILL.md. `origin` names it in errors, each of which gives a line."""
    skill = skim_skill(text, origin, evidence)
    if skill.code is not None:
        _check_code(skill, origin)
    return skill


def skim_skill(text: str, origin: object, evidence: Evidence) -> Skill:
    """Parses a SKILL.md but not its code, which takes most of the time. That is enough to list or to search it."""
    if len(text) > _MOST_CHARACTERS:
        raise InputError(f"{origin}, from line 1: a skill is over the limit of {_MOST_CHARACTERS:,} characters.")
    document = _DOCUMENT.fullmatch(text)
    if not document:
        raise InputError(f"{origin}, line 1: a skill begins with front matter between two `---` lines.")
    blank_lines = "\n" * text.count("\n", 0, document.start(1))  # So that YAML counts the file's lines.
    try:
        front = _front_matter(blank_lines + document[1], str(origin))
    except ValidationError as error:
        raise InputError(
            f"{origin}, line {line_of_key(text, error.errors()[0]['loc'][-1])}: {explain(error)}."
        ) from None
    if front.metadata.get("topic", TOPICS[0]) not in TOPICS:
        unknown = UnknownNameError.among("topic", front.metadata["topic"], TOPICS)
        raise InputError(f"{origin}, line {line_of_key(text, 'topic')}: {unknown}")
    blocks = list(_CODE_BLOCK.finditer(text))
    if len(blocks) > 1 or not all(block[2] for block in blocks):
        line = line_at(text, blocks[:2][-1].start())
        raise InputError(f"{origin}, line {line}: a skill holds at most one Python block, closed by a ``` line.")
    return Skill(text, front.name, front.description, front.metadata, blocks[0][1] if blocks else None, evidence)


@lru_cache(4096)  # An experiment opens its library once for each arm.
def _front_matter(text: str, origin: str) -> FrontMatter:
    return FrontMatter.model_validate(parse_mapping(text, origin))


def body_of(text: str) -> str:
    """Returns a Markdown file without its front matter."""
    return document[2] if (document := _DOCUMENT.fullmatch(text)) else text


def line_at(text: str, position: int) -> int:
    """Returns the number of the line that holds a character."""
    return text.count("\n", 0, position) + 1


def line_of_key(text: str, key: object) -> int:
    """Returns the line that sets a key of the front matter, or 1 if none does."""
    found = re.search(rf"(?<![\w-]){re.escape(str(key))}['\"]?[ \t]*:", text)
    return line_at(text, found.start()) if found else 1


def _check_code(skill: Skill, origin: object) -> None:
    try:
        check(skill.code or "")
    except ProgramStoppedError as error:
        raise InputError(f"{origin}, line {skill.fence_line + error.stack[0][1]}: {error}") from None
    if skill.definition is None:
        raise InputError(f"{origin}, line {skill.fence_line}: the Python block must define `{skill.function}`.")
