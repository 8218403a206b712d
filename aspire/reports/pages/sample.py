"""Chooses the few episodes that a written report shows in full."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest

from aspire.evaluation.ledger import Scored
from aspire.reports.pages.run import ShownRun
from aspire.reports.pages.scores import by_split, grouped, kind_of

_MANY_EPISODES = 10_000


def sample(runs: Sequence[ShownRun], count: int | None) -> list[tuple[ShownRun, Scored]]:
    """Takes turns among the kinds of outcome, within each among the runs, and within each of those among the tasks."""
    if count is None:  # Rendering takes longer than all else, and two episodes say little of so many.
        count = 2 if sum(len(run.run.scores) for run in runs) <= _MANY_EPISODES else 0
    if not count:
        return []
    recorded = ((run, row) for run in runs for rows in by_split(run.run.scores).values() for row in rows if row.record)
    by_kind = grouped(recorded, lambda episode: kind_of(episode[1]))
    kinds = (
        _in_turns(
            _in_turns(grouped(of_run, lambda episode: episode[1].task).values())
            for of_run in grouped(of_kind, lambda episode: episode[0]).values()
        )
        for _, of_kind in sorted(by_kind.items(), key=lambda kind: (kind[0] != "solved", -len(kind[1])))
    )
    return list(islice(_in_turns(kinds), count))


def _in_turns[Item](groups: Iterable[Iterable[Item]]) -> Iterator[Item]:
    return (item for turn in zip_longest(*groups) for item in turn if item is not None)
