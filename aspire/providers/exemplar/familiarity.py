"""Tells whether a patch is like those that a class was taught on. A network alone is sure even of what it never saw."""

import numpy as np
from numpy.typing import NDArray

from aspire.providers.exemplar.features import OWN_FEATURES, Singles
from aspire.providers.exemplar.patches import Flags, Indices

_MOST_SAMPLES = 20_000


def usual_features(features: NDArray[np.float16], labels: Indices, classes: int) -> Singles:
    """Returns for each class two rows: the means of a patch's own features, and how far from them is far."""
    everything = features[:: 1 + len(features) // _MOST_SAMPLES][:, OWN_FEATURES].astype(np.float32)
    least_spread = 0.1 * everything.std(axis=0) + 0.01
    usual = np.ones((classes, 2, len(OWN_FEATURES)), np.float32)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        own = features[rows[:: 1 + len(rows) // _MOST_SAMPLES]][:, OWN_FEATURES].astype(np.float32)
        usual[label] = own.mean(axis=0), own.std(axis=0) + least_spread
        usual[label, 1] *= np.quantile(_distance(usual[label], own), 0.99) + 0.01
    return usual


def familiar(usual: Singles, features: Singles, labels: Indices) -> Flags:
    """Returns which rows of features lie as near their class as 99% of its taught ones did."""
    return _distance(usual[labels], features[:, OWN_FEATURES]) < 1


def _distance(usual: Singles, own: Singles) -> Singles:
    return np.asarray(np.sqrt((((own - usual[..., 0, :]) / usual[..., 1, :]) ** 2).mean(axis=1)))
