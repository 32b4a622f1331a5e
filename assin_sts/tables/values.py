"""A column's amounts, dates and identifiers, with the table's own decimal mark and its places for messages."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import TypeVar

from stdnum.br import cpf

from assin_sts.errors import AssinError
from assin_sts.runtime.notices import warn
from assin_sts.tables.table import Cell, Table, Typed, has_lost_digits
from assin_sts.text.cells import UnsafeCell
from assin_sts.text.cells.amounts import column_decimal_mark, read_amount

Value = TypeVar("Value")
_NO_VALUE = re.compile(r"[\W_]*|n/[ad]|n[aã]o informad[oa]|nan|nat|null|none|#(n/[ad]|[a-z/0]+[!?])", re.IGNORECASE)


def is_missing(cell: str) -> bool:
    """An empty cell, or a sign for one, such as `-` or `#N/D`."""
    return _NO_VALUE.fullmatch(cell.strip()) is not None


def is_filler(code: str) -> bool:
    """Digits that people type because a form demands them, such as 111.111.111-11 or 123456789.

    A run of digits that is a valid CPF may be someone's, so the number of rows that share it decides its weight.
    """
    digits = re.sub(r"[\W_]", "", code)
    is_run = digits in "01234567890123456789" and not cpf.is_valid(digits.zfill(11))
    return digits.isdigit() and len(digits) >= 7 and (len(set(digits)) == 1 or is_run)


def _is_stored_number(cell: Cell) -> bool:
    return isinstance(cell, Typed) and cell.is_number


def decimal_mark(table: Table, cells: Iterable[Cell], usual: str = ",") -> str:
    typed = {cell for cell in cells if isinstance(cell, str) and not _is_stored_number(cell)}
    return column_decimal_mark(typed) or (table.dialect.decimal if table.dialect.decimal_is_known else usual)


def amount_reader(table: Table, cells: Iterable[Cell], usual: str = ",") -> Callable[[str], Decimal | None]:
    """The column's other cells decide what `1.500` is, then the file, and then Portuguese usage."""
    decimal = decimal_mark(table, cells, usual)
    return lambda cell: read_amount(cell, "." if _is_stored_number(cell) else decimal)


def read_column(table: Table, column: int, read: Callable[[str], Value | None]) -> list[Value | None]:
    """None for a cell that is missing or cannot be read. A warning counts the second kind."""
    values: list[Value | None] = []
    known: dict[tuple[type, str], Value | None] = {}
    unread = []
    for row, cells in enumerate(table.rows):
        cell = cells[column]
        cell = cell if isinstance(cell, str) else "" if cell is None else str(cell)
        if (key := (type(cell), cell)) not in known:
            try:
                known[key] = None if is_missing(cell) or has_lost_digits(cell) else read(cell)
            except UnsafeCell as error:
                raise AssinError(str(error), place=table.where(row, column), cell=cell) from None
        values.append(known[key])
        if values[-1] is None and not is_missing(cell):
            unread.append(row)
    if unread:
        cell = str(table.rows[unread[0]][column])[:40]
        warn("unreadable_cells", place=table.where(unread[0], column), cell=cell, cells=len(unread))
    return values
