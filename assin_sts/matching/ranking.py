"""What every way of matching gives: each left row's candidates, in order, with a decision on each."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assin_sts.errors import AssinError

NONE, REVIEW, MATCH = range(3)
DECISIONS = ("none", "review", "match")


class Cutoffs(NamedTuple):
    """The lowest score of a match, and the lowest score of a candidate that a person should review."""

    match: float
    review: float

    def overridden(self, match_at: float | None, review_at: float | None, scale: tuple[float, float]) -> "Cutoffs":
        match = self.match if match_at is None else match_at
        review = min(self.review, match) if review_at is None else review_at
        if not scale[0] <= review <= match <= scale[1]:
            raise AssinError("cutoffs_out_of_range", low=scale[0], high=scale[1], review=review, match=match)
        return Cutoffs(match, review)


class Tally(NamedTuple):
    """How many left rows got each outcome."""

    matched: int
    review: int
    unmatched: int


@dataclass(frozen=True)
class Ranking:
    """One entry for each candidate, sorted by left row and then by rank. Rows count from 0."""

    left: np.ndarray
    right: np.ndarray
    score: np.ndarray
    decision: np.ndarray

    def outcomes(self, left_rows: int, strongest: int = MATCH) -> np.ndarray:
        """Each left row's strongest decision, among those up to `strongest`."""
        outcomes = np.full(left_rows, NONE)
        np.maximum.at(outcomes, self.left, self.decision * (self.decision <= strongest))
        return outcomes

    def tally(self, left_rows: int) -> Tally:
        return Tally(*np.bincount(self.outcomes(left_rows), minlength=3)[[MATCH, REVIEW, NONE]].tolist())


def best_assignment(left: np.ndarray, right: np.ndarray, gains: np.ndarray) -> dict[int, int]:
    """Choose pairs, no two with a row in common, for the greatest total gain. Give each chosen right row's left row."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    if not len(left):
        return {}
    # The solver pairs every left row, so each gets a private right row that stands for "no partner".
    width, alone = right.max() + 1, np.arange(left.max() + 1)
    # Whole numbers keep near ties from being decided by rounding inside the solver. A weight of 0 would be no edge.
    weights = np.append(np.round(gains * 1e4), np.zeros(len(alone))) + 1
    graph = csr_array((weights, (np.append(left, alone), np.append(right, width + alone))))
    chosen = min_weight_full_bipartite_matching(graph, maximize=True)
    return {int(j): int(i) for i, j in zip(*chosen, strict=True) if j < width}
