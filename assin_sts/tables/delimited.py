"""CSV and TSV."""

import csv
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TextIO

from assin_sts.errors import AssinError
from assin_sts.runtime.notices import warn
from assin_sts.tables import formulas
from assin_sts.tables.header import NumberedRow, assemble, filled, is_column_name, named_header
from assin_sts.tables.numbers import usual_decimal_mark
from assin_sts.tables.source import Source
from assin_sts.tables.table import Cell, Dialect, ReadOptions, Table, Typed
from assin_sts.tables.text_file import TextFile

_SEPARATORS = list("\t;,|")
_NO_SEPARATOR = "\0"  # a one-column file: `TextFile` refuses any text that holds this character
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;]*\s*', re.IGNORECASE)
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 100, 20_000


def read(source: Source, options: ReadOptions, expected: Collection[str]) -> Iterator[Table]:
    text, path = TextFile(source, options.encoding), source.path
    early = list(islice(text.lines(), _SAMPLE_LINES))
    if re.match(r"\s*<(!doctype|!--|\?xml|(html|table|head|body|meta|style|div)\b)", "".join(early), re.IGNORECASE):
        raise AssinError("web_page_table", path=path)
    csv.field_size_limit(max(csv.field_size_limit(), min(source.file.stat().st_size, 2**31 - 1)))
    hint = _EXCEL_HINT.fullmatch(early[0]) if early else None
    separator = options.separator or (hint[1] if hint else _separator(early, expected, bool(options.no_header)))
    # `"a", "b"`, as typed by hand: the space before the quote is not part of the cell.
    spaced = f'{separator} "' in "".join(early) and f'{separator}"' not in "".join(early)
    rules: dict[str, Any] = {"delimiter": separator, "skipinitialspace": spaced}
    records: Iterable[NumberedRow] = islice(
        _records(text.lines(), quoting=_quoting(text, rules), **rules), bool(hint), None
    )
    if not text.is_plain:
        records = ((number, list(map(formulas.unguarded, cells))) for number, cells in records)

    dialect = Dialect("," if separator == _NO_SEPARATOR else separator, bom=not text.is_plain or separator == ";")
    chunks = assemble(path, records, expected, dialect, options.no_header)
    first = next(chunks)
    known = options.decimal or usual_decimal_mark(first)
    dialect = replace(dialect, decimal=known or ("," if separator == ";" else "."), decimal_is_known=bool(known))
    return (replace(table, dialect=dialect) for table in chain([first], chunks))


def _records(lines: Iterable[str], **rules: Any) -> Iterator[NumberedRow]:
    return enumerate(csv.reader(lines, **rules), start=1)


def _separator(lines: list[str], expected: Collection[str], no_header: bool) -> str:
    import clevercsv

    # The sniffer does not look at the quotes and escapes of a sample this plain, which makes it quick.
    sample = re.sub(r'"[^"]*"|[^\w\t;,|\r\n ]', "x", "".join(lines))
    sample = re.sub(r"([\w ]{24})[\w ]+", r"\1", sample)[:_SAMPLE_CHARACTERS]  # its patterns are slow on long cells
    sniffed = clevercsv.Sniffer().sniff(sample, delimiters=_SEPARATORS) if sample.strip() else None
    separator = sniffed.delimiter if sniffed and sniffed.delimiter else _NO_SEPARATOR
    records = [record for record in _records(lines, delimiter=separator) if filled(record[1])]
    if separator != "," or not records:
        return separator
    return _NO_SEPARATOR if _is_list_with_commas(records, expected, no_header) else separator


def _is_list_with_commas(records: list[NumberedRow], expected: Collection[str], no_header: bool) -> bool:
    """`nome` over `Silva, Ana` and `Arroz 1,5 kg` is one column, and not a title over a table."""
    widths = [len(cells) for _, cells in records]
    usual = Counter(widths).most_common(1)[0][0]
    named = named_header(records, expected)
    if named is not None:
        return widths[named] == 1
    if usual == 1 or widths[0] > 1:
        return usual == 1 and widths[0] == 1
    below = records[widths.index(usual)][1]
    is_prose = any(re.match(r"\d| ", cell) for cell in below[1:])
    return not any(map(is_column_name, below)) and (no_header or is_prose or is_column_name(records[0][1][0]))


def _quoting(text: TextFile, rules: dict[str, Any]) -> int:
    last: deque[NumberedRow] = deque([(0, [])], maxlen=1)
    try:
        last.extend(_warn_of_stray_quotes(text.path, _records(text.lines(), strict=True, **rules), rules["delimiter"]))
    except csv.Error:
        # Tab-separated corpora and typed lists leave quotes bare. That reading is safe if every line fits.
        widths = {len(cells) for _, cells in _records(text.lines(), quoting=csv.QUOTE_NONE, **rules) if cells}
        if rules["delimiter"] != "," and len(widths) == 1:
            return csv.QUOTE_NONE
        raise AssinError("unclosed_quote", path=text.path, row=last[0][0] + 1) from None
    return csv.QUOTE_MINIMAL


def _warn_of_stray_quotes(path: Path, records: Iterable[NumberedRow], separator: str) -> Iterator[NumberedRow]:
    """Two stray quotes make one cell of all the rows between them. Its later lines then look like whole rows."""
    warned = False
    for number, cells in records:
        if not warned and len(cells) > 1 and "\n" in (joined := separator.join(cells)):
            lines = joined.splitlines()
            if warned := len(lines) > 1 and all(line.count(separator) == len(cells) - 1 for line in lines):
                warn("stray_quotes", path=path, first=number, last=number + len(lines) - 1)
        yield number, cells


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
        write_stream(chain([replace(first, dialect=dialect)], chunks), file, for_spreadsheet=dialect.bom)


@lru_cache(maxsize=1 << 16)
def _written(number: float, decimal: str) -> str:
    return f"{number + 0:.8f}".rstrip("0").rstrip(".").replace(".", decimal)


def write_stream(chunks: Iterable[Table], file: TextIO, for_spreadsheet: bool = False) -> None:
    chunks = iter(chunks)
    first, unguarded = next(chunks), 0
    decimal, risky = first.dialect.decimal, formulas.FIRST_CHARACTERS

    def show(cell: Cell) -> Cell:
        nonlocal unguarded
        if isinstance(cell, float):
            return _written(cell, decimal)
        if isinstance(cell, Typed) and cell.is_number:
            return cell.replace(".", decimal)
        if not isinstance(cell, str):
            return cell
        unguarded += not for_spreadsheet and formulas.would_run(cell)
        return formulas.guarded(cell) if for_spreadsheet else cell

    # With "\r\n" as its line end, the writer quotes cells that hold either character.
    lines = SimpleNamespace(write=lambda line: file.write(line[:-2] + "\n"))
    writer = csv.writer(lines, delimiter=first.dialect.separator, lineterminator="\r\n")
    writer.writerow(map(show, first.header))
    for table in chain([first], chunks):
        # Most cells are plain text or whole numbers, and the test for that is far quicker than a call.
        writer.writerows(
            [c if type(c) is int or (type(c) is str and c[:1] not in risky) else show(c) for c in row]
            for row in table.rows
        )
    if unguarded:
        warn("csv_formulas", cells=unguarded)
