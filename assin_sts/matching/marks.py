"""A mark is a person's verdict on two rows. It holds the rows' cells, so it finds them again in any order or file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from assin_sts.matching.keys import one_form
from assin_sts.matching.rows import RowTexts, clean_texts
from assin_sts.tables import Table
from assin_sts.tables.table import column_key
from assin_sts.text.cells import UnsafeCell
from assin_sts.text.cells.amounts import read_amount
from assin_sts.text.normalisation import fold, normalise


@dataclass(frozen=True)
class MarkedRow:
    cells: dict[str, str]  # by the column's name
    number: int | None = None  # from 0; it only chooses among rows that are equal
    text: str = field(default="", compare=False)  # the compared text, for a file that has lost the cells

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(fold(normalise(cell)) for cell in self.cells.values()) or (fold(self.text),)

    @classmethod
    def of(cls, table: Table, row: int) -> "MarkedRow":
        cells = ("" if cell is None else str(cell) for cell in table.rows[row])
        return cls(dict(zip(table.distinct_header(), cells, strict=True)), row)


@dataclass(frozen=True)
class Mark:
    left: MarkedRow
    right: MarkedRow
    same: bool


class MarkedPairs(NamedTuple):
    """Pairs of rows of the tables at hand."""

    left: np.ndarray
    right: np.ndarray
    same: np.ndarray


def _loosely(cell: str) -> set[str | None]:
    """The forms that a cell may have had before a spreadsheet saved it again."""
    try:
        return {fold(normalise(cell)), *(one_form(cell, lambda c, m=mark: read_amount(c, m)) for mark in ",.")} - {None}  # type: ignore[misc]
    except UnsafeCell:
        return {cell}


class RowFinder:
    """Finds the rows of a table that a marked row stands for."""

    def __init__(self, table: Table, rows: RowTexts, columns: Sequence[int], ignored: Sequence[str]) -> None:
        self._table, self._rows, self._columns, self._ignored = table, rows, columns, ignored
        self._keys = list(map(column_key, table.distinct_header()))

    @cached_property
    def _by_text(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for row, text in enumerate(self._rows.texts):
            found.setdefault(fold(text), []).append(row)
        return found

    def _cells(self, marked: MarkedRow) -> dict[int, str]:
        cells = {column_key(name): cell for name, cell in marked.cells.items()}
        return {place: cells[key] for place, key in enumerate(self._keys) if key in cells}

    def text_cells(self, marked: MarkedRow) -> list[str]:
        """The marked row's text in each of the compared columns."""
        cells = self._cells(marked)
        if all(column in cells for column in self._columns):
            return clean_texts([normalise(cells[column]) for column in self._columns], self._ignored)
        return [*clean_texts([normalise(marked.text)], self._ignored), *[""] * (len(self._columns) - 1)]

    def with_text(self, marked: MarkedRow) -> list[int]:
        return self._by_text.get(fold(" ".join(filter(None, self.text_cells(marked)))), [])

    def find(self, marked: MarkedRow, decisive: Iterable[int]) -> list[int]:
        """The rows that have its text and its `decisive` cells.

        Of several, those that are most like it in the others.
        """
        cells = self._cells(marked)

        def agrees(row: int, place: int) -> bool:
            cell = self._table.rows[row][place]
            cell = "" if cell is None else str(cell)
            return cell == cells[place] or bool(_loosely(cell) & _loosely(cells[place]))

        needed = [place for place in decisive if place in cells]
        rows = [row for row in self.with_text(marked) if all(agrees(row, place) for place in needed)]
        if len(rows) < 2:
            return rows
        likeness = [sum(agrees(row, place) for place in cells) for row in rows]
        best = [row for row, value in zip(rows, likeness, strict=True) if value == max(likeness)]
        return [marked.number] if marked.number in best else best
