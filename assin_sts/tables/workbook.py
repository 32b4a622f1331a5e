"""Read workbooks. calamine gives the values, and openpyxl adds the number formats of XLSX."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from io import BytesIO
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.messages import Message
from assin_sts.runtime.notices import notice, warn
from assin_sts.tables.header import HEADER_SEARCH_ROWS, assemble, is_column_name, named_header
from assin_sts.tables.source import MAX_UNPACKED, Source
from assin_sts.tables.table import Dialect, ReadOptions, Table, as_cell, has_lost_digits, typed

Sheets = dict[str, list[list[Any]]]  # each sheet's rows of values, all of one width
_MASK = re.compile(r'(?:[0#]|\\.|"[^"]*"|[-./() ])+')  # such as 000\.000\.000\-00
_EXACT_BELOW = 1e15  # a spreadsheet keeps 15 digits


def is_workbook(source: Source) -> bool:
    return source.start().startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read(source: Source, options: ReadOptions, expected: Collection[str]) -> Iterator[Table]:
    sheets = read_sheets(source, options.sheet)
    used, name = [name for name, rows in sheets.items() if _size(rows)], choose_sheet(sheets, expected)
    if len(used) > 1:
        notice("sheet_chosen", path=source.path, name=name, sheets=used)
    rows, (formats, errors) = sheets[name], _formats_and_errors(source, name)
    width = max((column + 1 for row in rows for column, value in enumerate(row) if value != ""), default=0)
    records = [
        (i + 1, [errors.get((i, j)) or _shown(value, formats.get((i, j))) for j, value in enumerate(row[:width])])
        for i, row in enumerate(rows)
    ]
    if cut := [(line, cell) for line, cells in records for cell in cells if has_lost_digits(cell)]:
        warn("long_numbers", place=Message("place", path=source.path, row=cut[0][0]), cell=cut[0][1], cells=len(cut))
    return assemble(source.path, records, width, expected, Dialect(bom=True), options.no_header)


def _size(rows: list[list[Any]]) -> int:
    return sum(len(row) - row.count("") for row in rows)


def choose_sheet(sheets: Sheets, expected: Collection[str]) -> str:
    """The first sheet that has the wanted columns. If no columns were named, cover sheets are skipped."""
    largest = max(map(_size, sheets.values()))
    early = {name: [list(map(str, row)) for row in rows[:HEADER_SEARCH_ROWS]] for name, rows in sheets.items()}

    def is_cover(name: str) -> bool:
        rows = [cells for cells in early[name] if any(cells)]
        has_header = any(all(is_column_name(cell, exactly=True) for cell in cells if cell) for cells in rows[:-1][:3])
        return _size(sheets[name]) == _size(rows) and not has_header and 2 * _size(rows) <= largest

    fitting = [name for name in sheets if named_header(list(enumerate(early[name])), expected) is not None]
    return (fitting or [name for name in sheets if not is_cover(name)] or list(sheets))[0]


def read_sheets(source: Source, wanted: str | None = None) -> Sheets:
    """The wanted sheet, or else all the visible ones."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_archive(source)
        with source.file.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        tables = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if wanted is not None and wanted not in [sheet.name for sheet in tables]:
            raise AssinError("no_sheet", path=source.path, wanted=wanted, sheets=[sheet.name for sheet in tables])
        names = [wanted] if wanted else [sheet.name for sheet in tables if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names}
    except (CalamineError, zipfile.BadZipFile, ValueError, OSError, EOFError, zlib.error) as error:
        raise AssinError("damaged_workbook", path=source.path, error=error) from None
    if not sheets:
        raise AssinError("no_visible_sheet", path=source.path)
    return sheets


def _check_archive(source: Source) -> None:
    if not source.start().startswith(b"PK"):
        return
    with zipfile.ZipFile(source.file) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
            raise AssinError("unpacks_too_large", path=source.path)
        for name in archive.namelist():
            with archive.open(name) as part:
                if name.endswith(".xml") and b"<!ENTITY" in part.read(1 << 16):
                    raise ValueError(f"{name} declares an XML entity")


def _formats_and_errors(source: Source, sheet: str) -> tuple[dict[tuple[int, int], str], dict[tuple[int, int], str]]:
    """By row and column: the number formats, and the error values, such as `#N/A`, which calamine gives as empty."""
    import openpyxl

    formats, errors = {}, {}
    if not zipfile.is_zipfile(source.file) or not zipfile.Path(source.file, "xl/workbook.xml").exists():
        return {}, {}
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that are not read
            cells = openpyxl.load_workbook(BytesIO(source.file.read_bytes()), read_only=True, data_only=True)[sheet]
            cells.reset_dimensions()  # some programs declare a wrong size
            for cell in (cell for row in cells.iter_rows() for cell in row if cell.value is not None):
                if cell.data_type == "e":
                    errors[cell.row - 1, cell.column - 1] = cell.value
                elif cell.data_type in "nd":
                    formats[cell.row - 1, cell.column - 1] = cell.number_format
    except Exception:  # openpyxl raises many types for a style that Excel accepts
        notice("styles_unread", path=source.path)
    return formats, errors


def _shown(value: Any, number_format: str | None) -> str:
    if type(value) is datetime.date:  # a column can mix days and times, and is written back with one type
        value = datetime.datetime.combine(value, datetime.time())
    if isinstance(value, bool):
        return typed(str(value).upper(), value)
    if not isinstance(value, int | float):
        return as_cell(value, number_format)
    if value % 1 or abs(value) >= _EXACT_BELOW:
        return typed(f"{value:.15g}", float(value), number_format)
    return _masked(int(value), number_format or "") or typed(str(int(value)), int(value), number_format)


def _masked(number: int, mask: str) -> str | None:
    """A mask is how a sheet shows a CPF or a CEP, with its marks and its leading zeros."""
    parts = re.findall(r'[0#]|\\.|"[^"]*"|.', mask)
    places = [place for place, part in enumerate(parts) if part in "0#"]
    is_decimal = parts.count(".") == 1 and not {"-", "\\-"} & set(parts)
    if number < 0 or not _MASK.fullmatch(mask) or is_decimal or parts.count("0") < 2:
        return None
    digits = list(str(number).zfill(parts.count("0")))
    for place in reversed(places):
        parts[place] = digits.pop() if digits else ""
    parts[places[0]] = "".join(digits) + parts[places[0]]
    return "".join(part.removeprefix("\\").strip('"') for part in parts)
