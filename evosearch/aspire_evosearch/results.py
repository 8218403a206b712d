"""The stored results of a learning run."""

from pathlib import Path
from typing import Literal

from aspire.contracts.trials import Model, Program, Score
from aspire_evosearch.search import Attempt

_NOT_RUN = Score(successes=0, trials=0)


class Frozen(Model):
    """The end of a task's search. Both programs carry the skills as they were then."""

    format_version: Literal[1] = 1
    environment: str
    first: Program
    program: Program
    attempts: list[Attempt]


class TaskResult(Model):
    """How one task went. With a `note`, the agent wrote no program, and the note says why."""

    task: str
    instruction: str
    first_dev_score: float = 0.0
    dev_score: float = 0.0
    dev: Score = _NOT_RUN
    unseen: Score = _NOT_RUN
    heldout: Score = _NOT_RUN
    repairs: int = 0
    rounds: int = 0
    promoted: list[str] = []
    picture: Path | None = None
    note: str | None = None


class Learned(Model):
    """How a whole run went."""

    format_version: Literal[1] = 1
    agent: str
    track: str
    protocol: str
    tasks: list[TaskResult]
    promoted: list[str]
    episodes: int
    folder: Path
