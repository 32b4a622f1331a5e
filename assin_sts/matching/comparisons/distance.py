"""What amounts and dates share: values on a line, with levels of agreement by their distance."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from assin_sts.matching.comparisons.base import MISSING, ColumnPair, ValueComparison
from assin_sts.tables import Table

_PRIOR_ROWS = 20  # the usual chance of a level counts as much as this many right rows


class DistanceComparison(ValueComparison):
    def __init__(self, columns: ColumnPair, left: Table, right: Table) -> None:
        super().__init__(columns, left, right)
        first = self.read(left, columns.left[0])
        self.values = (
            first,
            first if left is right and columns.left == columns.right else self.read(right, columns.right[0]),
        )

    @abstractmethod
    def read(self, table: Table, column: int) -> np.ndarray:
        """NaN for a cell with no value."""

    @abstractmethod
    def limits(self, values: np.ndarray) -> np.ndarray:
        """For each left value, the greatest distance of each level but the last."""

    @abstractmethod
    def usual_chances(self, values: np.ndarray) -> np.ndarray:
        """For each left value, the chance of each level in a table that we know nothing about."""

    def sort_keys(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(~np.isnan(self.values[side]))
        return rows, self.values[side][rows]

    def details(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.asarray(np.abs(self.values[0][left] - self.values[1][right]))

    def level(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        gaps = self.details(left, right)
        return np.where(np.isnan(gaps), MISSING, (gaps[:, None] > self.limits(self.values[0][left])).sum(axis=1))

    @cached_property
    def _counts(self) -> np.ndarray:
        """For each left row, the number of right rows at each level."""
        ordered, values = np.sort(self.sort_keys(1)[1]), np.nan_to_num(self.values[0])[:, None]
        limits = self.limits(values[:, 0])
        within = np.searchsorted(ordered, values + limits, side="right") - np.searchsorted(ordered, values - limits)
        return np.diff(within, prepend=0, append=len(ordered), axis=1)

    def chance(self, left: np.ndarray, right: np.ndarray, level: np.ndarray) -> np.ndarray:
        own_row = self.tables[0] is self.tables[1]
        others = (self._counts[left, level] - 1 - own_row * (level == 0)).clip(0)
        usual = self.usual_chances(np.nan_to_num(self.values[0]))[left, level]
        return np.asarray((others + _PRIOR_ROWS * usual) / (self._counts[0].sum() + _PRIOR_ROWS))
