"""Rank each left row's candidates by the matcher's probability, and decide on them. Marks are final."""

from dataclasses import replace

import numpy as np

from assin_sts.matching import decisions
from assin_sts.matching.matcher import Candidates
from assin_sts.matching.outcome import Outcome
from assin_sts.matching.ranking import NONE, Cutoffs, Ranking
from assin_sts.matching.reasons import UNMARKED
from assin_sts.runtime.arrays import group_any, group_sum, opens_group, rank_in_group


def _with_marks(left: np.ndarray, probability: np.ndarray, mark: np.ndarray) -> np.ndarray:
    """A refused candidate's share goes to the others and to "no partner". A confirmed one takes it all."""
    size = int(left.max(initial=0)) + 1
    # A refusal of a near-certain candidate says that the matcher is wrong about this row, and not that a rival is
    # right.
    remaining = (1 - group_sum(left, probability * (mark == 0), size)).clip(0.25)[left]
    confirmed = group_any(left[mark == 1], size)[left]
    return np.select([mark == 1, (mark == 0) | confirmed], [1, 0], (probability / remaining).clip(max=0.9999))


def choose_partners(
    candidates: Candidates,
    right_ranks: np.ndarray,
    top: int,
    one_to_one: bool,
    cutoffs: Cutoffs,
    min_precision: float | None,
) -> Outcome:
    left, right, mark = candidates.pairs.left, candidates.pairs.right, candidates.reasons.mark
    probability = candidates.probability
    if not one_to_one and any(comparison.kind == "amount" for comparison in candidates.reasons.values):
        probability = decisions.seldom_shared(left, right, probability)  # a bill is usually paid once
    probability = _with_marks(left, probability, mark)
    if one_to_one:
        taken = np.isin(right, right[mark == 1]) & (mark != 1)
        probability = np.where(mark == 1, 1, decisions.one_to_one(left, right, probability * ~taken * (mark != 1)))
    probability = decisions.held_back(probability, candidates.held)

    order = np.lexsort((right_ranks[right], -probability.round(9), left))
    left, right, mark, probability = left[order], right[order], mark[order], probability[order].round(4)
    leads = decisions.may_match(left, probability, candidates.held[order])
    tied = np.zeros(len(order), dtype=bool)
    tied[order] = (
        group_any(left[opens_group(left) & ~leads & ~candidates.held[order]], int(left.max(initial=0)) + 1)[left]
        & (probability >= decisions.REVIEW_PROBABILITY)
        & (mark == UNMARKED)
    )
    if min_precision is not None:
        cutoffs = decisions.cutoffs_for(min_precision, probability[leads & (mark != 1)], cutoffs)
    score = decisions.as_score(probability)
    is_match = leads & (score >= cutoffs.match) & (mark != 0)
    if one_to_one:
        is_match &= _has_the_best_claim(right, probability * leads)
    decision = decisions.decide(left, score, is_match | (mark == 1), cutoffs)
    decision[mark == 0] = NONE
    kept = (rank_in_group(left) < top) | (mark != UNMARKED)
    ranking = Ranking(left[kept], right[kept], score[kept], decision[kept])
    return Outcome(ranking, mark[kept], cutoffs, probability[kept], replace(candidates.reasons, tied=tied), order[kept])


def _has_the_best_claim(right: np.ndarray, probability: np.ndarray) -> np.ndarray:
    order = np.lexsort((-probability, right))
    best = np.zeros(len(right), dtype=bool)
    best[order] = decisions.may_match(right[order], probability[order], best)
    return best
