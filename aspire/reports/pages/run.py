"""One run as its pages show it. A damaged file becomes a notice, so that the rest can still be read."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from aspire.contracts.errors import InputError, explain
from aspire.contracts.trials import TWIN
from aspire.episodes.record import check_record
from aspire.evaluation.ledger import Scored
from aspire.evaluation.tasks import step_folder
from aspire.files import read_text
from aspire.library.library import read_skill
from aspire.library.skill import Skill
from aspire.reports.pages.scores import Tally, by_split, grouped, tallies
from aspire.reports.pages.stored import Campaign, Curriculum, Frozen, Step, Summary, TaskSummary
from aspire.reports.runs import Run


class Search(NamedTuple):
    """A task's first search or its rerun. `picture` is the address of its repair.png, if it has one."""

    step: Step
    frozen: Frozen
    picture: str | None


class ShownRun:
    """A run, whose pages' addresses all begin with its `key`.

    Attributes:
        problems: What could not be read, by the task whose page says so, and under None for the run's own.
        pictures: The stored pictures that its pages show, by address.
    """

    def __init__(self, run: Run, title: str, key: str, address: str) -> None:
        self.run, self.title, self.key, self.address = run, title, key, address
        self.problems: dict[str | None, dict[str, None]] = {}
        self.campaign = self._read("campaign.json", Campaign)
        self.summary = self._read("summary.json", Summary)
        curriculum = self._read("curriculum.json", Curriculum)
        self.steps = curriculum.steps if curriculum else []
        self.results: dict[str, TaskSummary] = {t.task: t for t in self.summary.tasks} if self.summary else {}
        self.rows = grouped(run.scores, lambda row: row.task)
        tasks = (*self.rows, *self.results, *(step.task for step in self.steps))
        self.tasks = {task: f"{key}-{re.sub(r'[^A-Za-z0-9_]', '-', task)}" for task in tasks}
        files = {
            self._picture_address(step): run.folder / step_folder(step.task, step.rerun) / "repair.png"
            for step in self.steps
        }
        self.pictures = {address: file for address, file in files.items() if is_file_in(file, run.folder)}

    @cached_property
    def tallies(self) -> list[Tally]:
        """Its scores on each kind of seeds."""
        return [tally for rows in by_split(self.run.scores).values() for tally in tallies(rows)]

    @cached_property
    def skills(self) -> dict[str, Skill]:
        """Its library as it stands, the skills with a verification first."""
        skills = []
        for file in sorted(self.run.folder.glob("skills/[!.]*/SKILL.md")):
            try:
                skills.append(read_skill(file, skim=True))
            except (InputError, OSError) as error:
                self._note(None, self.worded(error))
        return {skill.name: skill for skill in sorted(skills, key=lambda skill: not skill.evidence.verification)}

    def task_address(self, task: str, part: int = 1) -> str:
        return f"{self.tasks[task]}{f'.{part}' * (part > 1)}.html"

    def skill_address(self, name: str) -> str:
        return f"{self.key}.skill.{name}.html"

    def episode_key(self, row: Scored) -> str:
        return f"{self.tasks[row.task]}.seed{row.seed}"

    def record(self, row: Scored) -> Path:
        """Returns the folder of an episode's record."""
        if row.track == TWIN:
            raise InputError(f"A fault scenario has no episode to show. {row.diagnosis}")
        if not row.record:
            raise InputError("This episode was never run, since its task has no program.")
        if Path(row.record).is_absolute() or ".." in Path(row.record).parts:
            raise InputError("The ledger places this episode's record outside the results folder.")
        if not (self.run.folder / row.record / "manifest.json").is_file():
            raise InputError(f"The record {row.record} is missing.")
        return self.run.folder / row.record

    def searches(self, task: str) -> list[Search]:
        found = []
        for step in (step for step in self.steps if step.task == task):
            if frozen := self._read(f"{step_folder(step.task, step.rerun)}/frozen.json", Frozen, task):
                picture = self._picture_address(step)
                found.append(Search(step, frozen, picture if picture in self.pictures else None))
        return found

    def evaluated_program(self, task: str) -> str | None:
        """Returns the source that all of a task's episodes ran, if there is one and its record is sound."""
        if len({row.program for row in self.rows.get(task, ())}) == 1:
            with suppress(InputError):
                check_record(record := self.record(self.rows[task][0]))
                return read_text(record / "source/program.py")
        return None

    def worded(self, error: Exception) -> str:
        """Returns an error's message with paths from the run's folder, since a page may be published."""
        return str(error).replace(f"{self.run.folder}/", "")

    def _picture_address(self, step: Step) -> str:
        return f"media/{self.tasks[step.task]}.{'rerun' if step.rerun else 'repair'}.png"

    def _read[Stored: BaseModel](self, name: str, kind: type[Stored], task: str | None = None) -> Stored | None:
        try:
            content = self.run.stored(name)
            return None if content is None else kind.model_validate(content)
        except (ValueError, OSError) as error:
            why = explain(error) if isinstance(error, ValidationError) else self.worded(error)
            self._note(task, f"{name} is damaged, or comes from a newer version: {why}.")
            return None

    def _note(self, task: str | None, problem: str) -> None:
        self.problems.setdefault(task, {})[problem] = None


def is_file_in(file: Path, folder: Path) -> bool:
    """Whether a file is there, and no link leads it out of a folder."""
    return file.is_file() and file.resolve().is_relative_to(folder.resolve())
