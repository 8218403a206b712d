"""Intervals and tests for rates of success."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import bdtr

from aspire.contracts.trials import Score
from aspire.contracts.values import Floats

_Z = 1.959963984540054  # 95%.
_DRAWS = 5000


def wilson(score: Score, scenes: int | None = None) -> tuple[float, float]:
    """Returns the 95% Wilson interval. Repeated runs on the same `scenes` are no more evidence about other scenes."""
    count = scenes or score.trials
    weight = count + _Z**2
    centre = (count * score.rate + _Z**2 / 2) / weight
    spread = _Z * math.sqrt(count * score.rate * (1 - score.rate) + _Z**2 / 4) / weight
    return max(centre - spread, 0.0), min(centre + spread, 1.0)


def exact_paired_p(gained: int, lost: int) -> float:
    """McNemar's exact two-sided test, on the pairs that only one side solved."""
    return min(2 * float(bdtr(min(gained, lost), gained + lost, 0.5)), 1.0) if gained + lost else 1.0


def bootstrap_difference(rates: Sequence[Floats], trials: Floats) -> tuple[float, float]:
    """Returns a 95% interval for the second side's success less the first's.

    Tasks are drawn for both sides together, and each side's runs for itself.

    Args:
        rates: For each side, the success of each run on each task.
        trials: How many episodes each task has in a run.
    """
    rng = np.random.default_rng(0)

    def shares(count: int) -> Floats:
        return rng.multinomial(count, np.full(count, 1 / count), _DRAWS) / count

    weights = shares(len(trials)) * trials
    first, second = (((shares(len(side)) @ side) * weights).sum(axis=1) / weights.sum(axis=1) for side in rates)
    low, high = np.percentile(second - first, [2.5, 97.5])
    return float(low), float(high)
