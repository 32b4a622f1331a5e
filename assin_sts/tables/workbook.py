"""Excel workbooks."""

import datetime
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.runtime.notices import notice
from assin_sts.tables.header import NumberedRow, assemble, filled, named_header
from assin_sts.tables.spool import spooled
from assin_sts.tables.table import Cell, Dialect, ReadOptions, Table, Typed, as_cell, typed

_MAX_ROWS = 1_048_576
_MAX_CELL = 32_767
_MAX_UNPACKED = 1 << 30


def read(path: Path, options: ReadOptions, expected: Collection[str]) -> Iterator[Table]:
    sheets = _sheets(path, options.sheet)
    used = [name for name, records in sheets.items() if any(filled(cells) for _, cells in records)]
    fitting = [name for name in used if named_header(sheets[name], expected) is not None]
    name = (fitting or used or list(sheets))[0]
    if len(used) > 1:
        notice("sheet_chosen", path=path, name=name, sheets=used)
    width = max((len(cells) for _, cells in sheets[name]), default=0)
    records = [(line, cells + [""] * (width - len(cells))) for line, cells in sheets[name]]
    return assemble(path, records, expected, Dialect(bom=True))


def _sheets(path: Path, wanted: str | None) -> dict[str, list[NumberedRow]]:
    import openpyxl

    sheets = {}
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > _MAX_UNPACKED:
                raise AssinError("workbook_too_large", path=path)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            if wanted is not None and wanted not in book.sheetnames:
                raise AssinError("no_sheet", path=path, wanted=wanted, sheets=book.sheetnames)
            for sheet in book.worksheets:
                if sheet.title == wanted or (wanted is None and sheet.sheet_state == "visible"):
                    sheet.reset_dimensions()  # some programs declare a wrong size
                    sheets[sheet.title] = list(enumerate(map(_row, sheet.iter_rows()), start=1))
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError, EOFError, zlib.error) as error:
        raise AssinError("damaged_workbook", path=path, error=error) from None
    if not sheets:
        raise AssinError("no_visible_sheet", path=path)
    return sheets


def _row(cells: tuple[Any, ...]) -> list[str]:
    row = [_text(cell) for cell in cells]
    while row and not row[-1]:
        row.pop()
    return row


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return typed(str(value).upper(), value)
    if isinstance(value, int | float):
        # A format such as 00000000000 is how Excel keeps the zeros of a CPF or a code.
        digits = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
        text = str(int(value)).zfill(digits) if value % 1 == 0 else f"{value:.15g}"
        return text if digits > 1 and value % 1 == 0 else typed(text, value, cell.number_format)
    return as_cell(value, cell.number_format)


def _fits(value: Any) -> bool:
    """Excel keeps 15 digits, and no time zone."""
    if isinstance(value, int | float | Decimal):
        return abs(float(value)) < 1e15
    return isinstance(value, datetime.date | datetime.time | datetime.timedelta) and not getattr(value, "tzinfo", None)


def write(chunks: Iterable[Table], path: Path) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    def checked() -> Iterator[Table]:
        number = 0
        for table in chunks:
            table = table if number else replace(table, rows=[[*table.header], *table.rows])
            for row in table.rows:
                number += 1
                if number > _MAX_ROWS:
                    raise AssinError("too_many_sheet_rows", limit=_MAX_ROWS)
                if any(isinstance(c, str) and (len(c) > _MAX_CELL or ILLEGAL_CHARACTERS_RE.search(c)) for c in row):
                    raise AssinError("cell_unfit_for_workbook", number=number, limit=_MAX_CELL)
            yield table

    def cell(value: Cell) -> Any:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        if isinstance(value, Typed) and _fits(value.value):
            kept = WriteOnlyCell(sheet, value.value)
            if isinstance(value.style, str):
                kept.number_format = value.style
            return kept
        text = WriteOnlyCell(sheet, value.encode("utf-8", "backslashreplace").decode())
        text.data_type = "s"  # or a text that starts with "=" would become a formula
        return text

    with spooled(checked()) as (tables, _):  # the library cannot be stopped cleanly halfway
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        sheet.freeze_panes = "A2"
        for row in (row for table in tables for row in table.rows):
            sheet.append([cell(value) for value in row])
        book.save(path)
