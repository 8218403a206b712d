"""What is known about a skill: where it came from, who reproduced it, and how it has served."""

from typing import Literal

from aspire.contracts.trials import Model, Score, Track, name_perception

# `advisory` where an agent could have read what its job does not show.
Isolation = Literal["enforced", "advisory"]
Verdict = Literal["useful", "misleading", "wrong", "not_applicable"]


class Verification(Model):
    """A fresh agent's reproduction of a skill's effect."""

    task: str
    agent: str
    isolation: Isolation
    track: Track
    perception: str
    protocol: str
    seeds: list[int]
    score: Score
    program: str


class Use(Score):
    """A task's frozen program, and its score on the development episodes in which it called the skill."""

    track: Track
    perception: str
    program: str


class Usage(Score):
    """All the uses of a skill with one perception provider."""

    track: Track
    perception: str
    tasks: int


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
    def scores(self) -> list[Usage]:
        """Its uses added up, for each perception provider apart."""
        groups: dict[tuple[Track, str], list[Use]] = {}
        for use in self.usage.values():
            groups.setdefault((use.track, use.perception), []).append(use)
        return [
            Usage(
                successes=sum(use.successes for use in uses),
                trials=sum(use.trials for use in uses),
                track=track,
                perception=perception,
                tasks=len(uses),
            )
            for (track, perception), uses in sorted(groups.items())
        ]

    def __str__(self) -> str:
        used = (f"{s} solved on {s.tasks} task(s) with {name_perception(s.perception)}" for s in self.scores)
        return ", ".join([self.status, *used])
