"""Error bars and paired tests that include two sources of variance: the sample of pairs, and the training seed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

RESAMPLES = 1000
LEVEL = 0.05


@dataclass(frozen=True)
class Estimate:
    pearson: float  # the mean over seeds
    low: float
    high: float
    seed_deviation: float | None
    gain: float | None = None  # over the reference
    p: float | None = None
    p_holm: float | None = None
    significant: bool | None = None  # None with one seed, which cannot tell a gain from luck in training


def correlations(predicted: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """Pearson along the last axis. A constant prediction gets 0."""
    x, y = predicted - predicted.mean(axis=-1, keepdims=True), gold - gold.mean()
    spread = np.sqrt((x * x).sum(axis=-1) * (y @ y))
    return np.divide(x @ y, spread, out=np.zeros_like(spread), where=spread > 1e-9)


def holm(p_values: Sequence[float]) -> np.ndarray:
    order, adjusted = np.argsort(p_values, kind="stable"), np.zeros(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def estimate(predicted: np.ndarray, gold: np.ndarray, references: Mapping[int, int]) -> list[Estimate]:
    """`predicted` is (cells, seeds, pairs). `references` holds the cell that each tested cell is compared with."""
    from scipy.stats import t as student

    cells, seeds, pairs = predicted.shape
    observed, random = correlations(predicted, gold), np.random.default_rng(0)
    draws = (random.integers(pairs, size=pairs) for _ in range(RESAMPLES))
    resampled = np.array([correlations(predicted[..., rows], gold[rows]) for rows in draws])
    chosen = random.integers(seeds, size=(RESAMPLES, 1, seeds))
    low, high = np.percentile(np.take_along_axis(resampled, chosen, axis=2).mean(axis=2), [2.5, 97.5], axis=0)
    means, by_pairs = observed.mean(axis=1), resampled.mean(axis=2)
    variances = observed.var(axis=1, ddof=1) if seeds > 1 else np.zeros(cells)
    deviations = np.sqrt(variances).tolist() if seeds > 1 else [None] * cells
    results = [Estimate(*row) for row in zip(means.tolist(), low.tolist(), high.tolist(), deviations, strict=True)]

    # A few seeds can agree by luck, so each cell's variance over seeds is raised to at least the mean of all cells.
    of_mean, p_values = np.maximum(variances, variances.mean()) / seeds, []
    for cell, reference in references.items():
        sampling, training = np.var(by_pairs[:, cell] - by_pairs[:, reference]), of_mean[cell] + of_mean[reference]
        total = sampling + training + 1e-18
        # Welch and Satterthwaite's degrees of freedom.
        freedom = total**2 / (sampling**2 / (pairs - 1) + training**2 / max(cells * (seeds - 1), 1) + 1e-40)
        p_values.append(float(2 * student.sf(abs(means[cell] - means[reference]) / np.sqrt(total), freedom)))
    for (cell, reference), p, adjusted in zip(references.items(), p_values, holm(p_values).tolist(), strict=True):
        gain, verdict = float(means[cell] - means[reference]), adjusted < LEVEL if seeds > 1 else None
        results[cell] = replace(results[cell], gain=gain, p=p, p_holm=adjusted, significant=verdict)
    return results
