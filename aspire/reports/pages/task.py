"""A task's page, which goes on over several where it has thousands of seeds."""

from functools import cached_property

from aspire.reports.pages.run import ShownRun
from aspire.reports.pages.scores import by_split, count_kinds, grouped, kind_of, name_seeds, tallies

_SEEDS_PER_PAGE = 2000


class ShownTask:
    """One task of a run. `parts` numbers its pages."""

    def __init__(self, run: ShownRun, task: str) -> None:
        self._run, self._task = run, task
        splits = by_split(sorted(run.rows.get(task, ()), key=lambda row: row.seed))
        self._rows = [row for rows in splits.values() for row in rows]
        self.parts = range(1, max(len(self._rows) - 1, 0) // _SEEDS_PER_PAGE + 2)

    def context(self, part: int) -> dict[str, object]:
        """Returns what the template needs for one of the pages."""
        rows = self._rows[(part - 1) * _SEEDS_PER_PAGE : part * _SEEDS_PER_PAGE]
        searches = self._run.searches(self._task)
        return self._of_all_seeds | {"part": part, "splits": by_split(rows), "searches": searches}

    @cached_property
    def _of_all_seeds(self) -> dict[str, object]:
        run, task, rows = self._run, self._task, self._rows
        failures = grouped((row for row in rows if not row.task_success), kind_of)
        return {
            "run": run,
            "task": task,
            "result": run.results.get(task),
            "all_parts": self.parts,
            "tallies": [tally for some in by_split(rows).values() for tally in tallies(some)],
            "kinds": count_kinds(rows),
            "failures": [
                (kind, len(its), name_seeds(row.seed for row in its), its[0].diagnosis)
                for kind, its in failures.items()
            ],
            "program": run.evaluated_program(task),
        }
