"""Finds all that is wrong with a folder of skills, where opening it stops at the first fault."""

from collections.abc import Callable, Iterator
from pathlib import Path

from aspire.contracts.errors import InputError
from aspire.library.library import Library, read_skill, skill_files
from aspire.library.likeness import find_twin
from aspire.library.policy import violations
from aspire.library.skill import Skill


def audit(choice: str, also: Callable[[Skill], object]) -> Iterator[str]:
    """Yields each problem with its file and line. `also` is a further check, whose errors begin with a line."""
    skills: dict[Path, Skill] = {}
    unread = set()
    for file in skill_files(choice):
        try:
            skills[file] = read_skill(file)
        except InputError as error:
            unread.add(file.parent.name)
            yield str(error)
    library, earlier = Library(skills.values()), list[Skill]()
    for file, skill in skills.items():
        yield from (f"{file}, {problem}" for problem in violations(skill))
        if twin := find_twin(skill, earlier):
            yield f"{file}, line {skill.fence_line}: it is nearly the same as {twin.name}."
        earlier.append(skill)
        try:
            if not unread:  # Otherwise every skill that builds on an unread one would be reported too.
                library.check_references(skill, file)
        except InputError as error:
            yield str(error)
        try:
            also(skill)
        except InputError as error:
            yield f"{file}, {error}"
