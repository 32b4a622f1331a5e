"""Amounts of money.

Two tables' signs may be equal, opposite or unrelated: their seed matches show which.
"""

import re
from collections.abc import Sequence

import numpy as np

from assin_sts.matching.pairs import MISSING
from assin_sts.matching.schema.kinds.base import Agreement, Field, Level, Values, share_of
from assin_sts.matching.schema.kinds.distance import DistanceComparison
from assin_sts.tables import Table
from assin_sts.tables.values import amount_reader, decimal_mark, read_column
from assin_sts.text.cells.amounts import read_amount
from assin_sts.text.normalisation import fold

_NAME = re.compile(
    r"valor|vlr?\b|total|preco|montante|quantia|importancia|amount|"
    r"price|credito|debito|custo|salario"
)
CREDIT = re.compile(r"cr?|cred(?:itos?|its?)?|entradas?|receitas?|\+")
DEBIT = re.compile(r"db?|deb(?:itos?|its?)?|saidas?|despesas?|-")
_CENT = 0.00501
_CLOSE, _NEAR = 0.03, 0.12  # as shares of the amount: a fee or a fine, and then a discount or a tax
# The share of one person's other rows that have the same amount, as rent and wages do.
_RECURRING = 0.15
_FEWEST_SEEDS, _ONE_DIRECTION = 3, 0.75


def is_direction(cell: str) -> bool:
    """A cell of a D/C column."""
    return any(pattern.fullmatch(fold(cell.strip())) for pattern in (CREDIT, DEBIT))


class AmountComparison(DistanceComparison):
    """A side has one column; or a credit and a debit column; or an amount and a D/C column."""

    kind, label = "amount", "kind_amount"
    tolerances = "3%, 5,00"

    def __init__(self, field: Field) -> None:
        super().__init__(field)
        near = [
            Level("amount_equal", 0.75),
            Level("amount_close", 0.15),
            Level("amount_near", 0.06),
        ]
        self.levels = [
            *near[: 2 if field.tolerance else 3],
            Level("amount_differs", 0.03, differs=True, vetoes=bool(field.tolerance)),
            Level("amount_direction", 0.001, differs=True, vetoes=True),
        ]

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        looks_like_money = (
            _NAME.search(name) or share_of(cells, re.compile(r"[$€]|\d[.,]\d\d?\b").search) > 0.3
        )
        return bool(looks_like_money) and share_of(cells, read_amount) >= 0.7

    @classmethod
    def takes(cls, tolerance: str) -> bool:
        return share_of([tolerance.removesuffix("%")], read_amount) == 1 and "-" not in tolerance

    @classmethod
    def fitted(cls, field: Field, left: Table, right: Table) -> Field:
        marked = [
            len(c) > 1 and share_of(t.cells(c[1])[:500], is_direction) > 0.5
            for t, c in ((left, field.left), (right, field.right))
        ]
        return (
            super()
            .fitted(field, left, right)
            .with_settings(
                decimal=decimal_mark(left, field.left[0]) or "",
                marked_sides="".join(str(side) for side in (0, 1) if marked[side]),
                direction="1" if left is right else "0",  # a reversal is not a duplicate
            )
        )

    def tuned(self, left: Values, right: Values, i: np.ndarray, j: np.ndarray) -> Field:
        products = (left["sign"][i] * right["sign"][j])[self.compare(left, right, i, j).level == 0]
        direction = (
            0
            if np.count_nonzero(products) < _FEWEST_SEEDS
            else products.sum() / np.count_nonzero(products)
        )
        is_clear = abs(direction) >= 2 * _ONE_DIRECTION - 1 and not self.field.is_one_table
        return (
            self.field.with_settings(direction=str(int(np.sign(direction))))
            if is_clear
            else self.field
        )

    @property
    def direction(self) -> int:
        """1 if the two tables give a transaction the same sign, -1 if opposite ones, and 0 if that
        is not known.
        """
        return int(self.field.settings["direction"])

    def read(self, table: Table, side: int) -> Values:
        def amounts(column: int) -> np.ndarray:
            usual = None if side else self.field.settings["decimal"]
            found = read_column(table, column, amount_reader(table, column, usual))
            return np.array([np.nan if amount is None else float(amount) for amount in found])

        first, *others = self.field.columns(side)
        signed = amounts(first)
        if others and str(side) in self.field.settings["marked_sides"]:
            is_debit = [
                bool(DEBIT.fullmatch(fold(cell.strip()))) for cell in table.cells(others[0])
            ]
            signed = np.where(is_debit, -np.abs(signed), signed)
        elif others:
            both = np.array([np.abs(signed), -np.abs(amounts(others[0]))])
            signed = np.where(np.isnan(both).all(axis=0), np.nan, np.nansum(both, axis=0))
        return {"value": np.abs(signed), "sign": np.sign(np.nan_to_num(signed))}

    def content(self, values: Values, rows: int) -> np.ndarray:
        return np.asarray(super().content(values, rows) * np.where(values["sign"] < 0, -1, 1))

    def compare(self, left: Values, right: Values, i: np.ndarray, j: np.ndarray) -> Agreement:
        level, u, gaps, *_ = super().compare(left, right, i, j)
        is_reversed = (left["sign"][i] * right["sign"][j] * self.direction < 0) & (level != MISSING)
        level, u = np.where(is_reversed, len(self.levels) - 1, level), np.where(is_reversed, 0.5, u)
        return Agreement(level, u, gaps, np.where(level == 0, np.maximum(u, _RECURRING), u))

    def limits(self, values: np.ndarray) -> np.ndarray:
        size, tolerance = np.abs(values)[:, None], self.field.tolerance
        if not tolerance:
            return np.asarray(size * [0, _CLOSE, _NEAR] + _CENT)
        allowed = float(read_amount(tolerance.removesuffix("%")) or 0)
        if not tolerance.endswith("%"):
            return np.broadcast_to([_CENT, allowed + _CENT], (len(values), 2))
        # The share is of the larger amount, so that either one may be the original.
        return np.asarray(size * [0, allowed / max(100 - allowed, 1)] + _CENT)

    def usual_u_probabilities(self, values: np.ndarray) -> np.ndarray:
        """A round amount comes again far more often than one with cents."""
        equal = np.select([values % 10 == 0, values % 1 == 0], [0.03, 0.01], 0.001)[:, None]
        others = [0.07, 0.88] if self.field.tolerance else [0.03, 0.07, 0.88]
        return np.hstack([equal, np.broadcast_to(others, (len(values), len(others)))])
