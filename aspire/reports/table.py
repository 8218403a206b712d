"""Writes episodes as CSV."""

import csv
from collections.abc import Iterable, Mapping
from typing import TextIO

from aspire.evaluation.ledger import Scored

COLUMNS = ("arm", "repeat", *Scored._fields)


def write_csv(rows: Iterable[Mapping[str, object]], file: TextIO) -> None:
    """Writes a header and the rows. Truth is 0 or 1."""
    writer = csv.writer(file)
    writer.writerow(COLUMNS)
    writer.writerows([_cell(row[column]) for column in COLUMNS] for row in rows)


def _cell(content: object) -> object:
    if isinstance(content, str):  # A spreadsheet would run what begins like a formula.
        return f"'{content}" if content.lstrip()[:1] in ("=", "+", "-", "@") or content[:1] in ("\t", "\r") else content
    return int(content) if isinstance(content, bool) else content
