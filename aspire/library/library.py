"""A set of skills: loading, saving, searching, and linking them into programs."""

import ast
import re
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from pydantic import ValidationError

from aspire.contracts.errors import InputError, UnknownNameError, explain
from aspire.contracts.trials import Program
from aspire.files import read_text, shipped, write_file
from aspire.library.skill import Evidence, Skill, parse_skill
from aspire.sandbox.check import parse
from aspire.sandbox.ending import ProgramStoppedError


class Library:
    """An unchanging set of skills."""

    def __init__(self, skills: Iterable[Skill] = ()) -> None:
        self._skills = {skill.name: skill for skill in skills}

    def __iter__(self) -> Iterator[Skill]:
        return iter(self._skills.values())

    def __contains__(self, name: str) -> bool:
        return name.replace("_", "-") in self._skills

    def __getitem__(self, name: str) -> Skill:
        """Returns a skill by its name or by its function's."""
        if name not in self:
            raise UnknownNameError.among("skill", name, self._skills)
        return self._skills[name.replace("_", "-")]

    def plus(self, skills: Iterable[Skill]) -> "Library":
        """Returns a library with these skills too, in place of any of the same name."""
        return Library([*self, *skills])

    def search(self, query: str) -> list[Skill]:
        """Returns the skills whose name or description shares a word with the query, most shared first."""
        wanted = _words(query)
        shared = {skill.name: len(wanted & _words(f"{skill.name} {skill.description}")) for skill in self}
        return sorted((skill for skill in self if shared[skill.name]), key=lambda skill: -shared[skill.name])

    def link(self, source: str) -> Program:
        """Returns a program with the code of the skills that it imports, and of those that they import."""
        code = {skill.function: skill.code for skill in self if skill.code}
        needs: dict[str, list[str]] = {}
        pending = _imported_skills(source)
        while pending:
            name = pending.pop()
            if name not in code:
                raise UnknownNameError.among("skill", name, code)
            if name not in needs:
                needs[name] = _imported_skills(code[name])
                pending += needs[name]
        try:
            return Program(source=source, skills={name: code[name] for name in TopologicalSorter(needs).static_order()})
        except CycleError as error:
            raise InputError(f"These skills import each other: {' -> '.join(error.args[1])}.") from None


def open_library(choice: str) -> Library:
    """Returns the library `none`, the library `starter`, or the one in a folder."""
    if choice == "none":
        return Library()
    folder = shipped("skills") if choice == "starter" else Path(choice).expanduser()
    if not folder.is_dir():
        raise UnknownNameError.among("skill library", choice, ["none", "starter", "the path of a folder"])
    files = sorted(file for file in folder.glob("[!.]*/*") if file.name.lower() == "skill.md")
    if not files:
        raise InputError(f"{folder} holds no NAME/SKILL.md. For an empty library, choose `none`.")
    return Library(map(read_skill, files))


def read_skill(file: Path) -> Skill:
    """Reads a SKILL.md, with the evidence beside it if there is any."""
    stored = file.with_name("evidence.json")
    try:
        evidence = Evidence.model_validate_json(read_text(stored)) if stored.exists() else Evidence()
    except ValidationError as error:
        raise InputError(f"{stored}: {explain(error)}.") from None
    skill = parse_skill(read_text(file), file, evidence)
    if skill.name != file.parent.name:
        raise InputError(f"{file}: the skill is named {skill.name!r}, so its folder must be too.")
    return skill


def write_skill(folder: Path, skill: Skill) -> None:
    """Stores a skill and its evidence. A SKILL.md that is already there stays, since someone may have edited it."""
    write_file(folder / skill.name / "evidence.json", skill.evidence.model_dump_json(indent=1))
    if not (file := folder / skill.name / "SKILL.md").exists():
        write_file(file, skill.text)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{3,}", text.lower())) - {"and", "the", "when", "use"}


def _imported_skills(source: str) -> list[str]:
    try:
        nodes = ast.walk(parse(source))
    except ProgramStoppedError:
        return []  # The episode reports it, with its line.
    imports = (node for node in nodes if isinstance(node, ast.ImportFrom) and node.module == "skills")
    return [alias.name for node in imports for alias in node.names if alias.name != "*"]
