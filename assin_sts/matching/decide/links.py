"""What every resolver gives: each left row's candidates, in order, with a decision on each."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from assin_sts.matching.decide.verdicts import UNLABELLED
from assin_sts.matching.model.scale import Cutoffs, Scale
from assin_sts.matching.pairs import OTHER_ROWS, VETO, Pairs
from assin_sts.messages import Message
from assin_sts.runtime.arrays import opens_group

NONE, REVIEW, MATCH = range(3)
DECISIONS = ("none", "review", "match")
_MOST_LIKELY = 0.9999  # only a label is certain


class Tally(NamedTuple):
    """How many left rows got each outcome."""

    matched: int
    review: int
    unmatched: int


def with_probabilities(pairs: Pairs, scale: Scale, is_out: np.ndarray | bool = False) -> Pairs:
    """The one step from the sum to "probability", "score" and "merit". A label is final.

    The cut-offs apply to the merit. It is the probability, except with `--model`. There they are
    about each pair alone, as the model's own score is.
    """
    label = pairs["label"]

    def final(log_odds: np.ndarray) -> np.ndarray:
        return np.select([label == 1, (label == 0) | is_out], [1, 0], expit(log_odds))

    probability = final(pairs.log_odds).round(4)
    probability[label == UNLABELLED] = probability[label == UNLABELLED].clip(max=_MOST_LIKELY)
    merit, score = probability, scale.score(probability)
    if scale.is_of_model:
        own = sum(pairs.contributions.get(name, 0) for name in (VETO, OTHER_ROWS))
        merit = final(pairs.log_odds - own).round(4)
        score = np.where(pairs.get("text.is_compared"), pairs.get("meaning.score"), score)
    return pairs.with_columns({"probability": probability, "merit": merit, "score": score})


@dataclass(frozen=True)
class Links:
    """The pairs are sorted by left row and then by rank. Rows count from 0."""

    pairs: Pairs
    cutoffs: Cutoffs
    scale: Scale
    notes: dict[int, Message] = field(default_factory=dict)  # what a resolver adds to a reason

    @property
    def left(self) -> np.ndarray:
        return self.pairs.left

    @property
    def right(self) -> np.ndarray:
        return self.pairs.right

    @property
    def probability(self) -> np.ndarray:
        return self.pairs.get("probability")

    @property
    def score(self) -> np.ndarray:
        return self.pairs.get("score")

    @property
    def decision(self) -> np.ndarray:
        return self.pairs.get("decision")

    @property
    def label(self) -> np.ndarray:
        return self.pairs.get("label")

    def free_firsts(self) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities of the rows that no label decides: those with a match, and the others.

        In one table, a row's match is its whole cluster. The surest match comes first.
        """
        is_free = opens_group(self.left) & (self.label == UNLABELLED)
        is_match = self.pairs.columns.get("is_clustered", self.decision == MATCH)
        matches = self.pairs.columns.get("support", self.probability)[is_free & is_match]
        return np.sort(matches)[::-1], self.probability[is_free & ~is_match]

    def outcomes(self, left_rows: int, strongest: int = MATCH) -> np.ndarray:
        """Each left row's strongest decision, among those up to `strongest`."""
        outcomes = np.full(left_rows, NONE)
        np.maximum.at(outcomes, self.left, self.decision * (self.decision <= strongest))
        return outcomes

    def tally(self, left_rows: int) -> Tally:
        counts = np.bincount(self.outcomes(left_rows), minlength=3)
        return Tally(*counts[[MATCH, REVIEW, NONE]].tolist())
