"""What every stage of the loop works with on one task."""

from collections.abc import Sequence
from dataclasses import dataclass

from aspire import plugins
from aspire.agents.jobs import Job, Version
from aspire.agents.toolbox import Submission, Toolbox
from aspire.config import Config
from aspire.contracts.trials import Program
from aspire.evaluation.evaluator import Episode, Evaluator, trials_for
from aspire.evaluation.tasks import benchmark_of
from aspire.library.library import Library


@dataclass(frozen=True)
class Bench:
    """One task, with the library as it stood when work on it began."""

    task: str
    library: Library
    config: Config
    evaluator: Evaluator

    def seeds(self, name: str) -> Sequence[int]:
        return benchmark_of(self.task).seeds[name]

    def say(self, message: str) -> None:
        self.evaluator.progress.say(f"  {message}")

    def assign(self, job: Job) -> Toolbox:
        """Has a fresh agent work a job, and returns the toolbox with what it handed in."""
        toolbox = Toolbox(job, self.evaluator, self.config.conditions)
        plugins.load("agents", self.config.agent)().work(toolbox)
        self.evaluator.ledger.add_job(job.name, job.role, job.task, job.programs, len(toolbox.versions))
        return toolbox

    def run(self, program: Program, seeds: Sequence[int], label: str) -> list[Episode]:
        trials = trials_for(program, self.task, seeds, self.config.conditions)
        return self.evaluator.run(trials, f"{self.task} {label}")

    def compare(self, candidates: Sequence[Submission], seeds: Sequence[int], label: str) -> list[Version]:
        """Runs several programs on the same seeds, as one batch for the workers."""
        programs = [self.library.link(candidate.source) for candidate in candidates]
        trials = [
            trial for program in programs for trial in trials_for(program, self.task, seeds, self.config.conditions)
        ]
        episodes = iter(self.evaluator.run(trials, f"{self.task} {label}"))
        return [Version(*candidate, [next(episodes).outcome for _ in seeds]) for candidate in candidates]
