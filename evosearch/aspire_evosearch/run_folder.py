"""The files of a learning run, from which it resumes."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import JsonValue

from aspire.agents.prompting import Prompts
from aspire.config import Config, layered_config
from aspire.contracts.errors import InputError
from aspire.contracts.trials import Model, PerceptionSettings
from aspire.evaluation.programs import program_file
from aspire.evaluation.tasks import step_folder
from aspire.files import content_hash, holding, read_stored, read_text, write_file
from aspire.library.library import Library, read_evidence, write_skill
from aspire.library.snapshots import is_in_a_snapshot, read_snapshot, write_snapshot
from aspire.reports.runs import MANIFEST
from aspire_evosearch.results import Curriculum, Frozen, Learned, Step

_START = "campaign.json"
_MAY_CHANGE = ("service", "prices", "budgets", "external")
_OURS = ("skills", "programs", "tasks", "jobs", "open", "summary.json", "curriculum.json")


class _Start(Model):
    """What a run began with. `identity` is what a command must share with it to resume it."""

    format_version: Literal[1] = 1
    settings: dict[str, JsonValue]
    identity: dict[str, JsonValue]
    snapshot: str


def _identity(config: Config, library: Library) -> dict[str, JsonValue]:
    """The settings that make a run another one, with hashes in place of the paths of what it reads."""
    contents: dict[str, Any] = {"skills": library.active().digest(), "prompts": Prompts(config.prompts).replaced}
    contents["perception_data"] = config.conditions.perception_data.content
    unused = () if "anthropic" in config.agents else ("model",)
    return {
        name: value
        for name, value in (config.model_dump(mode="json") | contents).items()
        if name not in (*_MAY_CHANGE, *PerceptionSettings.model_fields, *unused, "scenarios")
    }


def default_folder(config: Config, library: Library) -> Path:
    """Returns the folder that the same settings and skills always lead to."""
    return Path("results", f"learn-{content_hash(json.dumps(_identity(config, library)))[:8]}")


def stored_config(run: Path) -> Config:
    """Returns the settings that a run began with, its first snapshot as the library."""
    if not (run / _START).is_file():
        raise InputError(f"{run} is no run's folder: it has no {_START}.")
    start = read_stored(run / _START, _Start)
    return layered_config(start.settings, {"skills": f"{run}@{start.snapshot}", "without_skills": []})


class RunFolder:
    """Holds a run's folder against other commands, and refuses one that was begun with other settings."""

    def __init__(self, path: Path, config: Config, library: Library) -> None:
        self._path, self._config, self._library = path, config, library

    def __enter__(self) -> Self:
        taken = [name for name in _OURS if (self._path / name).exists()]
        if (self._path / MANIFEST).exists():
            raise InputError(f"{self._path} holds an experiment. Choose another --out.")
        if taken and not (self._path / _START).exists():
            raise InputError(f"{self._path} already holds `{taken[0]}` and is no run's folder. Choose another --out.")
        with ExitStack() as stack:
            stack.enter_context(holding(self._path))
            self._check_settings()
            self._release = stack.pop_all().close
        return self

    def __exit__(self, *_: object) -> None:
        self._release()

    def begin(self) -> None:
        """Binds the folder to its settings, once it is clear that they can be run."""
        if not (self._path / _START).exists():
            start = _Start(
                settings=self._config.model_dump(mode="json"),
                identity=_identity(self._config, self._library),
                snapshot=self.write_snapshot(self._library),
            )
            write_file(self._path / _START, start.model_dump_json(indent=1))

    @property
    def first_snapshot(self) -> str:
        return read_stored(self._path / _START, _Start).snapshot

    def read_snapshot(self, name: str) -> Library:
        return Library(read_snapshot(self._path, name))

    def write_snapshot(self, library: Library) -> str:
        return write_snapshot(self._path, library)

    def read_curriculum(self) -> Curriculum:
        file = self._path / "curriculum.json"
        return read_stored(file, Curriculum) if file.exists() else Curriculum()

    def write_curriculum(self, curriculum: Curriculum) -> None:
        write_file(self._path / "curriculum.json", curriculum.model_dump_json(indent=1))

    def read_frozen(self, step: Step) -> Frozen | None:
        file = self._step_file(step, "frozen.json")
        return read_stored(file, Frozen) if file.exists() else None

    def write_frozen(self, step: Step, frozen: Frozen) -> None:
        write_file(self._step_file(step, "frozen.json"), frozen.model_dump_json(indent=1))

    def write_program(self, task: str, source: str) -> None:
        write_file(program_file(self._path / "programs", task), source)

    def write_library(self, library: Library) -> list[Path]:
        """Brings the run's copy of the library up to date. Returns the files that it spared, as someone's edits."""
        folder, edited = self._path / "skills", []
        for skill in library:
            file = folder / skill.name / "SKILL.md"
            if not file.exists():
                write_skill(folder, skill)
            elif not is_in_a_snapshot(self._path, read_text(file)):
                edited.append(file)
            else:
                # `aspire skills reverify` may have retired it here.
                write_skill(folder, skill.noting(retired=read_evidence(file.parent).retired))
        return edited

    def write_summary(self, learned: Learned) -> None:
        write_file(self._path / "summary.json", learned.model_dump_json(indent=1))

    def picture(self, step: Step) -> Path:
        return self._step_file(step, "repair.png")

    def _step_file(self, step: Step, name: str) -> Path:
        return self._path / step_folder(step.task, step.rerun) / name

    def _check_settings(self) -> None:
        if (self._path / _START).exists():
            begun, wanted = read_stored(self._path / _START, _Start).identity, _identity(self._config, self._library)
            if changed := [name for name, setting in wanted.items() if setting != begun.get(name, setting)]:
                raise InputError(
                    f"{self._path} holds a run that differs in: {', '.join(changed)}. Choose another --out."
                )
