"""A small neural network that tells patches apart, and its training. Both are plain numpy."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numba import njit
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from aspire.providers.exemplar.features import Singles
from aspire.providers.exemplar.patches import Indices

# Each layer is its weights, with its biases as one more row.
Layers = Sequence[Singles]

_HIDDEN = 384, 256, 256
_BATCH = 512
_FEWEST_STEPS = 400
_RATE, _DECAY = 2e-3, 0.05


def probabilities(layers: Layers, features: Singles) -> Singles:
    """Returns each class's probability for each row of features."""
    # With one thread, the rounding is the same on every worker.
    with _threads().limit(limits=1, user_api="blas"):
        return _activations(layers, features)[-1]


def train(
    features: NDArray[np.float16], labels: Indices, classes: int, epochs: int, after_epoch: Callable[[], None]
) -> Layers:
    """Fits a network with AdamW, always from the same start."""
    random = np.random.default_rng(0)
    sample = features[:: 1 + len(features) // 50_000].astype(np.float32)
    mean, scale = sample.mean(axis=0), 1 / (sample.std(axis=0) + 0.01)
    shapes = pairwise([features.shape[1], *_HIDDEN, classes])
    layers = [random.standard_normal((n + 1, m), np.float32) * np.float32(n**-0.5) for n, m in shapes]
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    steps_each = max(len(labels) // _BATCH, _FEWEST_STEPS // epochs)
    for epoch in range(epochs):
        batches = np.resize(random.permutation(len(labels)), (steps_each, _BATCH))
        for step, batch in enumerate(batches, epoch * steps_each + 1):
            *inputs, error = _activations(layers, (features[batch].astype(np.float32) - mean) * scale)
            error[np.arange(_BATCH), labels[batch]] -= 1
            rate = _RATE * min(step / 100, 1 - step / (epochs * steps_each + 1))
            for depth in reversed(range(len(layers))):
                gradient = np.vstack([inputs[depth].T @ error, error.sum(axis=0)])
                if depth:
                    error = (error @ layers[depth][:-1].T) * (inputs[depth] > 0)
                _descend(layers[depth].ravel(), gradient.ravel(), moments[depth].reshape(2, -1), rate, step)
        after_epoch()
    first = layers[0][:-1] * scale[:, None]
    return [np.vstack([first, layers[0][-1] - mean @ first]), *layers[1:]]


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()


def _activations(layers: Layers, features: Singles) -> list[Singles]:
    activations = [features]
    for layer in layers:
        output = activations[-1] @ layer[:-1]
        output += layer[-1]
        activations.append(output if layer is layers[-1] else np.maximum(output, 0, out=output))
    # The floor keeps numbers out of the denormal range, in which arithmetic is many times slower.
    odds: Singles = np.exp(np.maximum(output - output.max(axis=1, keepdims=True), -30))
    odds /= odds.sum(axis=1, keepdims=True)
    return [*activations[:-1], odds]


@njit(cache=True, fastmath=True)
def _descend(weights: Singles, gradient: Singles, moments: Singles, rate: float, step: int) -> None:
    pace, kept = np.float32(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step)), np.float32(1 - rate * _DECAY)
    first, second, tiny = moments[0], moments[1], np.float32(1e-12)
    for n in range(len(weights)):
        first[n] += np.float32(0.1) * (gradient[n] + tiny - first[n])
        second[n] += np.float32(0.01) * (gradient[n] * gradient[n] + tiny - second[n])
        weights[n] = weights[n] * kept - pace * first[n] / np.sqrt(second[n])
