"""Everything that an agent can do. The rules of the protocol are enforced here, and not asked for in prompts."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from aspire.agents.jobs import Job, RefusedError, Version
from aspire.api.reference import api_reference
from aspire.contracts.trials import Conditions
from aspire.episodes.record import Call, Failure, Outcome, read_calls
from aspire.evaluation.evaluator import Episode, Evaluator, trials_for
from aspire.evaluation.tasks import benchmark_of
from aspire.library.skill import Evidence, Skill, parse_skill

_LOOKS = 20


class Submission(NamedTuple):
    """A program that an agent hands in, and why it should work."""

    source: str
    hypothesis: str


class Toolbox:
    """The tools of one job."""

    def __init__(self, job: Job, evaluator: Evaluator, conditions: Conditions) -> None:
        self.job = job
        self.submitted: list[Submission] = []
        self.proposed: list[Skill] = []
        self.excuse: str | None = None
        self._evaluator = evaluator
        self._conditions = conditions
        self._hypotheses: dict[str, str] = {}
        self._episodes: dict[str, dict[int, Episode]] = {}
        self._repairs: Counter[Failure] = Counter()
        self._looks = 0

    @property
    def instruction(self) -> str:
        return benchmark_of(self.job.task).instruction(self.job.task)

    @property
    def api(self) -> str:
        """The reference of all that a program can call, as Markdown."""
        return api_reference()

    @property
    def versions(self) -> list[Version]:
        """The programs that this job has run, oldest first."""
        return [self._version(source) for source in self._episodes]

    def may_run(self, fixes: Failure | None = None) -> bool:
        """Whether the budget allows another program, aimed at this kind of failure."""
        each = self.job.programs_per_failure
        return len(self._episodes) < self.job.programs and not (fixes and each and self._repairs[fixes] >= each)

    def look(self, source: str, seed: int) -> Outcome:
        """Runs a program that may perceive but not move, for its `result`. It counts as no version."""
        self._check_seeds([seed])
        self._looks += 1
        if self._looks > _LOOKS:
            raise RefusedError(f"A job may look {_LOOKS} times.")
        (trial,) = trials_for(self.job.library.link(source), self.job.task, [seed], self._conditions)
        return self._evaluator.run([trial.model_copy(update={"tick_limit": 0})], self.job.name)[0].outcome

    def run(
        self, source: str, seeds: Sequence[int] | None = None, *, hypothesis: str = "", fixes: Failure | None = None
    ) -> Version:
        """Runs a program on some of the job's seeds, or on all. Running a known one on more seeds costs no version.

        Args:
            fixes: The kind of failure that a new version addresses. Default: the commonest one of the last version.
        """
        seeds = self.job.seeds if seeds is None else seeds
        self._check_seeds(seeds)
        program = self.job.library.link(source)
        if source not in self._episodes:
            self._charge(fixes)
            self._episodes[source], self._hypotheses[source] = {}, hypothesis
        trials = trials_for(program, self.job.task, seeds, self._conditions)
        episodes = self._evaluator.run(trials, f"{self.job.name}, program {len(self._episodes)}")
        self._episodes[source].update(zip(seeds, episodes, strict=True))
        return self._version(source)

    def read_calls(self, source: str, seed: int) -> list[Call]:
        """Returns the trace of an episode that this job has run."""
        if seed not in self._episodes.get(source, {}):
            raise RefusedError(f"This job has not run that program on seed {seed}.")
        return read_calls(self._episodes[source][seed].path)

    def submit(self, source: str, hypothesis: str = "") -> None:
        """Hands in a program. A proposer's are run for it; the others must have run theirs."""
        if self.job.role != "proposer" and source not in self._episodes:
            raise RefusedError("Run a program before you submit it.")
        self._check_room(self.submitted)
        self.job.library.link(source)
        self.submitted.append(Submission(source, hypothesis))

    def propose_skill(self, text: str) -> None:
        """Hands in a new SKILL.md, for a verifier to test."""
        if self.job.role != "reporter":
            raise RefusedError("Only a reporter proposes skills.")
        self._check_room(self.proposed)
        skill = parse_skill(text, "The proposed skill", Evidence(learned_from=[self.job.task]))
        if skill.name in self.job.library.plus(self.proposed):
            raise RefusedError(f"A skill named {skill.name!r} exists already.")
        self.proposed.append(skill)

    def give_up(self, reason: str) -> None:
        """Says why the job cannot be done."""
        self.excuse = reason

    def _version(self, source: str) -> Version:
        outcomes = [episode.outcome for _, episode in sorted(self._episodes[source].items())]
        return Version(source, self._hypotheses[source], outcomes)

    def _charge(self, fixes: Failure | None) -> None:
        seen = [failure for version in reversed(self.versions) for failure in version.failures]
        if fixes and fixes not in seen:
            raise RefusedError(f"No episode of this job has failed with {fixes}.")
        fixes = fixes or next(iter(seen), None)
        if not self.may_run():
            raise RefusedError(f"This job may run {self.job.programs} programs.")
        if not self.may_run(fixes):
            raise RefusedError(f"This job may run {self.job.programs_per_failure} programs against {fixes}.")
        if fixes:
            self._repairs[fixes] += 1

    def _check_seeds(self, seeds: Sequence[int]) -> None:
        if outside := [seed for seed in seeds if seed not in self.job.seeds]:
            raise RefusedError(f"Seed {outside[0]} is outside this job. Valid choices: {list(self.job.seeds)}.")

    def _check_room(self, handed_in: Sequence[object]) -> None:
        if len(handed_in) >= self.job.submissions:
            raise RefusedError(f"This job may hand in no more than {self.job.submissions}.")


class Agent(Protocol):
    """Works one job. A new one is made for each, so it knows only what its toolbox tells it."""

    def work(self, toolbox: Toolbox) -> None: ...
