"""Rank each left row's candidates, and choose its partner. Labels are final."""

import numpy as np

from assin_sts.matching.compare.rows import TextState
from assin_sts.matching.decide.cutoffs import Policy
from assin_sts.matching.decide.links import MATCH, NONE, REVIEW, Links, with_probabilities
from assin_sts.matching.decide.verdicts import UNLABELLED, Verdicts
from assin_sts.matching.model.scale import Scale
from assin_sts.matching.pairs import IMPOSSIBLE, OTHER_ROWS, Pairs, list_max, list_sum
from assin_sts.runtime.arrays import opens_group, rank_in_group

_BELIEF_ROUNDS = 40
# A refusal of a near-certain candidate says that the matcher is wrong about this row, and not that
# another candidate is right. So it multiplies the others' probabilities by this at most.
_MOST_INHERITED = 4


def choose_partners(
    pairs: Pairs, verdicts: Verdicts, policy: Policy, right_ranks: np.ndarray, one_to_one: bool
) -> Links:
    pairs = ranked(pairs, verdicts, policy.scale, right_ranks, one_to_one)
    left, right, label, tied = pairs.left, pairs.right, pairs["label"], pairs["tied"]
    is_first = (pairs["rank"] == 0) & (label == UNLABELLED)
    may_match = is_first & ~tied & ~pairs["is_vetoed"]
    if one_to_one:
        claim = pairs["probability"] * may_match
        order = np.lexsort((-claim, right))
        may_match[order] &= opens_group(right[order])
        may_match &= ~_ties(right, claim, policy.scale)
    firsts = Pairs(left, right, {"probability": pairs["probability"]}).take(is_first)
    cutoffs = policy.cutoffs_for(firsts, may_match[is_first])
    is_match = (may_match & (pairs["merit"] >= cutoffs.match)) | (label == 1)
    merit = pairs["merit"]
    if policy.scale.is_of_model:
        merit = np.where(one_to_one & np.isin(right, right[is_match]), 0, merit)
    else:
        # Twelve equal candidates have a twelfth each, and together they are still worth a review.
        merit = np.where(tied, list_sum(left, merit * tied), merit)
    is_open = (merit >= cutoffs.review) & (list_sum(left, is_match) == 0) & (label == UNLABELLED)
    decision = np.select([is_match, is_open], [MATCH, REVIEW], NONE).astype(np.int8)
    is_shown = (pairs["rank"] < policy.top) | (label == 1) | verdicts.refuses(pairs)
    pairs = pairs.with_columns({"decision": decision, "tied": tied & is_open})
    return Links(by_rank(pairs, is_shown), cutoffs, policy.scale)


def ranked(
    pairs: Pairs,
    verdicts: Verdicts,
    scale: Scale,
    right_ranks: np.ndarray,
    one_to_one: bool = False,
) -> Pairs:
    """With the last contribution, that of the competing rows, and with the column "rank"."""
    pairs = verdicts.added_to(pairs)
    left, right, label, log_odds = pairs.left, pairs.right, pairs["label"], pairs.log_odds
    is_out = (label == 0) | (list_sum(left, label == 1) > 0)
    if one_to_one:
        is_out |= np.isin(right, right[label == 1])
    odds = np.exp(log_odds.clip(max=-IMPOSSIBLE))
    refused = list_sum(left, odds * (label == 0))
    odds = odds * ~is_out
    allowed = list_sum(left, odds)
    no_partner = np.maximum(1, (1 + allowed + refused) / _MOST_INHERITED - allowed)
    free = _left_free(left, right, odds / no_partner) if one_to_one else np.ones(len(pairs))
    competitors = no_partner + _others(left, odds * free)
    pairs = pairs.adding({OTHER_ROWS: np.log(free / competitors)})
    pairs = with_probabilities(pairs, scale, is_out)
    rank = np.where(label == 1, np.inf, np.where(is_out, -np.inf, pairs.log_odds.round(6)))
    keys = right_ranks[right], pairs["text.edits"], -log_odds.round(6), -rank, left
    merit = pairs["merit"] if scale.is_of_model else odds * free
    if scale.is_of_model:
        # An identical text ties only with another identical text, however near the scores are.
        is_identical = (pairs["text.state"] == TextState.SAME_WORDS) & ~is_out
        merit = merit * (is_identical >= list_max(left, is_identical))
    tied = _ties(left, merit, scale) & (label == UNLABELLED)
    places = np.empty(len(pairs), dtype=np.int32)
    places[np.lexsort(keys)] = rank_in_group(left)
    return pairs.with_columns({"tied": tied, "rank": places})


def by_rank(pairs: Pairs, is_kept: np.ndarray) -> Pairs:
    kept = np.flatnonzero(is_kept)
    return pairs.take(kept[np.lexsort((pairs["rank"][kept], pairs.left[kept]))])


def _ties(groups: np.ndarray, merit: np.ndarray, scale: Scale) -> np.ndarray:
    """Which pairs share the lead of their group."""
    is_near = (merit >= scale.tie * list_max(groups, merit)) & (merit > 0)
    return np.asarray(is_near & (list_sum(groups, is_near) > 1))


def _others(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.asarray((list_sum(groups, values) - values).clip(0))


def _left_free(left: np.ndarray, right: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """How far the other left rows leave each pair's right row free, if it has one partner at most.

    This is the belief propagation of Williams and Lau (2014).
    """
    free = np.ones(len(left))
    for _ in range(_BELIEF_ROUNDS):
        claims = odds / (1 + _others(left, odds * free))
        free = 1 / (1 + _others(right, claims))
    return free
