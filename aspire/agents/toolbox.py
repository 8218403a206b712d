"""Everything that an agent can do. The rules of the protocol are enforced here, and not asked for in prompts."""

import ast
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from aspire.agents.jobs import Job, RefusedError, Version
from aspire.agents.prompting import Prompts
from aspire.agents.skill_report import SkillReport
from aspire.contracts.errors import InputError
from aspire.contracts.trials import Conditions, Program
from aspire.episodes.record import Failure, Outcome
from aspire.evaluation.evaluator import Episode, Evaluator, trials_for
from aspire.evaluation.tasks import benchmark_of, spell_seeds
from aspire.library.evidence import Grade, Isolation, Verdict
from aspire.library.library import Library
from aspire.library.skill import Skill
from aspire.sandbox.check import check
from aspire.sandbox.ending import ProgramStoppedError

if TYPE_CHECKING:
    from aspire.agents.tools import Tool

LOOKS = 40


class Errand(Protocol):
    """What a job that is not about programs brings with it."""

    @property
    def tools(self) -> Sequence[type["Tool"]]: ...

    def brief(self, prompts: Prompts) -> str: ...


class Submission(NamedTuple):
    """A program that an agent hands in, and why it should work."""

    source: str
    hypothesis: str


@dataclass
class _Known:
    """A program that the job was given or has run."""

    program: Program
    hypothesis: str
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    episodes: dict[int, Episode] = field(default_factory=dict)

    @property
    def version(self) -> Version:
        return Version(self.program.source, self.hypothesis, [outcome for _, outcome in sorted(self.outcomes.items())])


@lru_cache(1024)
def fingerprint(source: str) -> str:
    """Returns the same for programs that differ in comments and layout only. One that cannot start is refused."""
    try:
        check(source)
    except ProgramStoppedError as error:
        raise InputError(f"Line {error.stack[0][1]}: {error}") from None
    return ast.dump(ast.parse(source))


class Toolbox:
    """The tools of one job.

    Attributes:
        read: The skills whose text the agent has asked for.
        notes: What the agent has to say to those who come after it, or why it gave up.
        isolation: An agent that could have gone round the toolbox sets this to `advisory`.
    """

    def __init__(self, job: Job, evaluator: Evaluator, conditions: Conditions, errand: Errand | None = None) -> None:
        self.job, self.errand = job, errand
        self.evaluator = evaluator
        self.submitted: list[Submission] = []
        self.report = SkillReport(job)
        self.read: set[str] = set()
        self.notes = ""
        self.programs_run = 0
        self.isolation: Isolation = "enforced"
        self._conditions = conditions
        self._known = [
            _Known(job.library.link(given.source), given.hypothesis, {o.seed: o for o in given.outcomes})
            for given in job.versions
        ]
        self._repairs: Counter[Failure] = Counter()
        self._looks = 0

    @property
    def instruction(self) -> str:
        return benchmark_of(self.job.task).instruction(self.job.task)

    @property
    def library(self) -> Library:
        """The job's skills, with those that it has proposed."""
        return self.report.library

    @property
    def versions(self) -> list[Version]:
        """The programs that this job has run, oldest first."""
        return [known.version for known in self._known if known.episodes]

    @property
    def numbered(self) -> dict[int, Version]:
        """The programs that the job was given, and then its own."""
        return {number: known.version for number, known in enumerate(self._known, 1)}

    @property
    def chosen(self) -> Version | None:
        """The program that was submitted, or if the job ended without one its best."""
        if self.submitted and (number := self.number_of(self.submitted[0].source)):
            return self.numbered[number]
        return max(self.versions, key=lambda version: version.score.successes, default=None)

    @property
    def consulted(self) -> set[str]:
        """The skills that the job has read, that its programs have called, or that it is asked to grade."""
        called = {name for known in self._known for o in known.outcomes.values() for name in o.skills_used}
        return self.read | {name.replace("_", "-") for name in called} | set(self.job.consulted)

    def number_of(self, source: str) -> int | None:
        """Returns which version a program is, whatever its comments and layout."""
        wanted = fingerprint(source), self._link(source).skills
        programs = (known.program for known in self._known)
        return next((n for n, p in enumerate(programs, 1) if (fingerprint(p.source), p.skills) == wanted), None)

    def version(self, number: int) -> Version:
        return self._find(number).version

    def may_run(self, fixes: Failure | None = None) -> bool:
        """Whether the budget allows another program, aimed at this kind of failure."""
        each = self.job.programs_per_failure
        return self.programs_run < self.job.programs and not (fixes and each and self._repairs[fixes] >= each)

    def look(self, source: str, seed: int) -> Episode:
        """Runs a program that may perceive but not move. It counts as no version."""
        self._check_seeds([seed])
        if self._looks == LOOKS:
            raise RefusedError(f"A job may look {LOOKS} times.")
        (trial,) = trials_for(self._link(source), self.job.task, [seed], self._conditions)
        self._looks += 1
        return self.evaluator.run([trial.model_copy(update={"tick_limit": 0})], self.job.name)[0]

    def run(
        self, source: str, seeds: Sequence[int] | None = None, *, hypothesis: str = "", fixes: Failure | None = None
    ) -> Version:
        """Runs a program on some of the job's seeds, or on all. A known one costs no version.

        Args:
            fixes: The kind of failure that a new version addresses. Default: the commonest one of the last version.
        """
        seeds = self.job.seeds if seeds is None else seeds
        self._check_seeds(seeds)
        if (number := self.number_of(source)) is None:
            self._charge(fixes)
            self._known.append(_Known(self._link(source), hypothesis))
            number = len(self._known)
        known = self._find(number)
        trials = trials_for(known.program, self.job.task, seeds, self._conditions)
        episodes = self.evaluator.run(trials, f"{self.job.name}, version {number}")
        known.episodes.update(zip(seeds, episodes, strict=True))
        ran = Version(source, hypothesis, [episode.outcome for episode in episodes])
        known.outcomes |= {o.seed: o for o in (ran if self.job.traces else ran.without_traces()).outcomes}
        return known.version

    def episode(self, number: int, seed: int) -> Episode:
        """Returns the record of a version on a seed that it has run."""
        if not self.job.traces:
            raise RefusedError("In this run, nothing is shown of an episode but its success.")
        self._check_seeds([seed])
        known = self._find(number)
        if seed not in known.outcomes:
            raise RefusedError(f"Version {number} has not run on {seed}. Valid choices: {spell_seeds(known.outcomes)}.")
        trials = trials_for(known.program, self.job.task, [seed], self._conditions)
        return known.episodes.get(seed) or self.evaluator.run(trials, self.job.name)[0]

    def read_skill(self, name: str) -> Skill:
        skill = self.library[name]
        self.read.add(skill.name)
        return skill

    def submit(self, source: str, hypothesis: str = "") -> None:
        """Hands in a program. A proposer's must be new, and are run for it; the others must have run theirs."""
        self._link(source)
        if self.job.role == "proposer":
            earlier = (*self.job.tried, *(submission.source for submission in self.submitted))
            if fingerprint(source) in map(fingerprint, earlier):
                raise RefusedError("That program has been tried or proposed already. It has cost nothing.")
        elif self.number_of(source) is None:
            raise RefusedError("Run a program before you submit it.")
        if len(self.submitted) >= self.job.submissions:
            raise RefusedError(f"This job may hand in no more than {self.job.submissions}.")
        self.submitted.append(Submission(source, hypothesis))

    def propose_skill(self, text: str) -> Skill:
        """Hands in a SKILL.md for a verifier to test, and returns it, or the known skill that it was merged into."""
        if self.job.role != "reporter":
            raise RefusedError("Only a reporter proposes skills.")
        return self.report.propose(text)

    def grade_skill(self, name: str, verdict: Verdict, reason: str) -> None:
        skill = self.library[name]
        if skill.name not in self.consulted:
            raise RefusedError(f"Grade only skills that were read or called: {', '.join(sorted(self.consulted))}.")
        self.report.grades[skill.name] = Grade(verdict=verdict, reason=reason)

    def give_up(self, reason: str) -> None:
        """Says why the job cannot be done."""
        self.notes = reason

    def _link(self, source: str) -> Program:
        program = self.library.link(source)
        if program.skills and not self.job.linking:
            raise RefusedError("In this run, skills are guidance only. Write the code that you need into the program.")
        return program

    def _find(self, number: int) -> _Known:
        if not 1 <= number <= len(self._known):
            choices = spell_seeds(self.numbered) or "none yet"
            raise RefusedError(f"This job has no version {number}. Valid choices: {choices}.")
        return self._known[number - 1]

    def _charge(self, fixes: Failure | None) -> None:
        seen = list(dict.fromkeys(failure for version in reversed(self.versions) for failure in version.failures))
        if not self.may_run():
            raise RefusedError(f"This job may run {self.job.programs} programs.")
        known = dict.fromkeys([*seen, *(failure for version in self.job.versions for failure in version.failures)])
        if fixes and fixes not in known:
            choices = ", ".join(known) or "none yet"
            raise RefusedError(f"No episode of this job has failed with {fixes}. Valid choices: {choices}.")
        fixes = fixes or next(iter(seen), None)
        if not self.may_run(fixes):
            others = ", ".join(failure for failure in seen if self.may_run(failure)) or "none"
            each = self.job.programs_per_failure
            raise RefusedError(
                f"This job may run {each} programs against {fixes}. Others that `fixes` may name: {others}."
            )
        self.programs_run += 1
        if fixes:
            self._repairs[fixes] += 1

    def _check_seeds(self, seeds: Sequence[int]) -> None:
        if outside := set(seeds) - set(self.job.seeds):
            raise RefusedError(
                f"Seed {min(outside)} is outside this job. Valid choices: {spell_seeds(self.job.seeds)}."
            )
