"""What every stage of the loop works with on one task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from aspire.agents.agent import Agent
from aspire.agents.jobs import Job, Version, screen
from aspire.agents.toolbox import Submission, Toolbox
from aspire.config import Config
from aspire.contracts.trials import Program
from aspire.evaluation.evaluator import Episode, Evaluator, trials_for
from aspire.evaluation.tasks import FIRST_EXTRA_SEED, benchmark_of
from aspire.library.library import Library


def seeds_of(task: str, name: str, config: Config) -> list[int]:
    """Returns the seeds `dev`, `unseen` or `heldout`, the first with any extra ones. A skipped check has none."""
    own = benchmark_of(task).seeds[name]
    if name == "dev":
        return [*own, *range(FIRST_EXTRA_SEED, FIRST_EXTRA_SEED + config.search.extra_seeds)]
    return [*own] if name in config.checks else []


@dataclass(frozen=True)
class Bench:
    """One task, with the library as it stood when work on it began."""

    task: str
    library: Library
    config: Config
    evaluator: Evaluator
    agents: Mapping[str, Agent]

    def seeds(self, name: str) -> Sequence[int]:
        return seeds_of(self.task, name, self.config)

    def say(self, message: str) -> None:
        self.evaluator.progress.say(f"  {self.task}: {message}")

    def assign(self, agent: str, job: Job) -> Toolbox:
        """Has an agent work a job, and returns the toolbox with what it handed in."""
        config = self.config
        versions = job.versions if config.traces else [version.without_traces() for version in job.versions]
        job = replace(job, agent=agent, versions=versions, traces=config.traces, linking=config.linking)
        if not config.traces:  # All failures then look alike.
            job = replace(job, programs_per_failure=None)
        toolbox = Toolbox(job, self.evaluator, config.conditions)
        self.agents[agent].work(toolbox)
        ledger = self.evaluator.ledger
        ledger.add_job(job.id, job.role, job.task, agent, toolbox.isolation, job.programs, toolbox.programs_run)
        return toolbox

    def run(self, program: Program, seeds: Sequence[int], label: str) -> list[Episode]:
        trials = trials_for(program, self.task, seeds, self.config.conditions)
        return self.evaluator.run(trials, f"{self.task} {label}")

    def complete(self, candidate: Submission | Version, label: str) -> Version:
        """Returns a program as it does on all the development seeds."""
        return self._version(candidate, label, self.seeds("dev"))

    def screen(self, candidate: Submission | Version, label: str) -> Version:
        """Returns a program as it does on the development seeds, of which one that falls short runs only some."""
        return screen(self.seeds("dev"), self.config.search.threshold, partial(self._version, candidate, label))

    def _version(self, candidate: Submission | Version, label: str, seeds: Sequence[int]) -> Version:
        episodes = self.run(self.library.link(candidate.source), seeds, label)
        return Version(candidate.source, candidate.hypothesis, [episode.outcome for episode in episodes])
