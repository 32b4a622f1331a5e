"""CSV and TSV."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TextIO

from assin_sts.errors import AssinError
from assin_sts.runtime.notices import warn
from assin_sts.tables.encoding import find_encoding, lines_of
from assin_sts.tables.header import NumberedRow, assemble, filled, named_header
from assin_sts.tables.numbers import usual_decimal_mark
from assin_sts.tables.table import Cell, Dialect, ReadOptions, Table

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\0"  # a one-column file: `find_encoding` has refused any text that holds this character
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;]*(\r\n|\n|\r)', re.IGNORECASE)


def read(path: Path, options: ReadOptions, expected: Collection[str]) -> Iterator[Table]:
    encoding, plain = find_encoding(path, options.encoding)
    with path.open(encoding=encoding, newline="") as file:
        start = file.read(1 << 20).lstrip("\ufeff")
    if re.match(r"\s*<(!doctype|html|\?xml)", start, re.IGNORECASE):
        raise AssinError("web_page_table", path=path)
    csv.field_size_limit(max(csv.field_size_limit(), min(path.stat().st_size, 2**31 - 1)))
    hint = _EXCEL_HINT.match(start)
    separator = options.separator or (hint[1] if hint else _find_separator(start, expected))

    def records(**rules: Any) -> Iterator[NumberedRow]:
        return islice(_records(lines_of(path, encoding), start, separator, **rules), bool(hint), None)

    dialect = Dialect("," if separator == _NO_SEPARATOR else separator, bom=not plain or separator == ";")
    chunks = assemble(path, records(quoting=_quoting(path, records, separator)), expected, dialect)
    first = next(chunks)
    decimal = options.decimal or usual_decimal_mark(first) or ("," if separator == ";" else ".")
    return (replace(table, dialect=replace(dialect, decimal=decimal)) for table in chain([first], chunks))


def _records(lines: Iterable[str], start: str, separator: str, **rules: Any) -> Iterator[NumberedRow]:
    # `"a", "b"`, as typed by hand: the space before the quote is not part of the cell.
    spaced = f'{separator} "' in start[:10_000] and f'{separator}"' not in start[:10_000]
    return enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=spaced, **rules), start=1)


def _quoting(path: Path, records: Callable[..., Iterator[NumberedRow]], separator: str) -> int:
    last: deque[NumberedRow] = deque([(0, [])], maxlen=1)
    try:
        last.extend(records(strict=True))
    except csv.Error:
        # Tab-separated corpora and typed lists leave quotes bare. That reading is safe if every line fits.
        if separator != "," and len({len(cells) for _, cells in records(quoting=csv.QUOTE_NONE) if cells}) == 1:
            return csv.QUOTE_NONE
        raise AssinError("unclosed_quote", path=path, row=last[0][0] + 1) from None
    return csv.QUOTE_MINIMAL


def _find_separator(text: str, expected: Collection[str]) -> str:
    lines = list(io.StringIO(text, newline=""))
    samples = {
        separator: [record for record in islice(_records(lines, text, separator), 200) if filled(record[1])]
        for separator in _SEPARATORS + _NO_SEPARATOR
    }
    # A header with a known name settles it, whatever the rows hold.
    for separator, records in samples.items():
        row = named_header(records, expected)
        if row is not None and (len(records[row][1]) > 1 or (separator == _NO_SEPARATOR)):
            return separator
    best = max(_SEPARATORS, key=lambda separator: _regularity(samples[separator]))
    return best if _regularity(samples[best]) else _NO_SEPARATOR


def _regularity(records: list[NumberedRow]) -> float:
    """The share of rows that are as wide as the header; 0 if the rows do not look split."""
    widths = [len(cells) for _, cells in records]
    if not widths:
        return 0
    usual, rows = Counter(widths).most_common(1)[0]
    if usual == 1:
        return 0
    header = records[widths.index(usual)][1]
    # `produto` over `Arroz 1,5 kg` is one column, not a title over the header `Arroz 1`, `5 kg`.
    if widths[0] == 1 and any(re.match(r"\d| ", cell) for cell in header[1:]):
        return 0
    return rows / len(widths)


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


def write_stream(chunks: Iterable[Table], file: TextIO) -> None:
    chunks = iter(chunks)
    first, formulas = next(chunks), 0

    def show(cell: Cell) -> Cell:
        nonlocal formulas
        if isinstance(cell, float):
            return f"{cell:.8f}".rstrip("0").rstrip(".").replace(".", first.dialect.decimal)
        formulas += isinstance(cell, str) and cell[:1] == "="
        return cell

    # With "\r\n" as its line end, the writer quotes cells that hold either character.
    lines = SimpleNamespace(write=lambda line: file.write(line[:-2] + "\n"))
    writer = csv.writer(lines, delimiter=first.dialect.separator, lineterminator="\r\n")
    writer.writerow(map(show, first.header))
    for table in chain([first], chunks):
        writer.writerows(map(show, row) for row in table.rows)
    if formulas:
        warn("csv_formulas", cells=formulas)
