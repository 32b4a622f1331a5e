"""Between probabilities, which the matcher works with, and the scores that users see and give."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from assin_sts.errors import AssinError

if TYPE_CHECKING:
    from assin_sts.models.model import Model


class Cutoffs(NamedTuple):
    """The lowest probability of a match, and that of a candidate that a person should review."""

    # A wrong match costs a user more than a question, and on a new kind of table a probability is
    # often too high. A missed partner costs far more than a glance.
    match: float = 0.8
    review: float = 0.05


_CALIBRATED_MATCH = 0.6  # once many labels have calibrated the probabilities, they need no margin


@dataclass(frozen=True)
class Scale:
    """Scores and probabilities that stand for each other. Between them, the map is linear."""

    scores: tuple[float, ...] = (1, 3.5, 4.5, 5)
    probabilities: tuple[float, ...] = (0, Cutoffs().review, Cutoffs().match, 1)
    defaults: Cutoffs = Cutoffs()  # noqa: RUF009
    tie: float = 0.98  # a candidate with this share of the leader's probability ties with it
    # Then the cut-offs are about each pair alone, as the model's score is.
    is_of_model: bool = False

    @classmethod
    def of_matcher(cls, is_calibrated: bool) -> "Scale":
        usual = Cutoffs(_CALIBRATED_MATCH) if is_calibrated else Cutoffs()
        return cls(probabilities=(0, usual.review, usual.match, 1), defaults=usual)

    @classmethod
    def of(cls, model: "Model") -> "Scale":
        match, review = model.default_cutoffs()
        if not model.graded:  # its score is a calibrated probability
            return cls((0, 1), (0, 1), Cutoffs(match, review), is_of_model=True)
        low, high = model.scale
        return cls((low, review, match, high), tie=0.95, is_of_model=True)  # 2% of the scale

    def score(self, probability: np.ndarray | float) -> np.ndarray:
        return np.asarray(np.interp(probability, self.probabilities, self.scores).round(4))

    def probability(self, score: np.ndarray | float) -> np.ndarray:
        return np.asarray(np.interp(score, self.scores, self.probabilities))

    def cutoffs(self, match_at: float | None, review_at: float | None) -> Cutoffs:
        """From the user's scores."""
        usual = self.score(np.array(self.defaults)).tolist()
        match = usual[0] if match_at is None else match_at
        review = min(usual[1], match) if review_at is None else review_at
        low, high = self.scores[0], self.scores[-1]
        if not low <= review <= match <= high:
            raise AssinError("cutoffs_out_of_range", low=low, high=high, review=review, match=match)
        return Cutoffs(*self.probability(np.array([match, review])).round(4).tolist())
