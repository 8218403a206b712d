"""Every page of a results folder, by its address. All lie side by side, so their links hold wherever they are."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

from aspire.evaluation.ledger import Scored
from aspire.reports.pages.charts import Curve, charts
from aspire.reports.pages.experiment import compare_arms, show_arm
from aspire.reports.pages.rendering import ASSETS, render
from aspire.reports.pages.run import ShownRun
from aspire.reports.pages.sample import sample
from aspire.reports.pages.scores import count_kinds, grids, tallies
from aspire.reports.pages.task import ShownTask
from aspire.reports.runs import load, read_manifest

FIRST_PAGE = "index.html"


class Site:
    """Builds pages when they are asked for.

    Args:
        episodes: How many episodes have a page. None stands for the default number.

    Attributes:
        sampled: Those episodes by key, unless they are all.
    """

    def __init__(self, folder: Path, episodes: int | Literal["all"] | None) -> None:
        folder = folder.resolve()
        self.manifest, self._arms = read_manifest(folder), load(folder)
        self.name = self.manifest.name if self.manifest else folder.name
        self._runs_of: list[list[ShownRun]] = []
        for number, arm in enumerate(self._arms, 1):
            self._runs_of.append([])
            for repeat, run in enumerate(arm.runs):
                key = f"arm{number}-{repeat}" if self.manifest else "run"
                title = f"{arm.name}, repeat {repeat}" if len(arm.runs) > 1 else arm.name
                self._runs_of[-1].append(ShownRun(run, title, key, f"{key}.html" if self.manifest else FIRST_PAGE))
        self.runs = [run for runs in self._runs_of for run in runs]
        self.is_complete = episodes == "all"
        chosen = [] if episodes == "all" else sample(self.runs, episodes)
        self.sampled = {run.episode_key(row): (run, row) for run, row in chosen}
        self._tasks = {key: (run, task) for run in self.runs for task, key in run.tasks.items()}

    @cached_property
    def pages(self) -> dict[str, Callable[[], str]]:
        """All but the episodes'."""
        pages: dict[str, Callable[[], str]] = {FIRST_PAGE: self._experiment_page} if self.manifest else {}
        for run in self.runs:
            pages[run.address] = partial(self._run_page, run)
            for name, skill in run.skills.items():
                pages[run.skill_address(name)] = partial(render, "skill", site=self, run=run, skill=skill)
            for task in run.tasks:
                shown = ShownTask(run, task)
                pages |= {run.task_address(task, n): partial(self._task_page, shown, n) for n in shown.parts}
        return pages

    @cached_property
    def files(self) -> dict[str, Path]:
        """What the pages show that needs no rendering."""
        return ASSETS | {address: file for run in self.runs for address, file in run.pictures.items()}

    def find_episode(self, key: str) -> tuple[ShownRun, Scored] | None:
        if not (found := self._tasks.get(key.rpartition(".")[0])):
            return None
        run, task = found
        return next(((run, row) for row in run.rows.get(task, ()) if run.episode_key(row) == key), None)

    def _experiment_page(self) -> str:
        assert self.manifest
        arms = [show_arm(arm, runs) for arm, runs in zip(self._arms, self._runs_of, strict=True)]
        learning = [shown for shown in arms if any(run.costs for run in shown.arm.runs)]
        curves = [Curve(style, run.curve()) for style, shown in enumerate(learning) for run in shown.arm.runs]
        return render(
            "experiment",
            site=self,
            arms=arms,
            compared=compare_arms(self.manifest, self._arms),
            charts=charts(curves),
            legend=[(shown.arm.name, shown.tallies) for shown in learning],
        )

    def _run_page(self, run: ShownRun) -> str:
        return render(
            "run",
            site=self,
            run=run,
            grids=grids(run.run.scores),
            kinds=count_kinds(run.run.scores),
            charts=charts([Curve(0, run.run.curve())]),
            legend=[(run.title, tallies(run.run.on(run.run.split)))],
        )

    def _task_page(self, task: ShownTask, part: int) -> str:
        return render("task", site=self, **task.context(part))
