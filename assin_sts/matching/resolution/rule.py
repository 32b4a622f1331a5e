"""When a model's score makes a match, and when a person should review it."""

from assin_sts.features.groups.numbers import Numbers
from assin_sts.features.groups.polarity import Polarity
from assin_sts.matching.resolution.cutoffs import Cutoffs
from assin_sts.models.model import Model
from assin_sts.text.pairs import Pairs

TIE_SHARE = 0.02  # two scores tie if they differ by less than this share of the scale


class DecisionRule:
    def __init__(self, model: Model, match_at: float | None = None, review_at: float | None = None) -> None:
        self.model = model
        self.cutoffs = Cutoffs(*model.default_cutoffs()).overridden(match_at, review_at, model.scale)
        self.tie_margin = TIE_SHARE * (model.scale[1] - model.scale[0])
        self._identical_score = float(model.score(Pairs.of(["a"], ["a"])).round(4)[0])
        self._numbers, self._polarity = Numbers(model.features.provider), Polarity(model.features.provider)

    def rank_key(self, score: float, nearness: float) -> tuple[bool, float]:
        """What candidates are sorted by, the greatest first. Those that reach the match cut-off come before the rest.

        A graded score does not know what tells these tables' rows apart, so `nearness` is added to it. That is the
        weighted sum of the two searches' cosines and of the coverage.
        """
        low, high = self.model.scale
        return score >= self.cutoffs.match, (score - low) / (high - low) + (nearness if self.model.graded else 0)

    def identical(self, text_a: str, text_b: str, score: float) -> bool:
        spelled = self.model.network.spelled
        return score >= self._identical_score and spelled(text_a) == spelled(text_b)

    def is_match(self, text_a: str, text_b: str, score: float) -> bool:
        if self.identical(text_a, text_b, score):
            return True
        # A threshold model has learned from its user's own pairs whether a conflict matters.
        return score >= self.cutoffs.match and not (self.model.graded and self._conflict(text_a, text_b))

    def _conflict(self, text_a: str, text_b: str) -> bool:
        """ASSIN rates a sentence and its negation as fairly similar, so a high score is not yet a match."""
        numbers = any(a and b for _, a, b in self._numbers.differences(text_a, text_b))
        return numbers or bool(self._polarity.differences(text_a, text_b))
