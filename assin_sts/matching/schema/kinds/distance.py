"""What amounts and dates share: values on a line, with levels of agreement by their distance."""

from abc import abstractmethod

import numpy as np

from assin_sts.matching.pairs import MISSING
from assin_sts.matching.schema.kinds.base import Agreement, Comparison, Values

_PRIOR_ROWS = 20  # the usual u-probability of a level counts as much as this many right rows


class DistanceComparison(Comparison):
    """`read` gives `value`, with NaN for a cell that has none."""

    @abstractmethod
    def limits(self, values: np.ndarray) -> np.ndarray:
        """For each left value, the greatest distance of each level at which the values do not
        differ.
        """

    @abstractmethod
    def usual_u_probabilities(self, values: np.ndarray) -> np.ndarray:
        """For each left value and level, in a table that we know nothing about."""

    def prepared(self, values: Values, entities: np.ndarray) -> Values:
        return values | {"sorted": np.sort(self.sort_keys(values)[1])}

    def sort_keys(self, values: Values) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(~np.isnan(values["value"]))
        return rows, values["value"][rows]

    def compare(self, left: Values, right: Values, i: np.ndarray, j: np.ndarray) -> Agreement:
        gaps, own, ordered = (
            np.abs(left["value"][i] - right["value"][j]),
            np.nan_to_num(left["value"][i]),
            right["sorted"],
        )
        limits, pairs = self.limits(own), np.arange(len(i))
        level = (gaps[:, None] > limits).sum(axis=1)
        distinct, places = np.unique(own, return_inverse=True)
        reach = self.limits(distinct)
        within = np.searchsorted(ordered, distinct[:, None] + reach, "right") - np.searchsorted(
            ordered, distinct[:, None] - reach
        )
        counts = np.diff(within, prepend=0, append=len(ordered), axis=1)[places, level]
        others = (counts - 1 - self.field.is_one_table * (level == 0)).clip(0)
        u = (others + _PRIOR_ROWS * self.usual_u_probabilities(own)[pairs, level]) / (
            len(ordered) + _PRIOR_ROWS
        )
        return Agreement(np.where(np.isnan(gaps), MISSING, level), u, gaps, u)
