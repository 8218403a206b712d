"""Reads the repairs that a skill lists, in rows such as | stalled, dropped | `depth=0.01, turn=90` | why |."""

import ast
import re
from contextlib import suppress

from aspire.contracts.errors import InputError, UnknownNameError
from aspire.episodes.record import Failure
from aspire.library.library import Library
from aspire.library.skill import Skill, line_at
from aspire_evosearch.builtin.steps import is_number, own_parameters

Changes = dict[str, float]

_ROW = re.compile(r"^\|([^|\n]*)\|[ \t]*`([^`|\n=]*=[^`|\n]*)`", re.MULTILINE)


def read_table(skill: Skill) -> list[tuple[list[str], Changes]]:
    """Returns the failures and the changes of each row, or raises an `InputError` that names the first mistake."""
    return [(failures, _read_changes(changes, skill)) for failures, changes in _rows(skill)]


def listed_repairs(skill: Skill, library: Library, failure: Failure) -> list[Changes]:
    """Returns the changes against a failure from a skill's table, then those that fit it from the skills it refines.

    A row with a mistake is passed over, so that one badly written skill cannot end a campaign.
    """
    repairs = []
    for relative in library.lineage(skill):
        for failures, changes in _rows(relative):
            if failure in failures:
                with suppress(InputError):
                    repairs.append(_read_changes(changes, skill))
    return repairs


def _rows(skill: Skill) -> list[tuple[list[str], str]]:
    """Rows that name no failure belong to some other table."""
    rows = [(re.findall(r"\w+", failures.lower()), changes) for failures, changes in _ROW.findall(skill.text)]
    return [(failures, changes) for failures, changes in rows if set(failures) & set(Failure)]


def _read_changes(text: str, skill: Skill) -> Changes:
    where = f"line {line_at(skill.text, max(skill.text.find(f'`{text}`'), 0))}, in the repair `{text}`"
    changes: Changes = {}
    for setting in text.split(","):
        name, _, value = map(str.strip, setting.partition("="))
        if name not in own_parameters(skill):
            raise InputError(f"{where}: {UnknownNameError.among('parameter', name, own_parameters(skill))}")
        with suppress(SyntaxError, TypeError, ValueError, RecursionError, MemoryError):
            changes[name] = +ast.literal_eval(value)
        if not is_number(changes.get(name)):
            raise InputError(f"{where}: {value!r} is no number.")
    return changes
