"""Scores with all that names them, and the grids of their episodes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from aspire.contracts.trials import Score
from aspire.evaluation.ledger import Scored
from aspire.evaluation.tasks import spell_seeds
from aspire.reports.runs import total
from aspire.reports.statistics import wilson

SPLITS = {"heldout": "held-out", "unseen": "unseen", "dev": "development", "other": "other"}
_GRID_COLUMNS = 100
_SPANS_NAMED = 8


class Tally(NamedTuple):
    """A score, and what it was measured on."""

    score: Score
    interval: tuple[float, float]
    perception: str
    protocol: str
    seeds: str
    tasks: int


class Grid(NamedTuple):
    """Tasks that ran on the same `seeds`, of which the `columns` are shown."""

    split: str
    seeds: Sequence[int]
    columns: Sequence[int]
    rows: list[tuple[str, Score, list[Scored]]]


def grouped[Item, Key](items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Groups items, in the order in which their keys first occur."""
    groups: dict[Key, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def kind_of(row: Scored) -> str:
    """Returns `solved`, or the kind of failure."""
    return "solved" if row.task_success else row.failure


def count_kinds(rows: Iterable[Scored]) -> list[tuple[str, int]]:
    """Counts each kind of outcome: the solved first, then the commonest."""
    return sorted(Counter(map(kind_of, rows)).items(), key=lambda kind: (kind[0] != "solved", -kind[1]))


def by_split(rows: Iterable[Scored]) -> dict[str, list[Scored]]:
    """Groups episodes by their kind of seeds, the held-out ones first."""
    groups = grouped(rows, lambda row: row.split)
    return {split: groups[split] for split in (*SPLITS, *groups) if split in groups}


def name_seeds(seeds: Iterable[int]) -> str:
    """Spells seeds out, as far as a line has room."""
    spans = spell_seeds(seeds).split(",")
    return ", ".join(spans[:_SPANS_NAMED]) + ", …" * (len(spans) > _SPANS_NAMED)


def tallies(rows: Iterable[Scored]) -> list[Tally]:
    """Scores episodes. Those that differ in their perception, protocol or start are never pooled."""
    found = []
    groups = grouped(rows, lambda row: (row.perception, row.protocol, row.start))
    for (perception, protocol, start), its in groups.items():
        seeds = "; ".join(
            f"{SPLITS.get(split, split)} {name_seeds(row.seed for row in some)}"
            for split, some in by_split(its).items()
        )
        score, how = total(its), protocol if start == "seeded" else f"{protocol}, {start} starts"
        interval = wilson(score, len({(row.task, row.seed) for row in its}))
        found.append(Tally(score, interval, perception, how, seeds, len({row.task for row in its})))
    return found


def grids(rows: Iterable[Scored]) -> list[Grid]:
    """Lays episodes out by task and seed. The columns are bounded, since a task's page has every seed."""
    found: dict[tuple[str, tuple[int, ...]], Grid] = {}
    for split, some in by_split(rows).items():
        for task, its in grouped(some, lambda row: row.task).items():
            its.sort(key=lambda row: row.seed)
            seeds = tuple(row.seed for row in its)
            grid = found.setdefault((split, seeds), Grid(split, seeds, seeds[:_GRID_COLUMNS], []))
            grid.rows.append((task, total(its), its[:_GRID_COLUMNS]))
    return list(found.values())
