"""The files of a learning run, from which it resumes."""

import fcntl
import hashlib
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, Self

from aspire.config import Config
from aspire.contracts.errors import AspireError, InputError
from aspire.contracts.trials import Model
from aspire.evaluation.programs import program_file
from aspire.evaluation.tasks import task_folder
from aspire.files import make_results_folder, read_stored, write_file
from aspire.library.library import Library, write_skill
from aspire.library.skill import Evidence, Skill, parse_skill
from aspire_evosearch.results import Frozen, Learned


class _Start(Model):
    """What a run began with. In it, `skills` is a hash of the library's text, and not the path that led there."""

    format_version: Literal[1] = 1
    config: Config


class _Promoted(Model):
    """The text and the evidence of each skill that a task's verifier passed."""

    format_version: Literal[1] = 1
    skills: list[tuple[str, Evidence]]


def _start(config: Config, library: Library) -> _Start:
    content = hashlib.sha256("\0".join(skill.text for skill in library).encode()).hexdigest()
    return _Start(config=config.model_copy(update={"skills": content}))


def default_folder(config: Config, library: Library) -> Path:
    """Returns the folder that the same settings and skills always lead to."""
    return Path("results", f"learn-{_start(config, library).digest()[:8]}")


class RunFolder:
    """Holds a run's folder against other commands, and refuses one that was begun with other settings."""

    def __init__(self, path: Path, config: Config, library: Library) -> None:
        self._path = path
        self._start = _start(config, library)

    def __enter__(self) -> Self:
        taken = [name for name in ("skills", "programs", "tasks", "summary.json") if (self._path / name).exists()]
        if taken and not (self._path / "campaign.json").exists():
            raise InputError(f"{self._path} already holds `{taken[0]}` and is no run's folder. Choose another --out.")
        make_results_folder(self._path)
        with ExitStack() as stack:
            lock = stack.enter_context((self._path / ".lock").open("w"))
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise AspireError(f"Another `aspire learn` is working in {self._path}.") from None
            self._claim()
            self._release = stack.pop_all().close
        return self

    def __exit__(self, *_: object) -> None:
        self._release()

    def read_frozen(self, task: str) -> Frozen | None:
        file = self._task_file(task, "frozen.json")
        return read_stored(file, Frozen) if file.exists() else None

    def write_frozen(self, task: str, frozen: Frozen) -> None:
        write_file(program_file(self._path / "programs", task), frozen.program.source)
        write_file(self._task_file(task, "frozen.json"), frozen.model_dump_json(indent=1))

    def read_promoted(self, task: str) -> list[Skill] | None:
        """Returns None until a task's verification has ended."""
        file = self._task_file(task, "promoted.json")
        if not file.exists():
            return None
        stored = read_stored(file, _Promoted)
        return [parse_skill(text, file, evidence) for text, evidence in stored.skills]

    def write_promoted(self, task: str, skills: Sequence[Skill]) -> None:
        stored = _Promoted(skills=[(skill.text, skill.evidence) for skill in skills])
        write_file(self._task_file(task, "promoted.json"), stored.model_dump_json(indent=1))

    def write_library(self, library: Library) -> None:
        """Brings the run's own copy of the library up to date."""
        for skill in library:
            write_skill(self._path / "skills", skill)

    def write_summary(self, learned: Learned) -> None:
        write_file(self._path / "summary.json", learned.model_dump_json(indent=1))

    def picture(self, task: str) -> Path:
        return self._task_file(task, "repair.png")

    def _task_file(self, task: str, name: str) -> Path:
        return self._path / "tasks" / task_folder(task) / name

    def _claim(self) -> None:
        file = self._path / "campaign.json"
        if not file.exists():
            write_file(file, self._start.model_dump_json(indent=1))
        begun = read_stored(file, _Start)
        changed = [name for name, setting in self._start.config if setting != getattr(begun.config, name)]
        if changed:
            raise InputError(f"{self._path} holds a run that differs in: {', '.join(changed)}. Choose another --out.")
