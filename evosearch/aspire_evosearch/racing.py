"""Finds a round's best candidate in a fraction of its episodes, by dropping those that are unlikely to win."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

Results = dict[int, bool]  # By seed.
Heat = Sequence[tuple[int, int]]  # Pairs of a candidate and a seed.

# Beta priors on a candidate's success where the incumbent fails, and where it succeeds. Both lean to all or nothing.
_PRIORS = {False: (0.3, 0.6), True: (0.8, 0.4)}
_LEAST_GAIN = 0.02
_RIVAL = 0.5  # A candidate runs beside the leader if it promises this share of the leader's gain.
_HEATS_FOR_ALL_SEEDS = 4


def race(
    incumbent: Mapping[int, bool], candidates: int, allowance: int, run: Callable[[Heat], Sequence[bool]]
) -> list[Results]:
    """Runs up to `allowance` episodes, and returns each candidate's results. Only one with all the seeds can win.

    Each heat goes to the candidates that are expected to gain most over the best complete score. The heats do not
    depend on the number of workers, so neither does the winner.
    """
    order = _seed_order(incumbent)
    results: list[Results] = [{} for _ in range(candidates)]
    while heat := _next_heat(incumbent, results, order, allowance - sum(map(len, results))):
        for (index, seed), solved in zip(heat, run(heat), strict=True):
            results[index][seed] = solved
    return results


def _next_heat(incumbent: Mapping[int, bool], results: Sequence[Results], order: Sequence[int], left: int) -> Heat:
    best = max(sum(scores.values()) for scores in (incumbent, *results) if len(scores) == len(order))
    ahead = {index: order[len(scores) :] for index, scores in enumerate(results) if len(order) - len(scores) <= left}
    gains = {index: _expected_gain(results[index], incumbent, best) for index in ahead}
    bar = max(_LEAST_GAIN, _RIVAL * max(gains.values(), default=0))
    if not (runners := sorted((index for index in gains if gains[index] >= bar), key=lambda index: -gains[index])):
        return []
    stride = math.ceil(len(order) / _HEATS_FOR_ALL_SEEDS / len(runners))
    heat = [(index, seed) for index in runners for seed in ahead[index][:stride]]
    return heat[: left - len(ahead[runners[0]][stride:])]  # Enough must be left to finish the leader.


def _seed_order(incumbent: Mapping[int, bool]) -> list[int]:
    """Two seeds that the incumbent fails for each that it solves: a winner must gain on those, and not lose these."""
    failed, solved = ([seed for seed in incumbent if incumbent[seed] is outcome] for outcome in (False, True))
    places = {seed: index for index, seed in enumerate(failed)} | {
        seed: 2 * index + 1.5 for index, seed in enumerate(solved)
    }
    return sorted(places, key=places.__getitem__)


def _expected_gain(results: Results, incumbent: Mapping[int, bool], best: int) -> float:
    from scipy.stats import betabinom  # It takes half a second, which most commands can spare.

    chances = np.ones(1)
    for outcome, (wins, losses) in _PRIORS.items():
        seen = [solved for seed, solved in results.items() if incumbent[seed] is outcome]
        ahead = sum(solved is outcome for solved in incumbent.values()) - len(seen)
        posterior = wins + sum(seen), losses + len(seen) - sum(seen)
        chances = np.convolve(chances, betabinom.pmf(np.arange(ahead + 1), ahead, *posterior))
    totals = sum(results.values()) + np.arange(len(chances))
    return float(chances @ np.maximum(totals - best, 0))
