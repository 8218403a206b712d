"""Every program that a task's search has tried, and which it came from."""

import difflib
from collections.abc import Iterable, Sequence
from typing import Literal

from aspire.agents.jobs import Version
from aspire.agents.toolbox import fingerprint
from aspire.contracts.trials import Model, Score

Stage = Literal["earlier", "fix", "tuning", "evolution"]


class Attempt(Model):
    """One program. One that was dropped early has a score on a few seeds only.

    Attributes:
        number: Its place in the search, from 1.
        agent: Who wrote it, or for one with moved constants its parent.
        round: Of tuning or evolution, counted through the whole search. 0 in a fix loop.
        parent: The number of the program that it is most like, among those that its author was shown.
    """

    number: int
    agent: str
    stage: Stage
    round: int
    parent: int | None
    hypothesis: str
    diff: str
    score: Score
    source: str


class Lineage:
    """The attempts so far. `ranked` holds those that ran on every seed or were screened, the incumbent first."""

    def __init__(self) -> None:
        self._attempts: dict[str, Attempt] = {}
        self.ranked: list[Version] = []

    @property
    def attempts(self) -> list[Attempt]:
        return list(self._attempts.values())

    @property
    def best(self) -> Version:
        return self.ranked[0]

    def attempt_of(self, version: Version) -> Attempt:
        return self._attempts[fingerprint(version.source)]

    def add(
        self, version: Version, parents: Sequence[Version], stage: Stage, round_number: int, agent: str | None
    ) -> None:
        """Notes a program, or the fuller score of a known one. With no `agent`, it is its parent's."""
        key = fingerprint(version.source)
        if known := self._attempts.get(key):
            if version.score.trials > known.score.trials:
                self._attempts[key] = known.model_copy(update={"score": version.score})
            return
        closest = min(parents, key=lambda parent: _distance(parent.source, version.source), default=None)
        parent = self.attempt_of(closest) if closest else None
        self._attempts[key] = Attempt(
            number=len(self._attempts) + 1,
            agent=agent or (parent.agent if parent else ""),
            stage=stage,
            round=round_number,
            parent=parent.number if parent else None,
            hypothesis=version.hypothesis,
            diff=_diff(parent.source, version.source) if parent else "",
            score=version.score,
            source=version.source,
        )

    def rank(self, versions: Iterable[Version]) -> None:
        """Ranks each by its fullest score. The sort is stable, so only a strictly better one replaces the incumbent."""
        fullest: dict[str, Version] = {}
        for version in (*self.ranked, *versions):
            key = fingerprint(version.source)
            fullest[key] = max(fullest.get(key, version), version, key=lambda version: version.score.trials)
        self.ranked = sorted(fullest.values(), key=lambda version: -version.score.rate)


def _diff(before: str, after: str) -> str:
    return "\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), "parent", "child", n=1, lineterm=""))


def _distance(before: str, after: str) -> int:
    return len(set(before.split()) ^ set(after.split()))
