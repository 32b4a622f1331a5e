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


def joined_runs(runs: list[Weights]) -> Weights:
    """The weights of several runs of one training, under one name."""
    joined = {"runs": np.array([len(runs)])}
    for number, run in enumerate(runs):
        joined |= prefixed(f"run{number}", run)
    return joined if len(runs) > 1 else runs[0]


def runs_of(weights: Weights) -> list[Weights]:
    """The reverse of `joined_runs`. The weights of a single run give an empty list."""
    return [under(f"run{number}", weights) for number in range(weights.get("runs", [0])[0])]
