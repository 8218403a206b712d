"""What a command would take, for a dry run."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from aspire.config import Config
from aspire.contracts.trials import Model, Trial

# A typical episode on one core, as docs/performance.md measures them.
_SECONDS_AN_EPISODE = 1.3


class Estimate(Model):
    """The least and the most episodes, whatever a folder may hold already.

    Attributes:
        most_dollars: What the budgets allow. None where they set no limit, or an external agent could pass them.
    """

    least_episodes: int
    most_episodes: int
    most_dollars: float | None = 0.0

    def summary(self, workers: int) -> dict[str, Any]:
        """Adds the seconds of simulation on so many workers."""
        seconds = {
            end: round(getattr(self, f"{end}_episodes") * _SECONDS_AN_EPISODE / workers) for end in ("least", "most")
        }
        return self.model_dump() | {f"{end}_seconds": taken for end, taken in seconds.items()} | {"workers": workers}


def for_trials(trials: Sequence[Trial]) -> Estimate:
    """Returns what an evaluation takes."""
    return Estimate(least_episodes=len(trials), most_episodes=len(trials))


def added_up(estimates: Iterable[Estimate]) -> Estimate:
    """Returns what several runs take together."""
    each = list(estimates)
    dollars = [estimate.most_dollars for estimate in each]
    return Estimate(
        least_episodes=sum(estimate.least_episodes for estimate in each),
        most_episodes=sum(estimate.most_episodes for estimate in each),
        most_dollars=None if None in dollars else sum(filter(None, dollars)),
    )


def most_dollars(config: Config, jobs_a_task: int) -> float | None:
    """Returns the most that the models of a learning run can cost."""
    if set(config.agents) - {"builtin", "anthropic"}:
        return None
    budgets, tasks = config.budgets, len(config.tasks)
    limits = [(budgets.campaign.dollars, 1), (budgets.task.dollars, tasks), (budgets.job.dollars, tasks * jobs_a_task)]
    most = min((limit * count for limit, count in limits if limit is not None), default=math.inf)
    return 0.0 if "anthropic" not in config.agents else None if math.isinf(most) else most
