"""Read workbooks: XLSX with openpyxl, which gives the cells' number formats, and other kinds with calamine."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.runtime.notices import notice
from assin_sts.tables.header import HEADER_SEARCH_ROWS, NumberedRow, assemble, filled, is_column_name, named_header
from assin_sts.tables.source import MAX_UNPACKED, Source
from assin_sts.tables.table import Dialect, ReadOptions, Table, as_cell, typed

Sheets = dict[str, list[NumberedRow]]
_MASK = re.compile(r'(?:[0#]|\\.|"[^"]*"|[-./() ])+')  # such as 000\.000\.000\-00


def is_workbook(source: Source) -> bool:
    return source.start().startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read(source: Source, options: ReadOptions, expected: Collection[str]) -> Iterator[Table]:
    sheets = read_sheets(source, options.sheet)
    used = [name for name, records in sheets.items() if any(filled(cells) for _, cells in records)]
    name = choose_sheet(sheets, expected)
    if len(used) > 1:
        notice("sheet_chosen", path=source.path, name=name, sheets=used)
    width = max((len(cells) for _, cells in sheets[name]), default=0)
    records = [(line, cells + [""] * (width - len(cells))) for line, cells in sheets[name]]
    return assemble(source.path, records, expected, Dialect(bom=True), options.no_header)


def choose_sheet(sheets: Sheets, expected: Collection[str]) -> str:
    """The first that has the wanted columns, or else the first that is no cover of a few lines of notes."""
    sizes = {name: sum(filled(cells) for _, cells in records) for name, records in sheets.items()}

    def is_cover(name: str) -> bool:
        rows = [cells for _, cells in sheets[name] if filled(cells)]
        has_header = len(rows) > 1 and any(all(map(is_column_name, filter(None, cells))) for cells in rows[:3])
        return len(rows) < HEADER_SEARCH_ROWS and not has_header and 2 * sizes[name] <= max(sizes.values())

    fitting = [name for name in sheets if named_header(sheets[name], expected) is not None]
    return (fitting or [name for name in sheets if not is_cover(name)] or list(sheets))[0]


def read_sheets(source: Source, wanted: str | None = None) -> Sheets:
    """The wanted sheet, or else all the visible ones."""
    from python_calamine import CalamineError

    damaged = (CalamineError, zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError, EOFError, zlib.error)
    try:
        visible, rows_of = (_open_xlsx if _is_usual_xlsx(source) else _open_other)(source)
        if wanted is not None and wanted not in visible:
            raise AssinError("no_sheet", path=source.path, wanted=wanted, sheets=list(visible))
        names = [name for name in visible if name == wanted or (wanted is None and visible[name])]
        sheets = {name: list(enumerate(map(_without_empty_end, rows_of(name)), start=1)) for name in names}
    except damaged as error:
        raise AssinError("damaged_workbook", path=source.path, error=error) from None
    if not sheets:
        raise AssinError("no_visible_sheet", path=source.path)
    return sheets


def _is_usual_xlsx(source: Source) -> bool:
    """Strict XLSX has other namespaces, which openpyxl does not know."""
    if not source.start().startswith(b"PK"):
        return False
    with zipfile.ZipFile(source.file) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
            raise AssinError("unpacks_too_large", path=source.path)
        return "xl/workbook.xml" in archive.namelist() and b"purl.oclc.org" not in archive.read("xl/workbook.xml")


def _open_xlsx(source: Source) -> tuple[dict[str, bool], Any]:
    from io import BytesIO

    import openpyxl
    from openpyxl.utils.escape import unescape

    def shown(cell: Any) -> str:
        return unescape(cell.value) if isinstance(cell.value, str) else _shown(cell.value, cell.number_format)

    def rows_of(name: str) -> list[list[str]]:
        book[name].reset_dimensions()  # some programs declare a wrong size
        with warnings.catch_warnings(action="ignore"):
            return [list(map(shown, row)) for row in book[name].iter_rows()]

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        book = openpyxl.load_workbook(BytesIO(source.file.read_bytes()), read_only=True, data_only=True)
    return {sheet.title: sheet.sheet_state == "visible" for sheet in book.worksheets}, rows_of


def _open_other(source: Source) -> tuple[dict[str, bool], Any]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    def rows_of(name: str) -> list[list[str]]:
        return [list(map(_shown, row)) for row in book.get_sheet_by_name(name).to_python(skip_empty_area=False)]

    with source.file.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    return {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in book.sheets_metadata}, rows_of


def _without_empty_end(row: list[str]) -> list[str]:
    while row and not row[-1]:
        row.pop()
    return row


def _shown(value: Any, number_format: str | None = None) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return typed(str(value).upper(), value)
    if not isinstance(value, int | float):
        return as_cell(value, number_format)
    if value % 1:
        return typed(f"{value:.15g}", value, number_format)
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
