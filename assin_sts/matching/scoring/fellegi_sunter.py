"""Combine the texts' probability with the evidence of the other columns, by Fellegi and Sunter's model.

Each level of agreement multiplies a candidate's odds by m / u: its probability in true pairs over that in other pairs.
`u` comes from how frequent the value is in the right table, and `m` from expectation maximisation, as in Splink.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assin_sts.matching.comparisons.base import MISSING, Agreement, Role, ValueComparison
from assin_sts.matching.scoring.network import softmax
from assin_sts.runtime.arrays import group_sum

_ROUNDS = 8
_PRIOR_PAIRS = 8  # a level's prior counts as much as this many true pairs
# The probability that the right person is found, and yet this is not the same transaction: in two tables, and in one.
_OTHER_TRANSACTION = {False: 0.1, True: 0.5}
_MISLEADING_TEXT, _NO_TEXT = 0.03, 0.5  # the probability of a partner that the texts do not point to
_RARELY_DIFFERS = 0.2  # a column whose values differ in fewer true pairs than this can veto a match


class Evidence(NamedTuple):
    """For each pair of rows."""

    lists: np.ndarray  # sorted; the candidates of one list compete
    text: np.ndarray  # the probability by the texts, which the rows with one text share
    no_partner: np.ndarray  # the probability, by the texts, that the left row has none
    is_silent: np.ndarray  # True if a text is empty, or has no word that could name anything
    rows: np.ndarray  # the number of right rows in the block
    agreements: list[Agreement]


class Weighed(NamedTuple):
    log_odds: np.ndarray  # against "no partner"
    identity: np.ndarray  # the probability that the row is this candidate's person's
    log_ratios: np.ndarray  # for each pair and column
    identified: np.ndarray  # True if an identifier that is next to unique agrees
    vetoed: np.ndarray  # True if a column that nearly always agrees does not


@dataclass(frozen=True, eq=False)
class ColumnWeights:
    """For each field of values, an array with a number for each level."""

    m_probabilities: list[np.ndarray]
    u_probabilities: list[np.ndarray]  # among a row's other candidates, for a kind that has none of its own

    @classmethod
    def fit(cls, evidence: Evidence, comparisons: Sequence[ValueComparison]) -> "ColumnWeights":
        priors = [np.array([level.m_probability for level in comparison.levels]) for comparison in comparisons]
        weights, lists = cls(priors, [np.full(len(prior), 1 / len(prior)) for prior in priors]), evidence.lists
        for _ in range(_ROUNDS if comparisons and len(lists) else 0):
            probability = softmax(weights.weigh(evidence, comparisons).log_odds, lists)
            competitor = np.sqrt(evidence.text) * (1 - probability)
            found = list(zip(evidence.agreements, priors, strict=True))
            weights = cls(
                [_shares(one.level, probability, prior) for one, prior in found],
                [_shares(one.level, competitor, np.full(len(prior), 1 / len(prior))) for one, prior in found],
            )
        return weights

    def weigh(self, evidence: Evidence, comparisons: Sequence[ValueComparison]) -> Weighed:
        """Identifiers say whom a row is about, and then amounts and dates say which of that person's rows it is."""
        lists, size = evidence.lists, len(evidence.lists)
        # Each ratio is taken twice: for a candidate that the texts point to, and for any other row.
        person, detail, contact = np.ones((2, size)), np.ones(size), np.full((2, size), np.nan)
        repeat, log_ratios = np.ones(size), np.zeros((size, len(comparisons)))
        identified, vetoed, has_details = np.zeros((3, size), dtype=bool)
        for n, (comparison, found) in enumerate(zip(comparisons, evidence.agreements, strict=True)):
            level, known, shares = found.level, found.level != MISSING, self.m_probabilities[n]
            m, u = (
                shares[level],
                np.where(np.isnan(found.u_probability), self.u_probabilities[n][level], found.u_probability),
            )
            ratio, differs = np.where(known, m / u, 1), comparison.differs(level)
            if comparison.role is Role.DETAIL:
                detail, has_details = detail * ratio, has_details | known
                repeat *= np.where(known, found.related_u / u, 1)
            elif comparison.role is Role.CONTACT:
                ratio = np.where(known, m / found.related_u, 1)
                both = [ratio, m / np.minimum(u + found.related_u / evidence.rows, 1)]
                contact = np.fmax(contact, np.where(known, both, np.nan))
            else:
                person *= ratio
                identified |= (comparison.role is Role.IDENTITY) & known & ~differs & (u * evidence.rows < 0.05)
            log_ratios[:, n] = np.log(ratio)
            seldom = comparison.can_veto and shares[comparison.differs(np.arange(len(shares)))].sum() < _RARELY_DIFFERS
            vetoed |= differs & (seldom | np.array([one.vetoes for one in comparison.levels])[level])

        def total(values: np.ndarray) -> np.ndarray:
            return group_sum(lists, values, lists.max(initial=0) + 1)[lists]

        unseen = np.where(evidence.is_silent, _NO_TEXT, _MISLEADING_TEXT) * bool(comparisons)
        by_text, elsewhere = person * np.nan_to_num(contact, nan=1)
        identity = evidence.text * by_text + unseen / evidence.rows * np.maximum(evidence.no_partner, 0.05) * elsewhere
        is_ledger = any(c.field.is_one_table and c.kind == "amount" for c in comparisons)
        other = _OTHER_TRANSACTION[is_ledger] * has_details
        nobody = evidence.no_partner * (1 - unseen)
        odds = identity * (1 - other) * detail / (total(identity * other * repeat) + nobody)
        return Weighed(np.log(odds + 1e-30), identity / (total(identity) + nobody), log_ratios, identified, vetoed)


def _shares(level: np.ndarray, weights: np.ndarray, prior: np.ndarray) -> np.ndarray:
    known = level != MISSING
    counts = group_sum(level[known], weights[known], len(prior)) + _PRIOR_PAIRS * prior
    return np.asarray(counts / counts.sum())
