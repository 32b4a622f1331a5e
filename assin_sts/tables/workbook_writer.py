"""Write XLSX."""

import datetime
import errno
import math
import os
import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

from assin_sts.tables.table import Cell, Table, Typed

MAX_ROWS = 1_048_576
MAX_CELL = 32_767
# XML cannot hold these, so XLSX writes them as _x000B_. Text that already looks like that gets its
# underscore escaped.
_ESCAPED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_WIDTHS = 10, 45  # in characters


def fits(table: Table) -> bool:
    return not any(
        isinstance(cell, str) and len(cell) > MAX_CELL for row in table.rows for cell in row
    )


def _is_real_value(value: Any) -> bool:
    """Excel keeps 15 digits, and no time zone, and no date before 1900."""
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, int | Decimal):
        return abs(float(value)) < 1e15
    if isinstance(value, datetime.date) and value.year < 1900:
        return False
    return isinstance(value, datetime.date | datetime.time | datetime.timedelta) and not getattr(
        value, "tzinfo", None
    )


def write(chunks: Iterable[Table], path: Path) -> None:
    try:
        _write(chunks, path)
    except Exception as error:
        # openpyxl uses lxml if that is installed, which reports a full disk as `IO_ENOSPC`.
        if type(error).__name__ != "SerialisationError":
            raise
        number = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
        raise OSError(number, os.strerror(number)) from None


def _write(chunks: Iterable[Table], path: Path) -> None:
    import openpyxl

    chunks = iter(chunks)
    first, book = next(chunks), openpyxl.Workbook(write_only=True)
    _fill(
        book.create_sheet(),
        first.header,
        (row for table in chain([first], chunks) for row in table.rows),
    )
    for name, table in first.more_sheets.items():
        _lay_out(sheet := book.create_sheet(name), table)
        if table.form and table.rows:
            _make_form(sheet, table)
            book.active = sheet
        _fill(sheet, table.header, table.rows, table.form)
    book.save(path)


def _lay_out(sheet: Any, table: Table) -> None:
    from openpyxl.utils import get_column_letter

    for number, cells in enumerate(zip(table.header, *table.rows[:500], strict=True), start=1):
        longest = max(len(str(cell or "")) for cell in cells) + 4  # room for the filter's button
        sheet.column_dimensions[get_column_letter(number)].width = min(
            max(longest, _WIDTHS[0]), _WIDTHS[1]
        )
    if all(table.header):
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(table.header))}{len(table.rows) + 1}"


def _make_form(sheet: Any, table: Table) -> None:
    """A cell with a drop-down list still takes any other text."""
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    for name, choices in table.form.items():
        if choices:
            letter = get_column_letter(table.header.index(name) + 1)
            cells = f"{letter}2:{letter}{len(table.rows) + 1}"
            rule = DataValidation(
                "list", formula1=f'"{",".join(choices)}"', sqref=cells, allow_blank=True
            )
            sheet.data_validations.append(rule)


def _fill(
    sheet: Any, header: list[str], rows: Iterable[list[Cell]], form: Collection[str] = ()
) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, PatternFill

    wrapped, yellow = (
        Alignment(wrap_text=True, vertical="top"),
        PatternFill("solid", fgColor="FFF6D5"),
    )

    def in_form(name: str, value: Cell) -> Any:
        styled = cell(value)
        if not hasattr(styled, "alignment"):
            styled = WriteOnlyCell(sheet, styled)
        styled.alignment = wrapped
        if name in form:
            styled.fill, styled.number_format = yellow, "@"  # a code keeps its leading zeros
        return styled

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
        sheet.append(list(map(in_form, header, row) if form else map(cell, row)))
