"""Dates, compared by the days between them."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from assin_sts.matching.comparisons.base import ColumnPair, Level, share_of
from assin_sts.matching.comparisons.distance import DistanceComparison
from assin_sts.tables import Table
from assin_sts.tables.values import read_column
from assin_sts.text.cells.dates import NO_YEAR, looks_like_date, names_a_birth, read_date

_TOLERANCE = re.compile(r"(\d{1,5}) ?(?:d|dias?|days?)?")
_WINDOWS = (0, 3, 10, 45)  # days: the same day, a weekend, a late payment, and the next month
_EXCEL_EPOCH = datetime(1899, 12, 30)


def _read(cell: str, is_past: bool) -> datetime | None:
    """A spreadsheet may show a date as its serial number."""
    serial = re.fullmatch(r"([1-6]\d{4})(?:[.,]\d+)?", cell.strip())
    return _EXCEL_EPOCH + timedelta(int(serial[1])) if serial else read_date(cell, is_past)


class DateComparison(DistanceComparison):
    kind = "date"
    tolerances = "5d"

    def __init__(self, columns: ColumnPair, left: Table, right: Table) -> None:
        self.is_birth = names_a_birth(left.header[columns.left[0]]) or names_a_birth(right.header[columns.right[0]])
        super().__init__(columns, left, right)
        self._windows: tuple[int, ...]
        if window := _TOLERANCE.fullmatch(columns.tolerance):
            self._windows, priors = (0, int(window[1])), [0.5, 0.47, 0.03]
        elif self.is_birth:  # a near date of birth is another person's
            self._windows, priors = (0, 0), [0.95, 0.001, 0.05]
        else:
            self._windows, priors = _WINDOWS, [0.4, 0.27, 0.16, 0.1, 0.07]
        codes = ["date_equal", *["date_near"] * (len(priors) - 2), "date_differs"]
        self.levels = list(map(Level, codes, priors))
        self._give_years()

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        return share_of(cells, looks_like_date) >= 0.7

    @classmethod
    def takes(cls, tolerance: str) -> bool:
        return bool(_TOLERANCE.fullmatch(tolerance))

    @property
    def tells_namesakes_apart(self) -> bool:
        return self.is_birth

    def read(self, table: Table, column: int) -> np.ndarray:
        dates = read_column(table, column, lambda cell: _read(cell, self.is_birth))
        return np.array([date.toordinal() if date else np.nan for date in dates], float)

    def _give_years(self) -> None:
        """A date with no year gets the one that puts it nearest to the median of the full dates."""
        end = datetime(NO_YEAR + 1, 1, 1).toordinal()
        every = np.concatenate(self.values)
        if not (every < end).any() or not (every >= end).any():
            return
        middle = datetime.fromordinal(int(np.median(every[every >= end])))
        for values in self.values:
            for row in np.flatnonzero(values < end):
                date = datetime.fromordinal(int(values[row]))
                days = [datetime(middle.year + i, date.month, 1).toordinal() + date.day - 1 for i in (-1, 0, 1)]
                values[row] = min(days, key=lambda day: abs(day - middle.toordinal()))

    def limits(self, values: np.ndarray) -> np.ndarray:
        return np.broadcast_to(self._windows, (len(values), len(self._windows)))

    def usual_chances(self, values: np.ndarray) -> np.ndarray:
        days = 20_000 if self.is_birth else 365
        within = np.minimum((2 * np.array(self._windows) + 1) / days, 0.9)
        return np.broadcast_to(np.diff(within, prepend=0, append=1).clip(1e-4), (len(values), len(self.levels)))
