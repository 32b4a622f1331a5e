"""Combine the texts' probability with the evidence of the other columns, by Fellegi and Sunter's model.

Each level of agreement multiplies a candidate's odds by m / u: its chance in true pairs over its chance in other pairs.
`u` comes from how frequent the value is in the right table, and `m` from expectation maximisation, as in Splink.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from assin_sts.matching.comparisons.base import MISSING, ValueComparison
from assin_sts.matching.linking import RowPairs
from assin_sts.runtime.arrays import group_sum

_ROUNDS = 8
_PRIOR_PAIRS = 8  # a level's prior counts as much as this many true pairs
_OTHER_TRANSACTION = 0.1  # the chance that the right person is found, and yet none of their rows is the partner
_MISLEADING_TEXT, _NO_TEXT = 0.03, 0.5  # the chance of a partner that the texts do not point to
_RARELY_DIFFERS = 0.3  # a column whose values differ in fewer true pairs than this can hold back a match


class TextEvidence(NamedTuple):
    """For each pair of rows."""

    probability: np.ndarray
    no_partner: np.ndarray  # the probability, by the texts, that the left row has none
    is_silent: np.ndarray  # True if a text is empty, or has no word that could name anything
    rivals: np.ndarray  # the number of right rows in the block


class ValueEvidence(NamedTuple):
    probability: np.ndarray
    levels: list[np.ndarray]  # for each comparison
    identified: np.ndarray  # True if an identifier that is next to unique agrees
    contradicted: np.ndarray  # True if a column that nearly always agrees does not


def weigh(pairs: RowPairs, lists: np.ndarray, text: TextEvidence, values: Sequence[ValueComparison]) -> ValueEvidence:
    """The candidates of one list compete. `lists` is sorted."""
    levels = [comparison.level(pairs.left, pairs.right) for comparison in values]
    chances = [c.chance(pairs.left, pairs.right, level.clip(0)) for c, level in zip(values, levels, strict=True)]
    priors = [np.array([level.prior for level in comparison.levels]) for comparison in values]
    shares, probability = priors, text.probability
    identified, contradicted = np.zeros((2, len(lists)), dtype=bool)
    for _ in range(_ROUNDS if values and len(lists) else 0):
        ratios = [
            np.where(level == MISSING, 1, m[level] / u) for level, m, u in zip(levels, shares, chances, strict=True)
        ]
        probability = _expectation(lists, text, values, ratios, levels)
        shares = [_maximisation(level, probability, prior) for level, prior in zip(levels, priors, strict=True)]
    for comparison, level, chance, m in zip(values, levels, chances, shares, strict=True):
        differs = level == len(comparison.levels) - 1
        contradicted |= differs & (comparison.is_strict or (comparison.can_contradict and m[-1] < _RARELY_DIFFERS))
        identified |= comparison.identifies & (level >= 0) & ~differs & (chance * text.rivals < 0.05)
    return ValueEvidence(probability, levels, identified, contradicted)


def _expectation(
    lists: np.ndarray,
    text: TextEvidence,
    values: Sequence[ValueComparison],
    ratios: list[np.ndarray],
    levels: list[np.ndarray],
) -> np.ndarray:
    """Identifiers say whom a row is about, and then amounts and dates say which of that person's rows it is."""

    def product(identifies: bool) -> np.ndarray:
        chosen = [ratio for c, ratio in zip(values, ratios, strict=True) if c.identifies == identifies]
        return np.asarray(np.prod([np.ones(len(lists)), *chosen], axis=0))

    def total(weights: np.ndarray) -> np.ndarray:
        return group_sum(lists, weights, lists[-1] + 1)[lists]

    unseen = np.where(text.is_silent, _NO_TEXT, _MISLEADING_TEXT)
    person = (text.probability + unseen / text.rivals * np.maximum(text.no_partner, 0.05)) * product(identifies=True)
    has_details = np.any(
        [level != MISSING for c, level in zip(values, levels, strict=True) if not c.identifies], axis=0
    )
    other_transaction = _OTHER_TRANSACTION * has_details
    weights = person * (1 - other_transaction) * product(identifies=False)
    return np.asarray(weights / (total(weights + person * other_transaction) + text.no_partner * (1 - unseen)))


def _maximisation(level: np.ndarray, probability: np.ndarray, prior: np.ndarray) -> np.ndarray:
    known = level != MISSING
    counts = group_sum(level[known], probability[known], len(prior)) + _PRIOR_PAIRS * prior
    return np.asarray(counts / counts.sum())
