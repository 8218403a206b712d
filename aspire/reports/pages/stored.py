"""What the pages read of a learning run's JSON files. The loop that writes them may add more."""

from pydantic import BaseModel

from aspire.contracts.trials import Program, Score
from aspire.evaluation.ledger import Spending


class Settings(BaseModel):
    """The settings that say what a run is, before it has a summary."""

    agent: str
    perception: str
    protocol: str


class Campaign(BaseModel):
    """`campaign.json`."""

    settings: Settings


class TaskSummary(BaseModel):
    """One task of the summary. `snapshot` is that of the search whose program stands."""

    task: str
    instruction: str
    snapshot: str | None = None
    dev_seeds: str = ""
    taught_by_task: list[str] = []
    note: str | None = None


class Summary(BaseModel):
    """`summary.json`."""

    agent: str
    model: str | None = None
    isolation: str
    tasks: list[TaskSummary] = []
    promoted: list[str] = []
    episodes: int = 0
    spending: Spending = Spending()
    unsettled_dollars: float = 0.0
    stopped: str | None = None


class Ruling(BaseModel):
    """What became of a proposed skill."""

    skill: str
    promoted: bool
    reason: str


class Step(BaseModel):
    """One choice of the coordinator's."""

    task: str
    rerun: bool
    reason: str
    snapshot: str
    rulings: list[Ruling] = []
    note: str | None = None


class Curriculum(BaseModel):
    """`curriculum.json`."""

    steps: list[Step]


class Attempt(BaseModel):
    """One program of a lineage."""

    number: int
    agent: str
    stage: str
    round: int
    parent: int | None
    hypothesis: str
    diff: str
    score: Score
    source: str


class Frozen(BaseModel):
    """`frozen.json`."""

    program: Program
    attempts: list[Attempt]
