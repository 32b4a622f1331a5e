"""Amounts of money. The sign is ignored between two tables, because one side's debit is the other's credit."""

import re
from collections.abc import Sequence

import numpy as np

from assin_sts.matching.comparisons.base import ColumnPair, Level, share_of
from assin_sts.matching.comparisons.distance import DistanceComparison
from assin_sts.tables import Table
from assin_sts.tables.values import amount_reader, read_column
from assin_sts.text.cells.amounts import read_amount

_NAME = re.compile(r"valor|vlr?\b|total|preco|montante|quantia|importancia|amount|price|credito|debito|custo|salario")
_CENT = 0.00501
_CLOSE, _NEAR = 0.03, 0.12  # as shares of the amount: a fee or a fine, and then a discount or a tax


class AmountComparison(DistanceComparison):
    kind = "amount"
    tolerances = "3%, 5,00"

    def __init__(self, columns: ColumnPair, left: Table, right: Table) -> None:
        super().__init__(columns, left, right)
        self.levels = [Level("amount_equal", 0.75), Level("amount_close", 0.15), Level("amount_near", 0.06)]
        self.levels = [*self.levels[: 2 if columns.tolerance else 3], Level("amount_differs", 0.03)]

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        looks_like_money = _NAME.search(name) or share_of(cells, re.compile(r"[$€]|\d[.,]\d\d?\b").search) > 0.3
        return bool(looks_like_money) and share_of(cells, read_amount) >= 0.7

    @classmethod
    def takes(cls, tolerance: str) -> bool:
        return share_of([tolerance.removesuffix("%")], read_amount) == 1 and "-" not in tolerance

    def read(self, table: Table, column: int) -> np.ndarray:
        amounts = read_column(table, column, amount_reader(table, (row[column] for row in table.rows)))
        values = np.array([np.nan if amount is None else float(amount) for amount in amounts])
        return values if self.tables[0] is self.tables[1] else np.abs(values)  # a reversal is not a duplicate

    def limits(self, values: np.ndarray) -> np.ndarray:
        size, tolerance = np.abs(values)[:, None], self.columns.tolerance
        if not tolerance:
            return np.asarray(size * [0, _CLOSE, _NEAR] + _CENT)
        allowed = float(read_amount(tolerance.removesuffix("%")) or 0)
        if not tolerance.endswith("%"):
            return np.broadcast_to([_CENT, allowed + _CENT], (len(values), 2))
        # The share is of the larger amount, so that either one may be the original.
        return np.asarray(size * [0, allowed / max(100 - allowed, 1)] + _CENT)

    def usual_chances(self, values: np.ndarray) -> np.ndarray:
        """A round amount comes again far more often than one with cents."""
        equal = np.select([values % 10 == 0, values % 1 == 0], [0.03, 0.01], 0.001)[:, None]
        return np.hstack(
            [equal, np.broadcast_to([0.03, 0.07, 0.88][4 - len(self.levels) :], (len(values), len(self.levels) - 1))]
        )
