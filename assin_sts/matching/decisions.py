"""From the matcher's probabilities to scores, ranks and decisions."""

import numpy as np

from assin_sts.matching.ranking import MATCH, NONE, REVIEW, Cutoffs
from assin_sts.runtime.arrays import group_any, group_sum, opens_group
from assin_sts.runtime.notices import notice

# Chosen on training rows, with each task left out of training in turn, for a mean precision over 0.92.
MATCH_PROBABILITY = 0.62
REVIEW_PROBABILITY = 0.1
HELD_BACK = 0.55  # the highest probability of a pair with a conflict
SCALE = (1.0, 5.0)
DEFAULT_CUTOFFS = Cutoffs(4.5, 3.5)
_PROBABILITIES, _SCORES = (0, REVIEW_PROBABILITY, MATCH_PROBABILITY, 1), (1, 3.5, 4.5, 5)
_TIE = 0.98  # a rival with this share of the leader's probability ties with it
_BELIEF_ROUNDS = 40


def as_score(probability: np.ndarray) -> np.ndarray:
    return np.interp(probability, _PROBABILITIES, _SCORES).round(4)


def as_probability(score: float) -> float:
    return float(np.interp(score, _SCORES, _PROBABILITIES))


def held_back(probability: np.ndarray, held: np.ndarray) -> np.ndarray:
    """Scale down the probabilities of pairs with a conflict. Their order stays."""
    return np.where(held, probability * HELD_BACK, probability)


def seldom_shared(left: np.ndarray, right: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """As `one_to_one`, but a right row has a second partner as often as the confident matches show."""
    confident = right[probability > 0.9]
    repeats = len(confident) - len(np.unique(confident))
    return one_to_one(left, right, probability, sharing=min(1, 4 * (repeats + 1) / (len(confident) + 4)))


def one_to_one(left: np.ndarray, right: np.ndarray, probability: np.ndarray, sharing: float = 0) -> np.ndarray:
    """Each pair's probability if a right row has one partner at most, by belief propagation (Williams and Lau 2014)."""
    lefts, rights = left.max(initial=0) + 1, right.max(initial=0) + 1
    odds = probability / (1 - group_sum(left, probability, lefts)).clip(1e-6)[left]
    free = np.ones(len(left))  # how far the other left rows leave this pair's right row free
    for _ in range(_BELIEF_ROUNDS):
        claims = odds / (1 + (group_sum(left, odds * free, lefts)[left] - odds * free).clip(0))
        free = sharing + (1 - sharing) / (1 + (group_sum(right, claims, rights)[right] - claims).clip(0))
    return np.asarray(odds * free / (1 + group_sum(left, odds * free, lefts)[left]))


def cutoffs_for(precision: float, probabilities: np.ndarray, cutoffs: Cutoffs) -> Cutoffs:
    """Move the match cut-off to where the matches' mean probability reaches `precision`. It is never under a half."""
    ordered = np.sort(probabilities[probabilities > 0.5].round(4))[::-1]
    last_of_value = np.roll(opens_group(ordered), -1)
    enough = np.flatnonzero((ordered.cumsum() >= precision * np.arange(1, len(ordered) + 1)) & last_of_value)
    score = float(as_score(np.array(ordered[enough[-1]] if len(enough) else max(precision, 0.5001))))
    notice("cutoff_moved", score=score)
    return Cutoffs(score, min(cutoffs.review, score))


def may_match(left: np.ndarray, probability: np.ndarray, held: np.ndarray) -> np.ndarray:
    """Which pairs lead their left row with no tie and no conflict. The pairs are in the order of their ranks."""
    first = opens_group(left)
    tied = ~np.roll(first, -1) & (np.roll(probability, -1) >= _TIE * probability)
    return np.asarray(first & ~tied & ~held)


def decide(left: np.ndarray, score: np.ndarray, is_match: np.ndarray, cutoffs: Cutoffs) -> np.ndarray:
    settled = group_any(left[is_match], int(left.max(initial=0)) + 1)[left]
    return np.select([is_match, ~settled & (score >= cutoffs.review)], [MATCH, REVIEW], NONE)
