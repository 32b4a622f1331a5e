"""How often a first candidate is right, by its probability. It is measured on labels that the fit did not see."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assin_sts.runtime.arrays import group_sum

EDGES = np.array([0.01, 0.03, 0.1, 0.3, 0.5, 0.62, 0.8, 0.9, 0.97])  # between the strata of probabilities
_PRIOR_ROWS = 2  # in each stratum, the probability itself counts as much as this many labels


class Checked(NamedTuple):
    """Each array has a value for each labelled row's first candidate."""

    probability: np.ndarray
    is_right: np.ndarray
    has_partner: np.ndarray  # a probability, if the label only refuses a candidate
    weight: np.ndarray


def strata_of(probability: np.ndarray) -> np.ndarray:
    return np.searchsorted(EDGES, probability, "right")


@dataclass(frozen=True, eq=False)
class Reliability:
    """Each array has a value for each stratum."""

    labels: int
    rows: np.ndarray
    right: np.ndarray  # what to add to a probability, to get the share of such rows that is right
    other_partner: np.ndarray  # the share of rows whose partner is not their first candidate

    @classmethod
    def of(cls, checked: Checked, labels: int) -> "Reliability":
        strata, weight = strata_of(checked.probability), checked.weight * labels / checked.weight.sum()
        parts = 1, checked.is_right - checked.probability, checked.has_partner - checked.is_right
        rows, right, other = (group_sum(strata, weight * values, len(EDGES) + 1) for values in parts)
        return cls(labels, rows, right / (rows + _PRIOR_ROWS), other / (rows + _PRIOR_ROWS))

    def rightness(self, probability: np.ndarray) -> np.ndarray:
        return np.asarray((probability + self.right[strata_of(probability)]).clip(0, 1))

    def partners(self, probability: np.ndarray) -> np.ndarray:
        """The probability that a row has a partner at all, from that of its first candidate."""
        return np.asarray((self.rightness(probability) + self.other_partner[strata_of(probability)]).clip(0, 1))

    def support(self, probability: np.ndarray) -> float:
        """The effective number of labels behind a mean over rows with these probabilities."""
        shares = np.bincount(strata_of(probability), minlength=len(self.rows)) / max(len(probability), 1)
        return float(1 / max((shares**2 / (self.rows + 0.5)).sum(), 1e-9))
