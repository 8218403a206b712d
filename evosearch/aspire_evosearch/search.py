"""Finds a task's program on its development seeds: the fix loop, then evolution if that falls short."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from aspire.agents.jobs import Job, Version
from aspire.agents.toolbox import Submission
from aspire.contracts.trials import Model, Score
from aspire_evosearch.bench import Bench


class Attempt(Model):
    """One program that the search tried. `round` is 0 in the fix loop; a weak one has run on a few seeds only."""

    round: int
    hypothesis: str
    score: Score
    source: str


@dataclass
class Search:
    """The state of the search. `ranked` holds the programs that have run on every seed, the incumbent first."""

    first: Version
    ranked: list[Version]
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def best(self) -> Version:
        return self.ranked[0]

    def note(self, round_number: int, versions: Sequence[Version]) -> None:
        self.attempts += [
            Attempt(round=round_number, hypothesis=version.hypothesis, score=version.score, source=version.source)
            for version in versions
        ]

    def admit(self, versions: Sequence[Version]) -> None:
        """Ranks fully run programs. The sort is stable, so only a strictly better one replaces the incumbent."""
        known = {version.source for version in self.ranked}
        self.ranked += [version for version in versions if version.source not in known]
        self.ranked.sort(key=lambda version: -version.score.successes)


class NoProgramError(Exception):
    """The agent wrote no program for a task, and this is why."""


def fix_loop(bench: Bench) -> Search:
    """Has an actor write a program and repair it."""
    budget, seeds = bench.config.search, bench.seeds("dev")
    job = Job(
        f"{bench.task} fix loop",
        "actor",
        bench.task,
        bench.library,
        seeds,
        budget.versions,
        budget.versions_per_failure,
    )
    toolbox = bench.assign(job)
    if not toolbox.submitted:
        raise NoProgramError(toolbox.excuse or "The agent submitted no program.")
    versions = {version.source: version for version in toolbox.versions}
    ends = [toolbox.versions[0], versions[toolbox.submitted[0].source]]
    first, submitted = bench.compare([Submission(end.source, end.hypothesis) for end in ends], seeds, "fix loop")
    search = Search(first, [submitted])
    search.admit([first])
    search.admit([version for version in toolbox.versions if version.score.trials == len(seeds)])
    search.note(0, [first, *toolbox.versions[1:]])

    bench.say(f"first program: {first.score}{_failures(first)}")
    for repair in toolbox.versions[1:]:
        bench.say(f"repair: {repair.hypothesis}: {repair.score}")
    return search


def evolve(bench: Bench, search: Search) -> None:
    """Runs rounds of K candidates, the incumbent among them, until the threshold or the last round."""
    budget = bench.config.search
    for round_number in range(1, budget.rounds + 1):
        if search.best.score.rate >= budget.threshold:
            return
        label = f"evolution round {round_number}"
        tried = [attempt.source for attempt in search.attempts]
        job = Job(
            f"{bench.task} {label}",
            "proposer",
            bench.task,
            bench.library,
            bench.seeds("dev"),
            submissions=budget.candidates - 1,
            versions=search.ranked[: budget.parents],
            tried=tried,
        )
        candidates = [*{new.source: new for new in bench.assign(job).submitted if new.source not in tried}.values()]
        if not candidates:
            return
        incumbent = search.best
        _compete(bench, search, candidates, round_number)
        winner = "the incumbent stays" if search.best is incumbent else search.best.hypothesis
        bench.say(f"{label}, {len(candidates) + 1} candidates: {winner}: {search.best.score}")


def _compete(bench: Bench, search: Search, candidates: Sequence[Submission], round_number: int) -> None:
    """Screens candidates on seeds that the incumbent fails, and runs the most promising on all seeds."""
    budget = bench.config.search
    failed = [outcome.seed for outcome in search.best.failed]
    shift = (round_number - 1) * budget.screening_seeds % len(failed)  # So that one hopeless seed cannot block all.
    screening = (failed[shift:] + failed[:shift])[: budget.screening_seeds]
    screened = bench.compare(candidates, screening, f"round {round_number}, screening")
    hopeful = sorted((v for v in screened if v.score.successes), key=lambda version: -version.score.successes)
    complete: list[Version] = []
    for finalist in hopeful[: budget.parents]:
        if search.best.failed:  # Nothing can beat a program that solves every seed.
            entry = Submission(finalist.source, finalist.hypothesis)
            complete += bench.compare([entry], bench.seeds("dev"), f"round {round_number}, finalist")
            search.admit(complete)
    search.note(round_number, [*{version.source: version for version in screened + complete}.values()])


def _failures(version: Version) -> str:
    return f" ({', '.join(version.failures)})" if version.failures else ""
