"""The cells of a grid. They are most of a large report, and a template takes several times as long over them."""

from collections.abc import Container, Sequence
from functools import lru_cache

from markupsafe import Markup, escape

from aspire.episodes.record import Failure
from aspire.evaluation.ledger import NO_PROGRAM, Scored
from aspire.reports.pages.run import ShownRun
from aspire.reports.pages.scores import kind_of

_SIGNS = {
    "solved": "✓",
    Failure.NOTHING_FOUND: "N",
    Failure.UNREACHABLE: "U",
    Failure.STALLED: "S",
    Failure.CLOSED_ON_NOTHING: "C",
    Failure.DROPPED: "D",
    Failure.OUT_OF_TICKS: "T",
    Failure.PROGRAM_ERROR: "E",
    Failure.GOAL_MISSED: "G",
    Failure.SAFETY_STOP: "!",
    Failure.UNCERTAIN: "?",
    NO_PROGRAM: "-",
}
_TOOLTIP_CHARACTERS = 200


def sign_of(kind: str) -> str:
    """Returns what tells a kind of outcome without its colour."""
    return _SIGNS.get(kind, "?")


def cells(run: ShownRun, rows: Sequence[Scored], sampled: Container[str] | None, *, listed: bool = False) -> Markup:
    """Returns episodes as a table's cells, or `listed` with their seeds.

    Args:
        sampled: The keys of those that have a page to link to. None stands for all.
    """
    tag, parts = "li" if listed else "td", []
    for row in rows:
        kind, key, seed = kind_of(row), run.episode_key(row), _escaped(row.seed)
        name, diagnosis = _escaped(kind), _escaped(row.diagnosis[:_TOOLTIP_CHARACTERS])
        rest = f'title="Seed {seed}: {name}. {diagnosis}">{sign_of(kind)}{f" {seed}" if listed else ""}'
        if sampled is None or key in sampled:
            ring = "" if sampled is None else " sampled"
            parts.append(f'<{tag}><a href="{escape(key)}.html" class="cell {name}{ring}" {rest}</a></{tag}>')
        else:
            parts.append(f'<{tag}><span class="cell {name}" {rest}</span></{tag}>')
    return Markup("\n".join(parts))


@lru_cache(4096)
def _escaped(value: str | int) -> str:
    return str(escape(value))
