"""What the user asked of the decisions, and the cut-off that reaches a minimum precision."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from assin_sts.matching.model.caution import precision_at_least
from assin_sts.matching.model.scale import Cutoffs, Scale
from assin_sts.matching.model.shipped import Coefficients
from assin_sts.matching.pairs import Pairs
from assin_sts.runtime.arrays import opens_group
from assin_sts.runtime.notices import notice, warn

# From pairs of rows to 1 for a right pair, 0 for a wrong one, and NaN if that is not known.
Judge = Callable[[np.ndarray, np.ndarray], np.ndarray]
_NO_MATCH = 1.0001  # a cut-off that no probability reaches


class Policy(NamedTuple):
    cutoffs: Cutoffs
    scale: Scale
    caution: Coefficients | None  # None if no cautious figure was fitted, as for `--model`
    top: int = 3
    min_precision: float | None = None
    judge: Judge | None = None  # known answers

    def cutoffs_for(self, firsts: Pairs, may_match: np.ndarray) -> Cutoffs:
        """`firsts` has each unlabelled row's first candidate.

        Only a measured precision takes the cut-off under the default one.
        """
        if self.min_precision is None or not may_match.any():
            return self.cutoffs
        leaders = firsts.take(may_match)
        leaders = leaders.take(np.argsort(-leaders["probability"], kind="stable"))
        if self.judge:
            lowest = self._measured(leaders, self.judge(leaders.left, leaders.right))
        else:
            lowest = self._estimated(leaders["probability"], firsts["probability"][~may_match])
        if lowest is None:
            warn("precision_out_of_reach", precision=self.min_precision)
            return Cutoffs(_NO_MATCH, self.cutoffs.review)
        notice("cutoff_moved", score=float(self.scale.score(lowest)))
        return Cutoffs(lowest, min(self.cutoffs.review, lowest))

    def _estimated(self, probability: np.ndarray, others: np.ndarray) -> float | None:
        assert self.caution
        usual = np.count_nonzero(probability >= self.cutoffs.match)
        is_enough = precision_at_least(probability, others, self.caution) >= self.min_precision
        enough = np.flatnonzero((is_enough & _closes_group(probability))[:usual])
        if not usual or usual - 1 in enough:
            return self.cutoffs.match
        return float(probability[enough[-1]]) if len(enough) else None

    def _measured(self, leaders: Pairs, is_right: np.ndarray) -> float | None:
        is_known = (leaders["probability"] > self.cutoffs.review) & ~np.isnan(is_right)
        probability, is_right = leaders["probability"][is_known], is_right[is_known]
        precision = is_right.cumsum() / np.arange(1, len(is_right) + 1)
        enough = np.flatnonzero((precision >= self.min_precision) & _closes_group(probability))
        if not len(enough):
            return None
        # A cut-off that adds more wrong matches than right ones is too low, whatever the precision.
        balance = (2 * is_right - 1).cumsum()
        return float(probability[enough[np.argmax(balance[enough])]])


def _closes_group(values: np.ndarray) -> np.ndarray:
    return np.roll(opens_group(values), -1)
