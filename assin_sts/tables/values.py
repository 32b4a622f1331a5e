"""A column's amounts, dates and identifiers, with the table's own decimal mark and its places for
messages.
"""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import TypeVar

from stdnum.br import cpf

from assin_sts.errors import AssinError
from assin_sts.runtime.notices import warn
from assin_sts.tables.table import Cell, Table, Typed, has_lost_digits
from assin_sts.text.cells import UnsafeCell
from assin_sts.text.cells.amounts import column_decimal_mark, read_amount
from assin_sts.text.cells.dates import day_and_month

Value = TypeVar("Value")
_NO_VALUE = re.compile(
    r"[\W_]*|n/[ad]|n[aã]o informad[oa]|nan|nat|null|none|#(n/[ad]|[a-z/0]+[!?])", re.IGNORECASE
)
_ENGLISH_NAME = re.compile(r"date|\bdue|\bday\b|birth|\bdob\b|posted|created|paid", re.IGNORECASE)


def is_missing(cell: str) -> bool:
    """An empty cell, or a sign for one, such as `-` or `#N/D`."""
    return _NO_VALUE.fullmatch(cell.strip()) is not None


def is_filler(code: str) -> bool:
    """Digits that people type because a form demands them, such as 111.111.111-11 or 123456789.

    A run of digits that is a valid CPF may be someone's, so the number of rows that share it
    decides its weight.
    """
    digits = re.sub(r"[\W_]", "", code)
    is_run = digits in "01234567890123456789" and not cpf.is_valid(digits.zfill(11))
    return digits.isdigit() and len(digits) >= 7 and (len(set(digits)) == 1 or is_run)


def _is_stored_number(cell: Cell) -> bool:
    return isinstance(cell, Typed) and cell.is_number


def decimal_mark(table: Table, column: int) -> str | None:
    """The column's cells decide what `1.500` is, and then the file. None if neither does."""
    cells = (row[column] for row in table.rows)
    typed = {cell for cell in cells if isinstance(cell, str) and not _is_stored_number(cell)}
    of_file = table.dialect.decimal if table.dialect.decimal_is_known else None
    return column_decimal_mark(typed) or of_file


def amount_reader(
    table: Table, column: int, usual: str | None = None
) -> Callable[[str], Decimal | None]:
    """`usual` is the decimal mark of earlier tables like this one."""
    decimal = decimal_mark(table, column) or usual
    return lambda cell: read_amount(cell, "." if _is_stored_number(cell) else decimal)


def date_order(table: Table, column: int, usual: str | None = None) -> str:
    """dmy or mdy. `usual` is the order of earlier tables like this one.

    The day comes first unless the user says otherwise. A file that points the other way is refused.
    """
    dates = _unordered_dates(table, column)
    if any(first > 12 for first, _ in dates.values()):
        return "dmy"
    if given := table.dialect.date_order or usual:
        return given
    doubtful = [cell for cell, (first, second) in dates.items() if first != second]
    if not doubtful or any(second > 12 for _, second in dates.values()):
        return "dmy"  # reading refuses a month that is over 12
    every = [
        date
        for place in range(len(table.header))
        for date in _unordered_dates(table, place).values()
    ]
    signs = [
        bool(_ENGLISH_NAME.search(table.header[column])),
        table.dialect.decimal_is_known and table.dialect.decimal == ".",
        len(doubtful) > 1 and len({first for first, _ in dates.values()}) == 1,  # one month's days
    ]
    if any(second > 12 for _, second in every) or (sum(signs) > 1 and max(every)[0] <= 12):
        place = table.where(table.cells(column).index(doubtful[0]), column)
        raise AssinError("ambiguous_date", place=place, cell=doubtful[0])
    return "dmy"


def _unordered_dates(table: Table, column: int) -> dict[str, tuple[int, int]]:
    cells = dict.fromkeys(table.cells(column))
    return {cell: numbers for cell in cells if (numbers := day_and_month(cell))}


def read_column(
    table: Table, column: int, read: Callable[[str], Value | None]
) -> list[Value | None]:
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
