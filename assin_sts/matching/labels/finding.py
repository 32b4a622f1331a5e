"""Find the rows of a table that a labelled row stands for."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from assin_sts.matching.labels.labels import Columns, LabelledRow, plain
from assin_sts.matching.schema.keys import one_form
from assin_sts.tables import Table
from assin_sts.text.cells import UnsafeCell
from assin_sts.text.cells.amounts import read_amount

_CODE = re.compile(r"(?!\d+[.,]\d\d?$|\d\d?/\d\d?/|\d{4}-\d\d-)[^\s,]*\d[^\s,]*|")


@lru_cache(1 << 16)
def _forms(cell: str) -> frozenset[str]:
    """The forms that a cell may have had before a spreadsheet saved it again."""
    if not any(map(str.isdigit, cell)):
        return frozenset([plain(cell)])
    try:
        forms = (
            one_form(cell, read)
            for read in (lambda c: read_amount(c, ","), lambda c: read_amount(c, "."))
        )
        return frozenset([plain(cell), *filter(None, forms)])
    except UnsafeCell:
        return frozenset([cell])


class RowFinder:
    def __init__(self, table: Table) -> None:
        self._table, self._columns = table, Columns(table.distinct_header())
        self._rows_by_cell = cache(self._index)

    def _index(self, place: int, loosely: bool) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for row, cell in enumerate(self._table.cells(place)):
            for form in _forms(cell) if loosely else [plain(cell)]:
                found.setdefault(form, []).append(row)
        return found

    def _with_cell(self, place: int, cell: str) -> list[int]:
        if found := self._rows_by_cell(place, False).get(plain(cell)):
            return found
        loosely = self._rows_by_cell(place, True)
        return sorted({row for form in _forms(cell) for row in loosely.get(form, ())})

    def _agrees(self, row: int, place: int, cell: str) -> bool:
        own = self._table.rows[row][place]
        return own == cell or not _forms("" if own is None else str(own)).isdisjoint(_forms(cell))

    def with_cells(self, labelled: LabelledRow, by_key_alone: bool = False) -> list[int]:
        """The rows that have all its filled cells.

        With `by_key_alone`, a cell that only one row has is enough if no other such cell names
        another row. So a code still finds a product whose description was edited.
        """
        cells = {
            place: cell for place, cell in self._columns.cells(labelled).items() if cell.strip()
        }
        found = {place: self._with_cell(place, cell) for place, cell in cells.items()}
        rarest = min(found, key=lambda place: len(found[place]), default=-1)
        others = [(place, cell) for place, cell in cells.items() if place != rarest]
        rows = [
            row
            for row in found.get(rarest, ())
            if all(self._agrees(row, *other) for other in others)
        ]
        keys = (
            {some[0] for place, some in found.items() if len(some) == 1 and self.is_key(place)}
            if not rows
            else set()
        )
        return list(keys) if by_key_alone and len(keys) == 1 else rows

    def is_key(self, place: int) -> bool:
        """Whether no two rows have one value in this column."""
        filled = self._rows_by_cell(place, False)
        return len(filled) - ("" in filled) == len(self._table.rows) - len(filled.get("", ()))

    def is_code(self, place: int) -> bool:
        """A key of single words. It is no amount and no date."""
        return self.is_key(place) and all(map(_CODE.fullmatch, self._rows_by_cell(place, False)))

    def with_key(self, cell: str, place: int | None = None) -> set[int]:
        """The rows that have this value in a key: in any, unless `place` names one.

        A code comes first.
        """
        keys = [
            one
            for one in range(len(self._table.header))
            if place in (None, one) and self.is_key(one)
        ]
        found = {key: rows for key in keys if (rows := self._with_cell(key, cell))}
        return {row for key in list(filter(self.is_code, found)) or found for row in found[key]}

    def with_code(self, labelled: LabelledRow) -> list[int]:
        """The row that has its code and all its other cells but one.

        Serial numbers may be given anew.
        """
        for place, cell in self._columns.cells(labelled).items():
            if cell.strip() and self.is_code(place):
                rows = [
                    row
                    for row in self._with_cell(place, cell)
                    if len(self.differing(row, labelled)) < 2
                ]
                if rows and (
                    len(labelled.cells) > 2 or cell.strip() not in (str(rows[0]), str(rows[0] + 1))
                ):
                    return rows
        return []

    def differing(self, row: int, labelled: LabelledRow) -> dict[int, str]:
        cells = self._columns.cells(labelled)
        return {place: cell for place, cell in cells.items() if not self._agrees(row, place, cell)}

    def among(
        self, rows: Sequence[int], labelled: LabelledRow, decisive: Iterable[int]
    ) -> list[int]:
        """Those of `rows` that have its `decisive` cells.

        Of several, those that are most like it in the others.
        """
        cells = self._columns.cells(labelled)
        needed = [place for place in decisive if place in cells]
        rows = [
            row for row in rows if all(self._agrees(row, place, cells[place]) for place in needed)
        ]
        if len(rows) < 2:
            return rows
        likeness = [sum(self._agrees(row, *cell) for cell in cells.items()) for row in rows]
        most = max(likeness)
        best = [row for row, value in zip(rows, likeness, strict=True) if value == most]
        return [labelled.number] if labelled.number in best else best
