"""Cadamuro and Gruppo's threshold and accuracy tables, and thresholds that meet a user's target."""

from dataclasses import dataclass

import numpy as np

from assin_sts.errors import AssinError

BINS = 1000
CONFIDENCE = 0.8  # the probability that a target holds on new pairs like the held-out ones


@dataclass(frozen=True)
class Target:
    max_false_match_rate: float | None = None
    min_precision: float | None = None

    def __post_init__(self) -> None:
        if not all(
            share is None or 0 < share < 1
            for share in (self.max_false_match_rate, self.min_precision)
        ):
            raise AssinError("share_out_of_range")

    def __bool__(self) -> bool:
        return self != Target()


def _cuts(distances: np.ndarray, similar: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each threshold that lies between two distances, and how many similar and dissimilar pairs are
    below it.
    """
    values, places = np.unique(distances, return_inverse=True)
    below = (np.bincount(places, side).cumsum()[:-1] for side in (similar, ~similar))
    return (values[:-1] + values[1:]) / 2, next(below), next(below)


def crossing(distances: np.ndarray, similar: np.ndarray) -> tuple[float, bool]:
    """Where the two classes' counts cross with the least error, and whether they do cross.

    The error falls while similar pairs outnumber dissimilar ones and rises after, so each of its
    minima is a crossing. If one class outnumbers the other everywhere, their densities are crossed
    instead.
    """
    cuts, right, wrong = _cuts(distances, similar)
    errors = similar.sum() - right + wrong
    if errors.min() < min(similar.sum(), (~similar).sum()):
        return float(cuts[errors.argmin()]), True
    return float(cuts[(right / similar.sum() - wrong / (~similar).sum()).argmax()]), False


def threshold_for(target: Target, distances: np.ndarray, similar: np.ndarray) -> float:
    """The widest threshold whose Clopper-Pearson bound meets the target on held-out pairs."""
    from scipy.special import betaincinv

    cuts, right, wrong = _cuts(distances, similar)

    def upper_bound(total: np.ndarray | float) -> np.ndarray:
        return np.where(
            wrong < total, betaincinv(wrong + 1, np.maximum(total - wrong, 1), CONFIDENCE), 1
        )

    rate, precision = upper_bound((~similar).sum()), 1 - upper_bound(right + wrong)
    allowed = (
        (rate <= (target.max_false_match_rate or 1))
        & (precision >= (target.min_precision or 0))
        & (right > 0)
    )
    if not allowed.any():
        raise AssinError(
            "target_unreachable",
            pairs=len(distances),
            rate=rate[right > 0].min(initial=1),
            precision=precision.max(initial=0),
        )
    return float(cuts[allowed][-1])


def _bin_edges(threshold: float) -> list[np.ndarray]:
    return [np.linspace(0, threshold, BINS + 1), np.linspace(threshold, 1, BINS + 1)]


def accuracy_tables(distances: np.ndarray, similar: np.ndarray, threshold: float) -> np.ndarray:
    """The similar side's table and the dissimilar side's, each in order of rising distance."""
    tables = []
    for side, edges, step in zip((similar, ~similar), _bin_edges(threshold), (1, -1), strict=True):
        peak = np.histogram(distances[side], edges)[0][::step].argmax()
        bins = np.arange(BINS)  # counted from the ideal end
        # Closeness, and distribution.
        total = (BINS - bins) + (1.0 + 0.5 * (peak - abs(bins - peak)))
        tables.append((100 * (total - total.min()) / np.ptp(total))[::step])
    return np.array(tables)


def read_accuracy(tables: np.ndarray, threshold: float, distances: np.ndarray) -> np.ndarray:
    """A rank from 0 to 100, and not a probability."""
    centres = [(edges[:-1] + edges[1:]) / 2 for edges in _bin_edges(threshold)]
    sides = [
        np.interp(distances, places, table) for places, table in zip(centres, tables, strict=True)
    ]
    return np.where(distances < threshold, *sides)
