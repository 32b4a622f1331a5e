"""Named arrays, as a model stores them: each part's names stand under its prefix."""

import numpy as np

Weights = dict[str, np.ndarray]


def under(prefix: str, weights: Weights) -> Weights:
    return {
        key.removeprefix(f"{prefix}/"): w
        for key, w in weights.items()
        if key.startswith(f"{prefix}/")
    }


def prefixed(prefix: str, weights: Weights) -> Weights:
    return {f"{prefix}/{key}": array for key, array in weights.items()}
