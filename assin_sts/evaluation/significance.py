"""Error bars and paired tests that include two sources of variance: the sample of pairs, and the
training seed.
"""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assin_sts.evaluation.metrics import macro_f1

RESAMPLES = 1000
LEVEL = 0.05


@dataclass(frozen=True)
class Estimate:
    value: float  # the mean over seeds
    low: float
    high: float
    seed_deviation: float | None


@dataclass(frozen=True)
class Gain:
    """Of one system over another."""

    gain: float
    low: float
    high: float
    p: float
    p_holm: float


class Measure(NamedTuple):
    """The figure by which systems of one task are compared."""

    key: str
    title: str
    # Predictions along the last axis, and the gold labels.
    of: Callable[[np.ndarray, np.ndarray], np.ndarray]


def correlations(predicted: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """Pearson along the last axis. A constant prediction gets 0."""
    x, y = predicted - predicted.mean(axis=-1, keepdims=True), gold - gold.mean()
    spread = np.sqrt((x * x).sum(axis=-1) * (y @ y))
    return np.divide(x @ y, spread, out=np.zeros_like(spread), where=spread > 1e-9)


def holm(p_values: Sequence[float]) -> np.ndarray:
    order, adjusted = np.argsort(p_values, kind="stable"), np.zeros(len(p_values))
    adjusted[order] = np.maximum.accumulate(
        np.array(p_values)[order] * np.arange(len(order), 0, -1)
    ).clip(max=1)
    return adjusted


def measure_for(classes: Sequence[str]) -> Measure:
    return (
        Measure("macro_f1", "macro F1", macro_f1)
        if classes
        else Measure("pearson", "Pearson", correlations)
    )


class Resampled:
    """Every system's figure on the same resamples of the pairs.

    `predicted` is (systems, seeds, pairs).
    """

    def __init__(self, predicted: np.ndarray, gold: np.ndarray, measure: Measure) -> None:
        self._systems, self._seeds, self._pairs = predicted.shape
        observed, random = measure.of(predicted, gold), np.random.default_rng(0)
        draws = (random.integers(self._pairs, size=self._pairs) for _ in range(RESAMPLES))
        resampled = np.array([measure.of(predicted[..., rows], gold[rows]) for rows in draws])
        chosen = random.integers(self._seeds, size=(RESAMPLES, 1, self._seeds))
        self._by_both = np.take_along_axis(resampled, chosen, axis=2).mean(axis=2)
        self._means, self._by_pairs = observed.mean(axis=1), resampled.mean(axis=2)
        self._variances = (
            observed.var(axis=1, ddof=1) if self._seeds > 1 else np.zeros(self._systems)
        )

    @staticmethod
    def mean_of(parts: Sequence["Resampled"]) -> "Resampled":
        """The same systems' mean over several data sets, each of which counts the same."""
        mean = copy(parts[0])
        mean._pairs = sum(part._pairs for part in parts)
        # Each part's resamples are shifted, so that two data sets of one size are not resampled
        # alike.
        mean._by_both = np.mean(
            [np.roll(part._by_both, n, axis=0) for n, part in enumerate(parts)], axis=0
        )
        mean._by_pairs = np.mean(
            [np.roll(part._by_pairs, n, axis=0) for n, part in enumerate(parts)], axis=0
        )
        mean._means = np.mean([part._means for part in parts], axis=0)
        mean._variances = np.sum([part._variances for part in parts], axis=0) / len(parts) ** 2
        return mean

    def estimates(self) -> list[Estimate]:
        low, high = np.percentile(self._by_both, [2.5, 97.5], axis=0).tolist()
        deviations = (
            np.sqrt(self._variances).tolist() if self._seeds > 1 else [None] * self._systems
        )
        return [
            Estimate(*row) for row in zip(self._means.tolist(), low, high, deviations, strict=True)
        ]

    def gains(self, comparisons: Sequence[tuple[int, int]]) -> list[Gain]:
        """Each comparison is a system and its reference. The correction counts them all."""
        p_values = [self._p_value(*comparison) for comparison in comparisons]
        found = []
        for (a, b), p, p_holm in zip(comparisons, p_values, holm(p_values).tolist(), strict=True):
            low, high = np.percentile(
                self._by_both[:, a] - self._by_both[:, b], [2.5, 97.5]
            ).tolist()
            found.append(Gain(float(self._means[a] - self._means[b]), low, high, p, p_holm))
        return found

    def _p_value(self, a: int, b: int) -> float:
        from scipy.stats import t as student

        # A few seeds can agree by luck, so each variance over seeds is raised to at least the mean
        # of all systems.
        of_mean = np.maximum(self._variances, self._variances.mean()) / self._seeds
        sampling, training = (
            np.var(self._by_pairs[:, a] - self._by_pairs[:, b]),
            of_mean[a] + of_mean[b],
        )
        total, runs = sampling + training + 1e-18, max(self._systems * (self._seeds - 1), 1)
        # Welch and Satterthwaite's degrees of freedom.
        freedom = total**2 / (sampling**2 / max(self._pairs - 1, 1) + training**2 / runs + 1e-40)
        return float(2 * student.sf(abs(self._means[a] - self._means[b]) / np.sqrt(total), freedom))
