"""Read workbooks. calamine gives the values, and openpyxl adds the number formats of XLSX."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from io import BytesIO
from itertools import chain
from typing import Any, NamedTuple

from assin_sts.errors import AssinError
from assin_sts.messages import LANGUAGES, Message, sentences
from assin_sts.runtime.notices import held_back, notice, warn
from assin_sts.tables.header import (
    HEADER_SEARCH_ROWS,
    NumberedRow,
    assemble,
    is_column_name,
    named_header,
)
from assin_sts.tables.source import MAX_UNPACKED, Source
from assin_sts.tables.table import (
    FOR_EXCEL,
    ReadOptions,
    Table,
    as_cell,
    column_key,
    has_lost_digits,
    typed,
)

Sheets = dict[str, list[list[Any]]]  # each sheet's rows of values, all of one width
_MASK = re.compile(r'(?:[0#]|\\.|"[^"]*"|[-./() ])+')  # such as 000\.000\.000\-00
_EXACT_BELOW = 1e15  # a spreadsheet keeps 15 digits
Place = tuple[int, int]  # a row and a column, from 0


class _CellDetails(NamedTuple):
    """What calamine does not give."""

    formats: dict[Place, str]  # of numbers and dates
    errors: dict[Place, str]  # such as `#N/A`
    unsaved: list[Place]  # formulas that have no saved value


def is_workbook(source: Source) -> bool:
    return source.start().startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read(source: Source, options: ReadOptions, expected: Collection[str]) -> Iterator[Table]:
    path = source.path
    sheets = read_sheets(source, options.sheet)
    name = choose_sheet(sheets, expected)
    used = [name for name, rows in sheets.items() if _size(rows)]
    if len(used) > 1:
        _refuse_other_parts(source, sheets, name, options, expected)
        notice("sheet_chosen", path=path, name=name, sheets=used)
    cells = _cell_details(source, name)
    _refuse_unsaved_formulas(source, sheets[name], cells.unsaved)
    records = _records(sheets[name], cells)
    if cut := [(line, cell) for line, row in records for cell in row if has_lost_digits(cell)]:
        place = Message("place", path=path, row=cut[0][0])
        warn("long_numbers", place=place, cell=cut[0][1], cells=len(cut))
    width = len(records[0][1]) if records else 0
    return assemble(path, records, width, expected, FOR_EXCEL, options.no_header)


def _records(rows: list[list[Any]], details: _CellDetails) -> list[NumberedRow]:
    width = max((j + 1 for row in rows for j, value in enumerate(row) if value != ""), default=0)

    def shown(i: int, j: int) -> str:
        return details.errors.get((i, j)) or _shown(rows[i][j], details.formats.get((i, j)))

    return [(i + 1, [shown(i, j) for j in range(width)]) for i in range(len(rows))]


def _refuse_other_parts(
    source: Source, sheets: Sheets, chosen: str, options: ReadOptions, expected: Collection[str]
) -> None:
    """Sheets with one header, give or take a column, are parts of one table, such as its months."""

    def columns_of(rows: list[list[Any]]) -> set[str]:
        records = _records(rows[:HEADER_SEARCH_ROWS], _CellDetails({}, {}, []))
        with held_back(), suppress(AssinError):
            width = len(records[0][1]) if records else 0
            table = next(
                assemble(source.path, records, width, expected, FOR_EXCEL, bool(options.no_header))
            )
            return set(map(column_key, table.header)) - {""} if table.rows else set()
        return set()

    columns = {name: columns_of(rows) for name, rows in sheets.items()}
    own = columns[chosen]
    parts = [name for name, other in columns.items() if len(own ^ other) < min(len(own & other), 2)]
    if len(parts) > 1:
        raise AssinError("several_sheets", path=source.path, sheets=parts)


def _refuse_unsaved_formulas(source: Source, rows: list[list[Any]], unsaved: list[Place]) -> None:
    from openpyxl.utils import get_column_letter

    if unsaved:
        row, column = unsaved[0]
        above = [cells[column] for cells in rows[:row] if column < len(cells) and cells[column]]
        name = next((cell for cell in reversed(above) if isinstance(cell, str)), None)
        place = Message(
            "place_in_column",
            path=source.path,
            row=row + 1,
            column=name or get_column_letter(column + 1),
        )
        raise AssinError("unsaved_formulas", place=place, cells=len(unsaved))


def _size(rows: list[list[Any]]) -> int:
    return sum(len(row) - row.count("") for row in rows)


def choose_sheet(sheets: Sheets, expected: Collection[str]) -> str:
    """The first sheet that has the wanted columns.

    If no columns were named, cover sheets are skipped.
    """
    largest = max(map(_size, sheets.values()))
    early = {
        name: [list(map(str, row)) for row in rows[:HEADER_SEARCH_ROWS]]
        for name, rows in sheets.items()
    }

    def is_cover(name: str) -> bool:
        rows = [cells for cells in early[name] if any(cells)]
        has_header = any(
            all(is_column_name(cell, exactly=True) for cell in cells if cell)
            for cells in rows[:-1][:3]
        )
        return _size(sheets[name]) == _size(rows) and not has_header and 2 * _size(rows) <= largest

    fitting = [
        name for name in sheets if named_header(list(enumerate(early[name])), expected) is not None
    ]
    return (fitting or [name for name in sheets if not is_cover(name)] or list(sheets))[0]


def read_sheets(source: Source, wanted: str | None = None) -> Sheets:
    """The wanted sheet, or else all the visible ones."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_archive(source)
        with source.file.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        tables = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        present = [sheet.name for sheet in tables]
        if wanted is not None and wanted not in present:
            wanted = next((name for name in _in_each_language(wanted) if name in present), wanted)
        if wanted is not None and wanted not in present:
            raise AssinError("no_sheet", path=source.path, wanted=wanted, sheets=present)
        names = (
            [wanted]
            if wanted
            else [sheet.name for sheet in tables if sheet.visible == SheetVisibleEnum.Visible]
        )
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in names
        }
    except (CalamineError, zipfile.BadZipFile, ValueError, OSError, EOFError, zlib.error) as error:
        raise AssinError("damaged_workbook", path=source.path, error=error) from None
    if not sheets:
        raise AssinError("no_visible_sheet", path=source.path)
    return sheets


def _in_each_language(sheet: str) -> list[str]:
    """The names of a sheet that this program writes."""
    every = [sentences(language) for language in LANGUAGES]
    codes = [
        code
        for words in every
        for code, name in words.items()
        if name == sheet and code.startswith("sheet_")
    ]
    return [words[code] for code in codes for words in every]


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


def _cell_details(source: Source, sheet: str) -> _CellDetails:
    details = _CellDetails({}, {}, [])
    if not zipfile.is_zipfile(source.file):
        return details
    about = zipfile.Path(source.file, "xl/workbook.xml")
    if not about.exists():
        return details
    # A program that does not calculate saves no value for a formula, or 0 with this flag.
    is_uncalculated = re.search(rb'fullCalcOnLoad="(1|true)"', about.read_bytes())
    blank = set()
    try:
        for place, cell in _xlsx_cells(source, sheet, saved_values=True):
            if cell.data_type == "e":
                details.errors[place] = cell.value
            elif cell.data_type in "nd" and cell.value is not None:
                details.formats[place] = cell.number_format
            if (cell.value is None and cell.data_type == "n") or (
                is_uncalculated and not cell.value
            ):
                blank.add(place)
        if blank:
            written = _xlsx_cells(source, sheet, saved_values=False)
            formulas = [place for place, cell in written if cell.data_type == "f"]
            unsaved = [place for place in formulas if place in blank]
            has_results = len(unsaved) < len(formulas)  # then a saved 0 is a result too
            details.unsaved.extend(
                place for place in unsaved if not (has_results and place in details.formats)
            )
    except Exception:  # openpyxl raises many types for a style that Excel accepts
        notice("styles_unread", path=source.path)
    return details


def _xlsx_cells(source: Source, sheet: str, saved_values: bool) -> Iterator[tuple[Place, Any]]:
    import openpyxl
    from openpyxl.cell.read_only import EMPTY_CELL

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that are not read
        content = BytesIO(source.file.read_bytes())
        cells = openpyxl.load_workbook(content, read_only=True, data_only=saved_values)[sheet]
        cells.reset_dimensions()  # some programs declare a wrong size
        for cell in chain.from_iterable(cells.iter_rows()):
            if cell is not EMPTY_CELL:
                yield (cell.row - 1, cell.column - 1), cell


def _shown(value: Any, number_format: str | None) -> str:
    # A column can mix days and times, and is written back with one type.
    if type(value) is datetime.date:
        value = datetime.datetime.combine(value, datetime.time())
    if isinstance(value, bool):
        return typed(str(value).upper(), value)
    if not isinstance(value, int | float):
        return as_cell(value, number_format)
    if value % 1 or abs(value) >= _EXACT_BELOW:
        return typed(f"{value:.15g}", float(value), number_format)
    return _masked(int(value), number_format or "") or typed(
        str(int(value)), int(value), number_format
    )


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
