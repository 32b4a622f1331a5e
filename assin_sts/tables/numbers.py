"""Numbers in cells, with either decimal mark."""

import math
import re

from assin_sts.errors import AssinError
from assin_sts.tables.table import Table

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_DECIMAL = re.compile(r"[+-]?\d+([.,])\d+", re.ASCII)


def _sure_marks(cells: list[str]) -> list[str]:
    """The marks that can only be decimal: that of `4,5`, and not that of `1.234`."""
    return [
        found[1]
        for cell in cells
        if (found := _DECIMAL.fullmatch(cell)) and not _COULD_BE_THOUSANDS.fullmatch(cell)
    ]


def usual_decimal_mark(table: Table) -> str | None:
    marks = _sure_marks([str(cell).strip() for row in table.rows[:2000] for cell in row])
    return max(".,", key=marks.count) if marks else None


def parse_numbers(
    table: Table, column: int, rows: list[int], decimal: str | None = None
) -> list[float]:
    """The numbers in some rows of a column. A mark that may separate thousands is never guessed."""
    every = table.cells(column)
    cells = [every[row].strip().removeprefix("'").replace("−", "-") for row in rows]
    marks = {decimal} if decimal else set(_sure_marks(cells)) or {table.dialect.decimal}
    values = []
    for row, cell in zip(rows, cells, strict=True):
        place = table.where(row, column)
        if not cell:
            raise AssinError("empty_number", place=place)
        if _COULD_BE_THOUSANDS.fullmatch(cell) and cell[-4] not in marks:
            if not decimal:
                raise AssinError("ambiguous_mark", place=place, cell=cell)
            cell = cell[:-4] + cell[-3:]
        if not _NUMBER.fullmatch(cell) or not math.isfinite(value := float(cell.replace(",", "."))):
            raise AssinError("not_a_number", place=place, cell=cell[:40])
        values.append(value)
    return values
