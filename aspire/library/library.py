"""A set of skills: loading, saving, and linking them into programs."""

import ast
import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from aspire.contracts.errors import InputError, UnknownNameError
from aspire.contracts.trials import Program
from aspire.files import read_stored, read_text, shipped, write_file
from aspire.library.skill import Evidence, Skill, parse_skill
from aspire.sandbox.check import parse
from aspire.sandbox.ending import ProgramStoppedError


class Library:
    """An unchanging set of skills."""

    def __init__(self, skills: Iterable[Skill] = ()) -> None:
        self._skills = {skill.name: skill for skill in skills}
        self._code = {skill.function: skill.code for skill in self if skill.code}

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

    def lineage(self, skill: Skill) -> list[Skill]:
        """Returns a skill, the one that it refines, and so on."""
        skills = [skill]
        while refined := skills[-1].metadata.get("refines"):
            if self[refined] in skills:
                raise InputError(f"The skill {refined!r} refines itself.")
            skills.append(self[refined])
        return skills

    def link(self, source: str) -> Program:
        """Returns a program with the code of the skills that it imports, and of those that they import."""
        code = self._code
        needs: dict[str, tuple[str, ...]] = {}
        pending = list(_imported_skills(source))
        while pending:
            name = pending.pop()
            if name not in code:
                if name in self and not self[name].code:
                    raise InputError(f"The skill {name!r} has no code: a block that begins with a ```python line.")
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
    folder = shipped("skills") if choice == "starter" else Path(os.path.expanduser(choice))  # noqa: PTH111
    if not folder.is_dir():
        raise UnknownNameError.among("skill library", choice, ["none", "starter", "the path of a folder"])
    files = sorted(file for file in folder.glob("[!.]*/*") if file.name.lower() == "skill.md")
    if not files:
        raise InputError(f"{folder} holds no NAME/SKILL.md. For an empty library, choose `none`.")
    library = Library(map(read_skill, files))
    for skill, file in zip(library, files, strict=True):
        try:
            library.link(skill.code or "")
            library.lineage(skill)
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
    return library


def read_skill(file: Path) -> Skill:
    """Reads a SKILL.md, with the evidence beside it if there is any."""
    stored = file.with_name("evidence.json")
    evidence = read_stored(stored, Evidence) if stored.exists() else Evidence()
    skill = parse_skill(read_text(file), file, evidence)
    if skill.name != file.parent.name:
        raise InputError(f"{file}: the skill is named {skill.name!r}, so its folder must be too.")
    return skill


def write_skill(folder: Path, skill: Skill) -> None:
    """Stores a skill and its evidence. A SKILL.md that is already there stays, since someone may have edited it."""
    write_file(folder / skill.name / "evidence.json", skill.evidence.model_dump_json(indent=1))
    if not (file := folder / skill.name / "SKILL.md").exists():
        write_file(file, skill.text)


@lru_cache(4096)  # Every link would otherwise parse the same skills again.
def _imported_skills(source: str) -> tuple[str, ...]:
    try:
        nodes = ast.walk(parse(source))
    except ProgramStoppedError:
        return ()  # The episode reports it, with its line.
    imports = (node for node in nodes if isinstance(node, ast.ImportFrom) and node.module == "skills")
    return tuple(alias.name for node in imports for alias in node.names if alias.name != "*")
