"""A correction on top of a model's score, which `train --start-from` learns from a user's own
pairs.

It is a kernel regression. Two pairs are alike if their texts' vectors are, in either order, or if
their features are.
"""

from typing import NamedTuple

import numpy as np

from assin_sts.runtime.weights import Weights

_SHARPNESS = 2.0  # of the kernel between two unit vectors
_FEATURE_WIDTH, _FEATURE_SHARE = 0.25, 0.25


class Points(NamedTuple):
    """Each array has a row for each pair."""

    first: np.ndarray  # the unit vector of the first text
    second: np.ndarray
    features: np.ndarray


def kernel(points: Points, centres: Points) -> np.ndarray:
    from scipy.spatial.distance import cdist

    def alike(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(_SHARPNESS * (ours.astype(float) @ theirs.T - 1)))

    by_texts = alike(points.first, centres.first) * alike(points.second, centres.second)
    by_texts += alike(points.first, centres.second) * alike(points.second, centres.first)
    if not (width := points.features.shape[1]):
        return by_texts
    distances = cdist(points.features, centres.features, "sqeuclidean")
    return np.asarray(by_texts + _FEATURE_SHARE * np.exp(-_FEATURE_WIDTH * distances / width))


def corrected(weights: Weights, raw: np.ndarray, points: Points) -> np.ndarray:
    """`raw` and the result run from 0 to 1."""
    slope, bias = weights["line"]
    centres = Points(*(weights[name] for name in Points._fields))
    return np.asarray(slope * raw.clip(0, 1) + bias + kernel(points, centres) @ weights["slopes"])
