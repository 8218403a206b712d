"""A job: a role, a brief and a budget. The toolbox enforces it."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from aspire.contracts.errors import AspireError
from aspire.contracts.trials import Score
from aspire.episodes.record import Diagnosis, Failure, Outcome
from aspire.files import content_hash
from aspire.library.library import Library
from aspire.sandbox.ending import TerminationReason

ProgramRole = Literal["actor", "proposer", "reporter", "verifier"]
Role = Literal[ProgramRole, "debugger", "profiler"]

_BATCH = 25  # No shipped benchmark has more development seeds, so there only extra ones are left out.


class RefusedError(AspireError):
    """An agent asked for something outside its job."""


@dataclass(frozen=True)
class Version:
    """A program with the outcomes of the development episodes that it has run."""

    source: str
    hypothesis: str
    outcomes: Sequence[Outcome]

    @property
    def score(self) -> Score:
        return Score(successes=sum(outcome.task_success for outcome in self.outcomes), trials=len(self.outcomes))

    @property
    def failed(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.task_success]

    def without_traces(self) -> "Version":
        """Returns it with nothing but each episode's success."""
        unknown = Diagnosis(failure=Failure.GOAL_MISSED, summary="The task is not solved.")
        blank: dict[str, object] = {
            "program_ok": True,
            "termination_reason": TerminationReason.COMPLETED,
            "error": None,
            "line": None,
        }
        blank |= {"result": None, "ticks": 0}
        outcomes = [o.model_copy(update=blank | {"diagnosis": o.diagnosis and unknown}) for o in self.outcomes]
        return Version(self.source, self.hypothesis, outcomes)

    def failed_with(self, failure: Failure) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.diagnosis and outcome.diagnosis.failure is failure]

    @property
    def failures(self) -> list[Failure]:
        """The kinds of failure, commonest first."""
        counts = Counter(outcome.diagnosis.failure for outcome in self.outcomes if outcome.diagnosis)
        return [failure for failure, _ in counts.most_common()]


def screen(seeds: Sequence[int], target: float, run: Callable[[Sequence[int]], Version]) -> Version:
    """Runs a program on a batch of seeds at a time, until it has failed too many to reach the target on all."""
    outcomes: dict[int, Outcome] = {}
    for start in range(0, len(seeds), _BATCH):
        version = run(seeds[start : start + _BATCH])
        outcomes |= {outcome.seed: outcome for outcome in version.outcomes}
        version = replace(version, outcomes=[outcomes[seed] for seed in seeds[: start + _BATCH]])
        if Score(successes=len(seeds) - len(version.failed), trials=len(seeds)).rate < target:
            break
    return version


@dataclass(frozen=True)
class Job:
    """All that one agent may know and spend.

    Attributes:
        role: An actor writes and repairs a program. A proposer offers alternatives to the parents. A reporter turns
            what was learned into skills. A verifier solves the task afresh, to test proposed skills. A debugger
            repairs a real robot, and a profiler reads its manuals.
        seeds: The seeds that it may run, all of them development seeds.
        programs: How many different programs it may run.
        programs_per_failure: How many of those may address one kind of failure.
        submissions: How many programs or skills it may submit.
        versions: For an actor, the best of an earlier try, if there was one. For a proposer, the parents, best first.
            For a reporter, the first program and, if it is another, the frozen one.
        tried: The sources that earlier jobs on this task have already spent episodes on.
        history: What earlier jobs on this task tried and noted.
        consulted: For a reporter, the skills that earlier jobs read or called, and did not grade.
        proposals: For a verifier, the names of the skills on trial.
        target: The share of its seeds that a program should solve.
        traces: Whether it may learn more of an episode than its success.
        linking: Whether its programs may import skills.
    """

    name: str
    role: Role
    task: str
    library: Library
    seeds: Sequence[int]
    programs: int = 0
    programs_per_failure: int | None = None
    submissions: int = 1
    versions: Sequence[Version] = ()
    tried: Sequence[str] = ()
    history: Sequence[str] = ()
    consulted: Sequence[str] = ()
    proposals: Sequence[str] = ()
    target: float = 1.0
    agent: str = ""
    traces: bool = True
    linking: bool = True

    @cached_property
    def id(self) -> str:
        """A name for its folder. A resumed run makes the same one again, and a job on other premises another."""
        premises = self.agent, self.library.digest(), [version.source for version in self.versions], self.tried
        return f"{re.sub('[^a-z0-9_]+', '-', self.name)}-{content_hash(json.dumps(premises))[:8]}"
