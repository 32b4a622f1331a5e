"""Turn the rows of a sheet or text file into a table: find the header under any title."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.runtime.notices import notice
from assin_sts.tables.table import CHUNK, Dialect, Table, column_key

NumberedRow = tuple[int, list[str]]  # the row's number in the file, and its cells
HEADER_SEARCH_ROWS = 30


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def named_header(records: list[NumberedRow], expected: Collection[str]) -> int | None:
    """The first of the early rows that has the most of the `expected` column names, if any has one."""
    keys = {column_key(name) for name in expected}
    hits = [len(keys & {column_key(cell) for cell in cells}) for _, cells in records[:HEADER_SEARCH_ROWS]]
    return hits.index(max(hits)) if any(hits) else None


def _first_full_row(records: list[NumberedRow]) -> int:
    """A title fills one cell, or few; the header fills about as many as the rows under it."""
    counts = [filled(cells) for _, cells in records[:HEADER_SEARCH_ROWS]]
    usual = Counter(number for number in counts if number).most_common(1)
    needed = max(min(usual[0][0], 2), (usual[0][0] + 1) // 2) if usual else 0
    return next(row for row, number in enumerate(counts) if number >= needed)


def _trimmed(records: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    """Without the empty rows before the first filled one and after the last."""
    waiting: list[NumberedRow] = []
    for record in dropwhile(lambda record: not filled(record[1]), records):
        waiting.append(record)
        if any(map(str.strip, record[1])):
            yield from waiting
            waiting.clear()


def assemble(
    path: Path, records: Iterable[NumberedRow], expected: Collection[str], dialect: Dialect
) -> Iterator[Table]:
    records = _trimmed(records)
    early = list(islice(records, HEADER_SEARCH_ROWS))
    if not early:
        raise AssinError("empty_table", path=path)
    start = named_header(early, expected)
    if start is None:
        start = _first_full_row(early)
    header_line, header = early[start][0], list(map(str, early[start][1]))
    if start:
        notice("title_skipped", path=path, header_line=header_line)

    width, table, blank = len(header), Table(header, [], path, [], dialect), 0
    for line, cells in chain(early[start + 1 :], records):
        if len(cells) != width:
            if width > 1 and len(cells) <= 1 and not filled(cells):
                blank += 1
                continue
            if filled(cells[width:]):
                raise AssinError(
                    "too_many_cells",
                    path=path,
                    line=line,
                    cells=len(cells),
                    width=width,
                    separator=repr(dialect.separator),
                )
            cells = [*cells[:width], *[""] * (width - len(cells))]
        if len(table.rows) == CHUNK:
            yield table
            table = Table(header, [], path, [], dialect)
        table.rows.append([*cells])
        table.lines.append(line)
    if blank:
        notice("blank_lines_skipped", path=path, lines=blank)
    yield table
