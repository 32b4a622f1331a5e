"""From probabilities to scores, and the cut-offs on those scores."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.runtime.arrays import opens_group
from assin_sts.runtime.notices import notice, warn

# Chosen on training rows, with each task left out of training in turn, for a mean precision over 0.92.
MATCH_PROBABILITY = 0.62
REVIEW_PROBABILITY = 0.1
VETOED = 0.55  # the highest probability of a pair that a column vetoes
SCALE = (1.0, 5.0)
_PROBABILITIES, _SCORES = (0, REVIEW_PROBABILITY, MATCH_PROBABILITY, 1), (1, 3.5, 4.5, 5)
# From pairs of rows and their probabilities to how likely each is to be right. NaN means that it is not known.
Judge = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


class Cutoffs(NamedTuple):
    """The lowest score of a match, and the lowest score of a candidate that a person should review."""

    match: float = 4.5
    review: float = 3.5

    def overridden(
        self, match_at: float | None, review_at: float | None, scale: tuple[float, float] = SCALE
    ) -> "Cutoffs":
        match = self.match if match_at is None else match_at
        review = min(self.review, match) if review_at is None else review_at
        if not scale[0] <= review <= match <= scale[1]:
            raise AssinError("cutoffs_out_of_range", low=scale[0], high=scale[1], review=review, match=match)
        return Cutoffs(match, review)


def as_score(probability: np.ndarray) -> np.ndarray:
    return np.interp(probability, _PROBABILITIES, _SCORES).round(4)


def as_probability(score: float) -> float:
    return float(np.interp(score, _SCORES, _PROBABILITIES))


def with_vetoes(probability: np.ndarray, vetoed: np.ndarray) -> np.ndarray:
    """Scale down the probabilities of vetoed pairs. Their order stays."""
    return np.where(vetoed, probability * VETOED, probability)


class Policy(NamedTuple):
    """What the user asked of the decisions."""

    cutoffs: Cutoffs
    top: int = 3
    min_precision: float | None = None
    judge: Judge | None = None  # None trusts the probabilities

    def cutoffs_for(self, left: np.ndarray, right: np.ndarray, probability: np.ndarray) -> Cutoffs:
        """The pairs are those that would be matches at a low cut-off. No guess takes the cut-off under a half."""
        if self.min_precision is None:
            return self.cutoffs
        rightness = self.judge(left, right, probability) if self.judge else probability
        kept = np.flatnonzero((probability > (REVIEW_PROBABILITY if self.judge else 0.5)) & ~np.isnan(rightness))
        kept = kept[np.argsort(-probability[kept], kind="stable")]
        ordered, rightness = probability[kept], rightness[kept]
        is_enough = rightness.cumsum() >= self.min_precision * np.arange(1, len(kept) + 1)
        enough = np.flatnonzero(is_enough & np.roll(opens_group(ordered), -1))
        if not len(enough):
            warn("precision_out_of_reach", precision=self.min_precision)
            return Cutoffs(SCALE[1] + 1e-4 * bool(len(kept)), self.cutoffs.review)
        # Of the cut-offs that keep the precision, one that adds more wrong matches than right ones is too low.
        last = enough[np.argmax((2 * rightness - 1).cumsum()[enough])]
        score = float(as_score(ordered[last]))
        notice("cutoff_moved", score=score)
        return Cutoffs(score, min(self.cutoffs.review, score))
