"""The order in which to ask a person about doubtful rows, so that each answer teaches most."""

import numpy as np

from assin_sts.matching.outcome import Outcome
from assin_sts.matching.ranking import REVIEW
from assin_sts.runtime.arrays import group_sum, opens_group, rank_in_group


def review_queue(outcome: Outcome) -> np.ndarray:
    """Entries of the ranking: the likeliest candidate of each row to review.

    An answer settles its own doubt, and part of the doubt of the other rows that have the same candidate, because a
    confirmed text becomes another name of that candidate. So one row of each candidate comes first.
    """
    ranking = outcome.ranking
    entries = np.flatnonzero(ranking.decision == REVIEW)
    entries = entries[opens_group(ranking.left[entries])]
    if outcome.probability is None:
        return entries[np.argsort(-ranking.score[entries], kind="stable")]
    chance, right = outcome.probability[entries], ranking.right[entries]
    doubt = chance * (1 - chance)
    order = np.lexsort((-doubt, right))
    turn = np.empty(len(entries))
    turn[order] = rank_in_group(right[order])
    shared = group_sum(right, doubt, int(right.max(initial=0)) + 1)[right]
    return entries[np.argsort(-(doubt + (shared - doubt) / 2) / (1 + turn) ** 2, kind="stable")]
