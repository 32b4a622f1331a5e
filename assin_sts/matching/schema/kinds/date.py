"""Dates, compared by the days between them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.schema.kinds.base import Field, Level, Role, Values, share_of
from assin_sts.matching.schema.kinds.distance import DistanceComparison
from assin_sts.tables import Table
from assin_sts.tables.values import date_order, read_column
from assin_sts.text.cells import UnsafeCell
from assin_sts.text.cells.dates import NO_YEAR, looks_like_date, names_a_birth, read_date

_TOLERANCE = re.compile(r"(\d{1,5}) ?(?:d|dias?|days?)?")
_WINDOWS = (0, 3, 10, 45)  # days: the same day, a weekend, a late payment, and the next month
_EXCEL_EPOCH = datetime(1899, 12, 30)


def _read(cell: str, is_past: bool, order: str) -> datetime | None:
    """A spreadsheet may show a date as its serial number."""
    serial = re.fullmatch(r"([1-6]\d{4})(?:[.,]\d+)?", cell.strip())
    return _EXCEL_EPOCH + timedelta(int(serial[1])) if serial else read_date(cell, is_past, order)


class DateComparison(DistanceComparison):
    kind, label = "date", "kind_date"
    tolerances = "5d"

    def __init__(self, field: Field) -> None:
        super().__init__(field)
        self.is_birth = bool(field.settings.get("birth"))
        of_transactions = bool(field.settings.get("of_transactions"))
        # In one table, a date tells apart two reports that have one text.
        if self.is_birth or (field.is_one_table and not of_transactions):
            self.role = Role.ATTRIBUTE
            self.tells_namesakes_apart = True
        self._windows: tuple[int, ...]
        if window := _TOLERANCE.fullmatch(field.tolerance):
            self._windows, shares = (0, int(window[1])), [0.5, 0.47, 0.03]
        elif self.is_birth:  # a near date of birth is another person's
            self._windows, shares = (0, 0), [0.95, 0.001, 0.05]
        # One that is entered twice keeps its day, or is posted after a weekend.
        elif of_transactions:
            self._windows, shares = _WINDOWS[:2], [0.9, 0.09, 0.01]
        elif field.is_one_table:
            self._windows, shares = _WINDOWS[:2], [0.9, 0.05, 0.05]
        else:
            self._windows, shares = _WINDOWS, [0.4, 0.27, 0.16, 0.1, 0.07]
        near = map(Level, ["date_equal", *["date_near"] * (len(shares) - 2)], shares)
        vetoes = bool(field.tolerance) or of_transactions
        self.levels = [*near, Level("date_differs", shares[-1], differs=True, vetoes=vetoes)]

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        return share_of(cells, looks_like_date) >= 0.7

    @classmethod
    def takes(cls, tolerance: str) -> bool:
        return bool(_TOLERANCE.fullmatch(tolerance))

    @classmethod
    def fitted(cls, field: Field, left: Table, right: Table) -> Field:
        sides = (left, field.left[0]), (right, field.right[0])
        is_birth = any(names_a_birth(table.header[column]) for table, column in sides)
        days = []
        for table, column in sides:
            cells = sorted(set(table.cells(column)))
            with suppress(UnsafeCell, AssinError):  # `read` refuses it, if the column is compared
                order = date_order(table, column)
                dates = [_read(cell, is_birth, order) for cell in cells[:: len(cells) // 100 + 1]]
                days += [date.toordinal() for date in dates if date and date.year != NO_YEAR]
        settings = {
            "birth": "yes" * is_birth,
            "middle": str(int(np.median(days))) if days else "",
            "order": left.dialect.date_order or "",
        }
        return super().fitted(field, left, right).with_settings(**settings)

    def read(self, table: Table, side: int) -> Values:
        column = self.field.columns(side)[0]
        order = date_order(table, column, usual=self.field.settings["order"])
        dates = read_column(table, column, lambda cell: _read(cell, self.is_birth, order))
        return {"value": np.array([self._day(date) if date else np.nan for date in dates], float)}

    def _day(self, date: datetime) -> int:
        """A date with no year gets the one that puts it nearest to the median of the full dates."""
        if date.year != NO_YEAR or not self.field.settings["middle"]:
            return date.toordinal()
        middle = datetime.fromordinal(int(self.field.settings["middle"]))
        days = [
            datetime(middle.year + i, date.month, 1).toordinal() + date.day - 1 for i in (-1, 0, 1)
        ]
        return min(days, key=lambda day: abs(day - middle.toordinal()))

    def limits(self, values: np.ndarray) -> np.ndarray:
        return np.broadcast_to(self._windows, (len(values), len(self._windows)))

    def usual_u_probabilities(self, values: np.ndarray) -> np.ndarray:
        days = 20_000 if self.is_birth else 365
        within = np.minimum((2 * np.array(self._windows) + 1) / days, 0.9)
        return np.broadcast_to(
            np.diff(within, prepend=0, append=1).clip(1e-4), (len(values), len(self.levels))
        )
