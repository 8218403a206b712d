"""Turns a user's program files into trials."""

from collections.abc import Sequence
from pathlib import Path

from aspire.config import Config
from aspire.contracts.errors import InputError
from aspire.contracts.trials import Trial
from aspire.evaluation.evaluator import trials_for
from aspire.evaluation.tasks import benchmark_of, resolve_seeds, task_folder
from aspire.files import read_text
from aspire.library.library import Library, open_library


def program_file(folder: Path, task: str) -> Path:
    """Returns where a folder of programs keeps the one for a task."""
    return folder / task_folder(task).with_suffix(".py")


def library_of(config: Config) -> Library:
    """Returns the skills that the settings choose."""
    library = open_library(config.skills)
    return library.without([library[name].name for name in config.without_skills]) if config.without_skills else library


def plan_trials(path: Path, tasks: Sequence[str], seeds: str, config: Config) -> list[Trial]:
    """Returns the trials of one program, or of a folder of them. All input is checked before anything runs."""
    library, conditions = library_of(config), config.conditions
    trials = []
    for task in tasks:
        file = program_file(path, task) if path.is_dir() else path
        source = read_text(file)
        try:
            program = library.link(source)
        except InputError as error:
            raise InputError(f"{file}: {error} --skills chooses the library.") from None
        trials += trials_for(program, task, resolve_seeds(seeds, benchmark_of(task)), conditions)
    return trials
