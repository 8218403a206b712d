"""What is run: a program, on a task, with a seed, under stated conditions."""

import hashlib
from typing import Final, Literal

from pydantic import BaseModel, ConfigDict, Field

StartMode = Literal["seeded", "saved"]
Judgement = Literal["yes", "no", "uncertain"]
Track = Literal["sim-masks", "pixels"]

SIM_MASKS: Final = "sim-masks"


def track_of(perception: str) -> Track:
    """Returns the track that a perception provider's scores belong to."""
    return SIM_MASKS if perception == SIM_MASKS else "pixels"


def name_perception(perception: str) -> str:
    """Returns the track and the provider, as they stand beside every score that people read."""
    taught = ", taught on development seeds" * (perception == "exemplar")
    return SIM_MASKS if perception == SIM_MASKS else f"{track_of(perception)} ({perception}{taught})"


class Model(BaseModel):
    """Base of configs and stored records: frozen, and strict about unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def digest(self) -> str:
        """Returns a short hash of the content."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:20]


class Program(Model):
    """A program with the code of every skill that it needs, by the name it imports, dependencies first."""

    source: str
    skills: dict[str, str] = {}


class Limits(Model):
    """What one program may use in one episode."""

    cpu_s: int = Field(ge=1, le=1_000_000)
    wall_s: float = Field(gt=0, le=1_000_000)
    memory_mb: int = Field(ge=64, le=1_000_000)
    output_characters: int = Field(ge=0)
    calls: int = Field(ge=1)
    calls_without_motion: int = Field(ge=1)
    seccomp: bool


class Aliases(Model):
    """Our back end for each name that programs use for one that we do not ship."""

    ik_solvers: dict[str, str]
    planners: dict[str, str]
    graspers: dict[str, str]

    def __hash__(self) -> int:
        return hash(self.model_dump_json())


class PerceptionSettings(Model):
    """Where the user keeps what the providers of the `pixels` track need. `configs/defaults.yaml` explains each."""

    exemplars: list[str]
    weights: dict[str, str]


class PerceptionData(Model):
    """The examples or weights that one provider uses: where they are, and a hash of their content."""

    sources: tuple[str, ...] = ()
    content: str = ""


class Choices(Model):
    """The settings that can change an episode's result."""

    protocol: str
    start: StartMode
    perception: str
    ik: str
    grasps: str
    aliases: Aliases
    limits: Limits

    @property
    def track(self) -> Track:
        return track_of(self.perception)


class Conditions(Choices):
    """Everything but the program, the task and the seed that can change an episode's result."""

    perception_data: PerceptionData = PerceptionData()


class Trial(Model):
    """One episode to run."""

    program: Program
    task: str
    seed: int
    tick_limit: int
    conditions: Conditions


class Score(Model):
    """Episodes solved, out of episodes run."""

    successes: int
    trials: int

    @property
    def rate(self) -> float:
        return self.successes / self.trials if self.trials else 0.0

    def __str__(self) -> str:
        return f"{self.successes}/{self.trials}"
