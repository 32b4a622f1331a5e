"""Rank each left row's candidates by their probability, and choose its partner. Labels are final."""

import numpy as np

from assin_sts.matching.arrays import take
from assin_sts.matching.pairs import Pairs
from assin_sts.matching.resolution.cutoffs import Policy, as_score, with_vetoes
from assin_sts.matching.resolution.links import MATCH, NONE, REVIEW, Entries, Links
from assin_sts.matching.review.placing import UNLABELLED, Verdicts
from assin_sts.runtime.arrays import group_any, group_max, group_sum, opens_group, rank_in_group

_TIE = 0.98  # a competitor with this share of the leader's probability ties with it
_BELIEF_ROUNDS = 40


def choose_partners(
    pairs: Pairs, verdicts: Verdicts, policy: Policy, right_ranks: np.ndarray, one_to_one: bool
) -> Links:
    entries = ranked(pairs, verdicts, right_ranks, one_to_one)
    (left, right, probability), label, tied = entries.pairs[:3], entries.label, entries.tied
    leads = opens_group(left) & ~tied & ~entries.pairs.vetoed & (label == UNLABELLED)
    if one_to_one:
        order = np.lexsort((-probability * leads, right))
        leads[order] &= opens_group(right[order]) & ~_ties(right[order], (probability * leads)[order])
    cutoffs, size = policy.cutoffs_for(left[leads], right[leads], probability[leads]), int(left.max(initial=0)) + 1
    is_match = (leads & (entries.score >= cutoffs.match)) | (label == 1)
    # Twelve equal candidates have a twelfth each, and together they are still worth a review.
    together = as_score(np.where(tied, group_sum(left, probability * tied, size)[left], probability))
    is_open = (together >= cutoffs.review) & ~group_any(left[is_match], size)[left] & (label == UNLABELLED)
    decision = np.select([is_match, is_open], [MATCH, REVIEW], NONE)
    is_shown = (rank_in_group(left) < policy.top) | (label == 1) | verdicts.refuses(left, right)
    return Links.of(entries._replace(decision=decision, tied=tied & is_open), is_shown, cutoffs)


def ranked(pairs: Pairs, verdicts: Verdicts, right_ranks: np.ndarray, one_to_one: bool = False) -> Entries:
    """With the probabilities that the labels leave, and no decisions yet."""
    pairs = verdicts.added_to(pairs)
    (left, right, probability), (label, is_example) = pairs[:3], verdicts.of_pairs(*pairs[:2])
    size = int(left.max(initial=0)) + 1
    # A refusal of a near-certain candidate says that the matcher is wrong about this row, not that another is right.
    remaining = (1 - group_sum(left, probability * (label == 0), size)).clip(0.25)[left]
    is_out = (label == 0) | group_any(left[label == 1], size)[left]
    is_out |= one_to_one & np.isin(right, right[label == 1])
    probability = np.where(is_out, 0, (probability / remaining).clip(max=0.9999))
    probability = with_vetoes(exclusive(left, right, probability) if one_to_one else probability, pairs.vetoed)
    probability[label == 1] = 1
    order = np.lexsort((right_ranks[right], pairs.edits, -pairs.probability.round(9), -probability.round(9), left))
    tied = _ties(left[order], probability[order]) & (label[order] == UNLABELLED)
    pairs = take(pairs._replace(probability=probability.round(4)), order)
    return Entries(pairs, as_score(pairs.probability), np.full(len(order), NONE), label[order], is_example[order], tied)


def _ties(groups: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """Which pairs share the lead of their group."""
    size = int(groups.max(initial=0)) + 1
    near = (probability >= _TIE * group_max(groups, probability, size)[groups]) & (probability > 0)
    return np.asarray(near & (group_sum(groups, near, size)[groups] > 1))


def exclusive(left: np.ndarray, right: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """Each pair's probability if a right row has one partner at most, by belief propagation (Williams and Lau 2014)."""
    lefts, rights = left.max(initial=0) + 1, right.max(initial=0) + 1
    odds = probability / (1 - group_sum(left, probability, lefts)).clip(1e-6)[left]
    free = np.ones(len(left))  # how far the other left rows leave this pair's right row free
    for _ in range(_BELIEF_ROUNDS):
        claims = odds / (1 + (group_sum(left, odds * free, lefts)[left] - odds * free).clip(0))
        free = 1 / (1 + (group_sum(right, claims, rights)[right] - claims).clip(0))
    return np.asarray(odds * free / (1 + group_sum(left, odds * free, lefts)[left]))
