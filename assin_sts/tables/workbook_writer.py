"""Write XLSX."""

import datetime
import math
import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

from assin_sts.tables.table import Cell, Table, Typed

MAX_ROWS = 1_048_576
MAX_CELL = 32_767
# XML cannot hold these, so XLSX writes them as _x000B_. Text that already looks like that gets its underscore escaped.
_ESCAPED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_WIDTHS = 10, 60  # in characters


def fits(table: Table) -> bool:
    return not any(isinstance(cell, str) and len(cell) > MAX_CELL for row in table.rows for cell in row)


def _is_real_value(value: Any) -> bool:
    """Excel keeps 15 digits, and no time zone, and no date before 1900."""
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, int | Decimal):
        return abs(float(value)) < 1e15
    if isinstance(value, datetime.date) and value.year < 1900:
        return False
    return isinstance(value, datetime.date | datetime.time | datetime.timedelta) and not getattr(value, "tzinfo", None)


def write(chunks: Iterable[Table], path: Path) -> None:
    import openpyxl

    chunks = iter(chunks)
    first, book = next(chunks), openpyxl.Workbook(write_only=True)
    _fill(book.create_sheet(), first.header, (row for table in chain([first], chunks) for row in table.rows))
    for name, table in first.more_sheets.items():
        _lay_out(sheet := book.create_sheet(name), table)
        _fill(sheet, table.header, table.rows)
    book.save(path)


def _lay_out(sheet: Any, table: Table) -> None:
    from openpyxl.utils import get_column_letter

    for number, cells in enumerate(zip(table.header, *table.rows[:500], strict=True), start=1):
        longest = max(len(str(cell or "")) for cell in cells) + 4  # room for the filter's button
        sheet.column_dimensions[get_column_letter(number)].width = min(max(longest, _WIDTHS[0]), _WIDTHS[1])
    if all(table.header):
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(table.header))}{len(table.rows) + 1}"


def _fill(sheet: Any, header: list[str], rows: Iterable[list[Cell]]) -> None:
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Cell) -> Any:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        if isinstance(value, Typed) and _is_real_value(value.value):
            kept = WriteOnlyCell(sheet, value.value)
            if isinstance(value.style, str):
                kept.number_format = value.style
            return kept
        escaped = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        text = WriteOnlyCell(sheet, escaped.encode("utf-8", "backslashreplace").decode())
        text.data_type = "s"  # or a text that starts with "=" would become a formula
        return text

    sheet.freeze_panes = "A2"
    sheet.append(list(map(cell, header)))
    for row in rows:
        sheet.append([cell(value) for value in row])
