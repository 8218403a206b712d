"""What is known about a skill: where it came from, who reproduced it, and how it has served."""

from typing import Literal

from aspire.contracts.trials import Model, Score

# `advisory` where an agent could have read what its job does not show.
Isolation = Literal["enforced", "advisory"]
Verdict = Literal["useful", "misleading", "wrong", "not_applicable"]


class Verification(Model):
    """A fresh agent's reproduction of a skill's effect."""

    task: str
    agent: str
    isolation: Isolation
    track: str
    protocol: str
    seeds: list[int]
    score: Score
    program: str


class Use(Score):
    """A task's frozen program, and its score on the development episodes in which it called the skill."""

    track: str
    program: str


class Grade(Model):
    """What an agent made of a skill that was consulted for a task."""

    verdict: Verdict
    reason: str


class Revision(Model):
    """A skill as it was before an edit."""

    text: str
    learned_from: list[str]
    verification: Verification | None


class Evidence(Model):
    """The content of `evidence.json`. The mappings are by task.

    Attributes:
        rediscovered: The name of each proposal that was merged into this skill.
        earlier: Its former revisions, oldest first.
        retired: Why it is no longer offered.
    """

    format_version: Literal[1] = 1
    author: str = "unknown"
    learned_from: list[str] = []
    verification: Verification | None = None
    usage: dict[str, Use] = {}
    grades: dict[str, Grade] = {}
    rediscovered: dict[str, str] = {}
    earlier: list[Revision] = []
    retired: str | None = None

    @property
    def status(self) -> Literal["unverified", "verified", "transferred", "retired"]:
        if self.retired:
            return "retired"
        if self.verification is None:
            return "unverified"
        elsewhere = (use for task, use in self.usage.items() if task not in self.learned_from)
        return "transferred" if any(use.successes for use in elsewhere) else "verified"

    @property
    def score(self) -> Score:
        """The episodes of all its uses together."""
        uses = self.usage.values()
        return Score(successes=sum(use.successes for use in uses), trials=sum(use.trials for use in uses))

    def __str__(self) -> str:
        used = f", {self.score} solved on {len(self.usage)} task(s)" if self.usage else ""
        return self.status + used
