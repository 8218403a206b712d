"""The stored results of a learning run."""

from pathlib import Path
from typing import Literal

from aspire.contracts.trials import Model, Program, Score, Track
from aspire.evaluation.ledger import Cost, Spending
from aspire.library.evidence import Grade, Isolation
from aspire_evosearch.lineage import Attempt

_NOT_RUN = Score(successes=0, trials=0)


class Frozen(Model):
    """The end of a task's search. Both programs carry the skills as they were then.

    Attributes:
        agent: Who wrote the frozen program.
        history: What was tried and noted, as the reporter is told it.
        consulted: The skills that the search's agents read.
    """

    format_version: Literal[1] = 1
    environment: str
    agent: str
    first: Program
    program: Program
    attempts: list[Attempt]
    history: list[str]
    consulted: list[str]
    grades: dict[str, Grade]


class Ruling(Model):
    """What became of a proposed skill, and why."""

    skill: str
    promoted: bool
    reason: str


class Step(Model):
    """One choice of the coordinator's.

    Attributes:
        snapshot: The library that the task was given.
        library_after: The library once the task's lessons were in it. None until then.
        note: Why there is no program, if there is none.
        cost: All that the task had taken when this step ended.
    """

    task: str
    rerun: bool
    reason: str
    snapshot: str
    library_after: str | None = None
    rulings: list[Ruling] = []
    note: str | None = None
    cost: Cost | None = None


class Curriculum(Model):
    """The steps so far. `reruns` gives the reason for each, and is None until the first pass has ended."""

    format_version: Literal[1] = 1
    steps: list[Step] = []
    reruns: dict[str, str] | None = None


class TaskResult(Model):
    """How one task went. With a `note`, it has no program, and the note says why.

    Attributes:
        taught_by_task: The frozen program's skills that had been learned from this very task.
    """

    task: str
    instruction: str
    agent: str | None = None
    snapshot: str | None = None
    dev_seeds: str = ""
    first_dev_score: float = 0.0
    dev_score: float = 0.0
    dev: Score = _NOT_RUN
    unseen: Score = _NOT_RUN
    heldout: Score = _NOT_RUN
    repairs: int = 0
    rounds: int = 0
    rerun: bool = False
    promoted: list[str] = []
    taught_by_task: list[str] = []
    spending: Spending = Spending()
    picture: Path | None = None
    note: str | None = None


class Learned(Model):
    """How a whole run went.

    Attributes:
        unsettled_dollars: The most that calls which were cut short may have cost, beyond `spending`.
        stopped: Why it is unfinished, if it is.
    """

    format_version: Literal[1] = 1
    agent: str
    model: str | None
    isolation: Isolation
    track: Track
    perception: str
    protocol: str
    extra_seeds: int
    tasks: list[TaskResult]
    promoted: list[str]
    snapshot: str
    episodes: int
    spending: Spending
    unsettled_dollars: float
    stopped: str | None
    folder: Path
