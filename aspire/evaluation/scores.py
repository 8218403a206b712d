"""The episodes that a results folder's score consists of."""

from collections.abc import Iterable, Iterator, Sequence

from aspire.contracts.trials import Conditions, Trial
from aspire.evaluation.evaluator import Episode, Evaluator
from aspire.evaluation.ledger import NO_PROGRAM, Scored
from aspire.evaluation.tasks import benchmark_of


def evaluate(evaluator: Evaluator, trials: Sequence[Trial], label: str = "episodes") -> list[Episode]:
    """Runs trials, and makes them the folder's score, which is what `compare`, `export` and `report` read."""
    episodes = evaluator.run(trials, label)
    evaluator.ledger.set_scores(scored(episodes))
    return episodes


def split_of(task: str, seed: int) -> str:
    """Returns `dev`, `unseen`, `heldout` or `other`."""
    return next((name for name, seeds in benchmark_of(task).seeds.items() if seed in seeds), "other")


def scored(episodes: Iterable[Episode], split: str | None = None) -> Iterator[Scored]:
    """Yields a row for each episode. `split` stands in for the one that its seed belongs to."""
    for episode in episodes:
        trial, outcome = episode.trial, episode.outcome
        yield Scored(
            trial.task,
            trial.seed,
            split or split_of(trial.task, trial.seed),
            outcome.task_success,
            outcome.program_ok,
            outcome.termination_reason.value,
            outcome.diagnosis.failure.value if outcome.diagnosis else "",
            outcome.diagnosis.summary if outcome.diagnosis else "",
            outcome.ticks,
            *_how(trial.conditions),
            *(episode.identity.program, episode.identity.environment, episode.record),
        )


def unattempted(task: str, seeds: Iterable[int], split: str, conditions: Conditions) -> Iterator[Scored]:
    """Yields a failure for each seed of a task with no program. Left out, it would flatter an agent that declines."""
    how = _how(conditions)
    return (Scored(task, seed, split, False, False, NO_PROGRAM, NO_PROGRAM, "", 0, *how, "", "", "") for seed in seeds)


def _how(conditions: Conditions) -> tuple[str, str, str, str]:
    return conditions.track, conditions.perception, conditions.protocol, conditions.start
