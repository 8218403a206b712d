"""A set of skills: loading, saving, and linking them into programs."""

import ast
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from aspire.contracts.errors import InputError, UnknownNameError
from aspire.contracts.trials import Program
from aspire.files import content_hash, read_mapping, read_stored, read_text, shipped, write_file
from aspire.library.evidence import Evidence
from aspire.library.provenance import reverted
from aspire.library.skill import Skill, line_at, line_of_key, parse_skill, skim_skill
from aspire.library.snapshots import read_snapshot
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

    def __len__(self) -> int:
        return len(self._skills)

    def digest(self) -> str:
        """Returns a hash of the skills' text, whatever their evidence."""
        return content_hash("\0".join(sorted(skill.text for skill in self)))

    def without(self, names: Iterable[str]) -> "Library":
        """Returns the library without these skills, and without those that build on them or on any that is missing."""
        gone = set(names)
        kept = Library(skill for skill in self if skill.name not in gone)
        broken = [skill.name for skill in kept if not all(name in kept for name in needs(skill))]
        return kept.without(broken) if broken else kept

    def active(self) -> "Library":
        """Returns the skills that are offered to agents. Retired ones still link into the programs that import them."""
        retired = [skill.name for skill in self if skill.evidence.retired]
        return self.without(retired) if retired else self

    def learned_only_from(self, allowed: Callable[[str], bool]) -> "Library":
        """Undoes the edits that other tasks taught, and leaves out their skills and all that build on those."""
        return Library(filter(None, (reverted(skill, allowed) for skill in self))).without([])

    def taught_by(self, task: str, names: Iterable[str]) -> list[str]:
        """Returns those of the named skills that were learned from a task. A score with them is no transfer."""
        return [self[name].name for name in names if task in self[name].evidence.learned_from]

    def check_references(self, skill: Skill, origin: object) -> None:
        """Raises `InputError` unless all that a skill imports or refines is here, and none of it leads back to it."""
        line = line_at(skill.text, max(skill.text.find("from skills import"), 0))
        try:
            self.link(skill.code or "")
            line = line_of_key(skill.text, "refines")
            self.lineage(skill)
            self._check_footing(skill)
        except InputError as error:
            raise InputError(f"{origin}, line {line}: {error}") from None

    def _check_footing(self, skill: Skill) -> None:
        """Imports and `refines` may each be free of loops, and still make one together."""
        seen, pending = set(), needs(skill)
        while pending:
            if (name := pending.pop()) == skill.name:
                raise InputError(f"The skill {name!r} builds on itself, through what it imports and refines.")
            if name not in seen:
                seen.add(name)
                pending += needs(self[name])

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

    def imported_by(self, source: str) -> list[str]:
        """Returns the names of the skills that a program itself imports."""
        return [self[name].name for name in _imported_skills(source)]

    def can_link(self, source: str) -> bool:
        """Whether all that a program imports is here, with code."""
        return all(name in self._code for name in _imported_skills(source))

    def link(self, source: str) -> Program:
        """Returns a program with the code of the skills that it imports, and of those that they import."""
        code = self._code
        imports: dict[str, tuple[str, ...]] = {}
        pending = list(_imported_skills(source))
        while pending:
            name = pending.pop()
            if name not in code:
                if name in self and not self[name].code:
                    raise InputError(f"The skill {name!r} has no code: a block that begins with a ```python line.")
                raise UnknownNameError.among("skill", name, code)
            if name not in imports:
                imports[name] = _imported_skills(code[name])
                pending += imports[name]
        try:
            order = list(TopologicalSorter(imports).static_order())
        except CycleError as error:
            raise InputError(f"These skills import each other: {' -> '.join(error.args[1])}.") from None
        return Program(source=source, skills={name: code[name] for name in order})


def needs(skill: Skill) -> list[str]:
    """Returns the names of the skills that one imports or refines."""
    refined = [skill.metadata["refines"]] if "refines" in skill.metadata else []
    return [name.replace("_", "-") for name in (*_imported_skills(skill.code or ""), *refined)]


@cache
def _stages() -> dict[str, list[str]]:
    """For each earlier state of the shipped library, the tasks that it had learned from."""
    return read_mapping(shipped("configs") / "libraries.yaml")


def library_names() -> list[str]:
    """Returns the choices that are no paths."""
    return ["none", *_stages(), "shipped"]


def library_folder(choice: str) -> Path:
    """Returns the folder that a name or a path stands for."""
    return shipped("skills") if choice in library_names() else Path(os.path.expanduser(choice))  # noqa: PTH111


def own_folder(choice: str) -> Path:
    """Returns the folder of a library whose evidence may be updated."""
    if choice in library_names() or not library_folder(choice).is_dir():
        raise InputError(f"Only a folder of skills can be updated, and not {choice!r}. See `aspire skills snapshot`.")
    return library_folder(choice)


def skill_files(choice: str) -> list[Path]:
    """Returns the SKILL.md files of the shipped library, or of the one in a folder."""
    folder = library_folder(choice)
    if not folder.is_dir():
        raise UnknownNameError.among("skill library", choice, [*library_names(), "the path of a folder"])
    files = sorted(file for file in folder.glob("[!.]*/*") if file.name.lower() == "skill.md")
    if not files:
        raise InputError(f"{folder} holds no NAME/SKILL.md. For an empty library, choose `none`.")
    return files


def open_library(choice: str, *, skim: bool = False) -> Library:
    """Returns the library with one of the `library_names`, the one in a folder, or a run's snapshot `RUN@HASH`.

    Args:
        skim: Leaves the code unchecked, for a library that is only to be read.
    """
    if choice == "none":
        return Library()
    if "@" in choice and not library_folder(choice).exists():
        run, _, name = choice.rpartition("@")
        return Library(read_snapshot(library_folder(run), name))
    files, skim = skill_files(choice), skim or choice in library_names()  # The tests have checked what is shipped.
    library = Library(read_skill(file, skim=skim) for file in files)
    for skill, file in zip(library, files, strict=True):
        if not skim:
            library.check_references(skill, file)
    return library.learned_only_from(_stages()[choice].__contains__) if choice in _stages() else library


def read_skill(file: Path, *, skim: bool = False) -> Skill:
    """Reads a SKILL.md, with the evidence beside it if there is any."""
    skill = (skim_skill if skim else parse_skill)(read_text(file), file, read_evidence(file.parent))
    if skill.name != file.parent.name:
        line = line_of_key(skill.text, "name")
        raise InputError(f"{file}, line {line}: the skill is named {skill.name!r}, so its folder must be too.")
    return skill


def read_evidence(folder: Path) -> Evidence:
    """Returns the evidence in a skill's folder, which may have none."""
    return read_stored(folder / "evidence.json", Evidence) if (folder / "evidence.json").exists() else Evidence()


def write_evidence(folder: Path, skill: Skill) -> None:
    """Stores a skill's evidence in a library's folder."""
    write_file(folder / skill.name / "evidence.json", skill.evidence.model_dump_json(indent=1))


def write_skill(folder: Path, skill: Skill) -> None:
    """Stores a skill and its evidence in a library's folder."""
    write_evidence(folder, skill)
    write_file(folder / skill.name / "SKILL.md", skill.text)


@lru_cache(4096)  # Every link would otherwise parse the same skills again.
def _imported_skills(source: str) -> tuple[str, ...]:
    try:
        nodes: list[ast.AST] = [parse(source)]
    except ProgramStoppedError:
        return ()  # The episode reports it, with its line.
    for node in nodes:  # As `ast.walk`, but expressions hold no imports and are most of a tree.
        nodes += (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))
    imports = (node for node in nodes if isinstance(node, ast.ImportFrom) and node.module == "skills")
    return tuple(alias.name for node in imports for alias in node.names if alias.name != "*")
