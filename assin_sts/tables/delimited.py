"""CSV and TSV."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, TextIO

from assin_sts.errors import AssinError
from assin_sts.runtime.cores import in_processes
from assin_sts.tables import formulas
from assin_sts.tables.header import NumberedRow, assemble, without_empty_end
from assin_sts.tables.numbers import usual_decimal_mark
from assin_sts.tables.separator import NO_SEPARATOR, choose_separator
from assin_sts.tables.source import Source
from assin_sts.tables.table import CHUNK, Cell, Dialect, ReadOptions, Table, Typed
from assin_sts.tables.text_file import TextFile

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;]*\s*', re.IGNORECASE)
_SAMPLE_LINES = 100


def read(source: Source, options: ReadOptions, expected: Collection[str]) -> Iterator[Table]:
    text, path = TextFile(source, options.encoding), source.path
    early = list(islice(text.lines(), _SAMPLE_LINES))
    if re.match(
        r"\s*<(!doctype|!--|\?xml|(html|table|head|body|meta|style|div)\b)",
        "".join(early),
        re.IGNORECASE,
    ):
        raise AssinError("web_page_table", path=path)
    csv.field_size_limit(max(csv.field_size_limit(), min(source.file.stat().st_size, 2**31 - 1)))
    hint = _EXCEL_HINT.fullmatch(early[0]) if early else None
    separator = options.separator or (hint[1] if hint else choose_separator(path, early, expected))
    # `"a", "b"`, as typed by hand: the space before the quote is not part of the cell.
    spaced = f'{separator} "' in "".join(early) and f'{separator}"' not in "".join(early)
    rules: dict[str, Any] = {"delimiter": separator, "skipinitialspace": spaced}
    quoting, width = _quoting_and_width(text, rules)
    records: Iterable[NumberedRow] = islice(
        _records(text.lines(), quoting=quoting, **rules), bool(hint), None
    )
    records = ((number, list(map(formulas.unguarded, cells))) for number, cells in records)

    dialect = Dialect(
        "," if separator == NO_SEPARATOR else separator, bom=not text.is_plain or separator == ";"
    )
    chunks = assemble(path, records, width, expected, dialect, options.no_header)
    first = next(chunks)
    known = options.decimal or usual_decimal_mark(first)
    dialect = replace(
        dialect, decimal=known or ("," if separator == ";" else "."), decimal_is_known=bool(known)
    )
    return (replace(table, dialect=dialect) for table in chain([first], chunks))


def _records(lines: Iterable[str], **rules: Any) -> Iterator[NumberedRow]:
    return enumerate(csv.reader(lines, **rules), start=1)


def _quoting_and_width(text: TextFile, rules: dict[str, Any]) -> tuple[int, int]:
    """Check the whole file before any row is used.

    The width reaches to the last filled cell of any row.
    """
    separator = rules["delimiter"]
    line_end = next(text.lines(), "")[-2:]
    width = 0
    broken: dict[int, int] = {}  # the rows that have a line break
    try:
        for rows, cells in _records(text.lines(), strict=True, **rules):
            width = max(width, len(without_empty_end(cells))) if len(cells) > width else width
            joined = separator.join(cells)
            if "\n" in joined or "\r" in joined:
                broken[rows] = _swallowed_rows(cells, separator, line_end)
        strays = [row for row, swallowed in broken.items() if swallowed]
        is_usual = 2 * len(strays) < len(broken)  # this table's cells do have lines
        if strays and not is_usual and not any(f'"{separator}"' in line for line in text.lines()):
            last = strays[0] + broken[strays[0]]
            raise AssinError("stray_quotes", path=text.path, first=strays[0], last=last)
        return csv.QUOTE_MINIMAL, width
    except csv.Error:
        # Tab-separated corpora and typed lists leave quotes bare. That reading is safe if every
        # line fits.
        widths = {
            len(cells)
            for _, cells in _records(text.lines(), quoting=csv.QUOTE_NONE, **rules)
            if cells
        }
        if separator != "," and len(widths) == 1:
            return csv.QUOTE_NONE, widths.pop()
    # Excel reads `"Bar do Zé" Ltda` as one cell. That reading is safe if no cell then runs past its
    # line.
    for rows, cells in _records((line.rstrip("\r\n") + "\n" for line in text.lines()), **rules):
        if any("\n" in cell for cell in cells):
            raise AssinError("unclosed_quote", path=text.path, row=rows)
        width = max(width, len(without_empty_end(cells)))
    return csv.QUOTE_MINIMAL, width


def _swallowed_rows(cells: Sequence[str], separator: str, line_end: str) -> int:
    """Two stray quotes make one cell of all the rows between them.

    Its lines look like whole rows.
    """
    joined = separator.join(cells)
    if line_end == "\r\n" and line_end not in joined:  # a spreadsheet breaks a cell with LF alone
        return 0
    cell = next(cell for cell in cells if "\n" in cell or "\r" in cell)
    lines = re.split(r"\r\n?|\n", joined)
    # Any line is a whole row, so the last quote must stand as an inch mark does.
    if len(cells) == 1:
        return len(lines) - 1 if re.search(r"(?<![\d-])\d\d?$", cell) else 0
    whole = sum(line.count(separator) == len(cells) - 1 and line[0] != separator for line in lines)
    is_prose = cell.count(f"{separator} ") == cell.count(separator)
    fits = whole > 1 and 2 * whole > sum(map(bool, lines))
    return len(lines) - 1 if fits and not is_prose and '"' not in cell else 0


def write(chunks: Iterable[Table], path: Path) -> None:
    chunks = iter(chunks)
    first = next(chunks)
    dialect = first.dialect
    if path.suffix.lower() == ".tsv":
        dialect = replace(dialect, separator="\t")
    elif path.suffix.lower() == ".csv" and first.path and first.path.suffix.lower() == ".tsv":
        dialect = replace(dialect, separator=";" if dialect.decimal == "," else ",")
    with path.open(
        "w", encoding="utf-8-sig" if dialect.bom else "utf-8", errors="backslashreplace", newline=""
    ) as file:
        write_stream(chain([replace(first, dialect=dialect)], chunks), file)


@lru_cache(maxsize=1 << 16)
def _written(number: float, decimal: str) -> str:
    return f"{number + 0:.8f}".rstrip("0").rstrip(".").replace(".", decimal)


def write_stream(chunks: Iterable[Table], file: TextIO) -> None:
    chunks = iter(chunks)
    first = next(chunks)
    file.write(_lines([first.header], first.dialect))
    for table in chain([first], chunks):
        starts = range(0, len(table.rows), CHUNK)
        file.writelines(in_processes(partial(_part, table.rows, first.dialect), starts))


def _part(rows: Sequence[Sequence[Cell]], dialect: Dialect, start: int) -> str:
    return _lines(rows[start : start + CHUNK], dialect)


def _shown(cell: Cell, decimal: str) -> str:
    if isinstance(cell, float):
        return _written(cell, decimal)
    if not isinstance(cell, str):
        return "" if cell is None else str(cell)
    if isinstance(cell, Typed) and cell.is_number:
        return cell.replace(".", decimal)
    return formulas.guarded(cell)


def _shown_column(cells: Sequence[Any], decimal: str) -> Sequence[str]:
    kinds = set(map(type, cells))
    if kinds == {int}:
        return list(map(str, cells))
    if kinds == {float}:
        return list(map(_written, cells, repeat(decimal)))
    if kinds == {str} and not formulas.may_have_any(cells):
        return cells
    return [_shown(cell, decimal) for cell in cells]


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _lines(rows: Sequence[Sequence[Cell]], dialect: Dialect) -> str:
    """Quoted as RFC 4180 says. By columns, that is several times faster than `csv.writer`."""
    separator = dialect.separator
    columns = [_shown_column(cells, dialect.decimal) for cells in zip(*rows, strict=True)]
    quoted, has_breaks = list(columns), False
    for place, cells in enumerate(columns):
        whole = "".join(cells)
        has_breaks |= "\n" in whole or "\r" in whole
        if has_breaks or '"' in whole or separator in whole:
            quoted[place] = [
                _quoted(c) if separator in c or '"' in c or "\n" in c or "\r" in c else c
                for c in cells
            ]
    lines = [line or '""' for line in map(separator.join, zip(*quoted, strict=True))]
    for row, cells in enumerate(zip(*columns, strict=True)) if has_breaks else ():
        if re.search("[\r\n]", lines[row]) and _swallowed_rows(cells, separator, "\n"):
            # Two quoted cells side by side show a reader that these quotes are no stray ones.
            lines[row] = separator.join(map(_quoted, cells))
    return "\n".join([*lines, ""])
