"""Reads the repairs that a skill lists, in rows such as | stalled, dropped | `depth=0.01, turn=90` | why |."""

import ast
import re

from aspire.contracts.errors import InputError, UnknownNameError
from aspire.episodes.record import Failure
from aspire.library.library import Library
from aspire.library.skill import Skill

Changes = dict[str, float]

_ROW = re.compile(r"^\|([^|\n]*)\|\s*`([^`|\n]*=[^`|\n]*)`", re.MULTILINE)


def read_table(skill: Skill) -> list[tuple[list[str], Changes]]:
    """Returns the failures and the changes of each row. Rows that name no failure belong to some other table."""
    rows = [(re.findall(r"\w+", failures.lower()), changes) for failures, changes in _ROW.findall(skill.text)]
    return [(failures, _read_changes(changes, skill)) for failures, changes in rows if set(failures) & set(Failure)]


def listed_repairs(skill: Skill, library: Library, failure: Failure) -> list[Changes]:
    """Returns the changes against a failure from a skill's table, then those that fit it from the skills it refines."""
    rows = (row for relative in library.lineage(skill) for row in read_table(relative))
    return [changes for failures, changes in rows if failure in failures and set(changes) <= set(skill.parameters)]


def _read_changes(text: str, skill: Skill) -> Changes:
    where = f"The skill {skill.name!r}, in the repair `{text}`"
    changes: Changes = {}
    for setting in text.split(","):
        name, _, value = map(str.strip, setting.partition("="))
        if name not in skill.parameters:
            raise InputError(f"{where}: {UnknownNameError.among('parameter', name, skill.parameters)}")
        try:
            changes[name] = +ast.literal_eval(value)
        except (SyntaxError, TypeError, ValueError):
            raise InputError(f"{where}: {value!r} is no number.") from None
    return changes
