"""Read and write tables as people save them. Every command goes through here."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.runtime.atomic import check_writable, free_path, is_same_file, staged
from assin_sts.tables import delimited, json_lines, ofx, parquet, workbook, workbook_writer
from assin_sts.tables.replacing import replacing
from assin_sts.tables.reviewed import labels_in
from assin_sts.tables.source import opened
from assin_sts.tables.spool import spooled
from assin_sts.tables.table import Cell, ReadOptions, Table, as_cells, for_spreadsheet

__all__ = [
    "Cell",
    "ReadOptions",
    "Table",
    "as_cells",
    "check_output",
    "read_chunks",
    "read_table",
    "write_chunks",
    "write_output",
    "write_table",
]

Staging = Callable[[Path], AbstractContextManager[Path]]
_WRITERS = {
    ".csv": delimited.write,
    ".tsv": delimited.write,
    ".txt": delimited.write,
    ".xlsx": workbook_writer.write,
    ".parquet": parquet.write,
    ".jsonl": json_lines.write,
    ".ndjson": json_lines.write,
}


def read_table(
    path: Path, options: ReadOptions | None = None, expected: Collection[str] = ()
) -> Table:
    """Read a table. `expected` holds column names that help to tell the header from a title."""
    return Table.joined(read_chunks(path, options, expected))


def read_chunks(
    path: Path, options: ReadOptions | None = None, expected: Collection[str] = ()
) -> Iterator[Table]:
    """The table as one or more tables, each with the header and the next rows."""
    with opened(path) as source:
        start = source.start()
        if workbook.is_workbook(source):
            reader = workbook.read
        elif start.startswith(b"PAR1"):
            reader = parquet.read
        elif ofx.is_ofx(source):
            reader = ofx.read
        elif source.file.suffix.lower() in (".jsonl", ".ndjson", ".json") or (
            not source.file.suffix and start[:2] == b'{"'
        ):
            reader = json_lines.read
        else:
            reader = delimited.read
        options = options or ReadOptions()
        for chunk in reader(source, options, expected):
            yield chunk.read_with(options)


def check_output(
    path: Path,
    inputs: Iterable[Path | None] = (),
    also: Collection[str] = (),
    over_labels: bool = False,
) -> None:
    """Refuse an output path before the work starts.

    `also` holds other extensions that are allowed.
    """
    _check_name(path, inputs, also)
    check_writable(path)
    if not over_labels and (labels := labels_in(path)):
        raise AssinError("output_has_labels", path=path, labels=labels)


def _check_name(path: Path, inputs: Iterable[Path | None] = (), also: Collection[str] = ()) -> None:
    formats = [*_WRITERS, *also]
    if path.is_dir() or path.suffix.lower() not in formats:
        raise AssinError("output_format", path=path, formats=formats)
    if path.exists() and any(other and is_same_file(path, other) for other in inputs):
        raise AssinError("output_is_input", path=path)


def write_table(table: Table, path: Path) -> None:
    write_chunks([table], path)


def write_output(chunks: Iterable[Table], path: Path, users_columns: Sequence[str] = ()) -> int:
    """As `write_chunks`, for a file that the user named.

    An earlier file that was edited is kept.
    """
    chunks = iter(chunks)
    first = next(chunks)
    own_columns = [
        name
        for sheet in (first, *first.more_sheets.values())
        for name in sheet.header
        if name not in users_columns
    ]
    staging = partial(replacing, own_columns=own_columns, users_columns=users_columns)
    return write_chunks(chain([first], chunks), path, staging)


def write_chunks(chunks: Iterable[Table], path: Path, staging: Staging = staged) -> int:
    """Write the chunks as one table, and give its number of rows."""
    sizes, fitting = [], []

    def checked(table: Table) -> Table:
        _check_name(path, [table.path])
        sizes.append(len(table.rows))
        fitting.append(path.suffix.lower() != ".xlsx" or workbook_writer.fits(table))
        return table

    _check_name(path)
    if path.suffix.lower() != ".xlsx":
        _write(map(checked, chunks), path, staging)
        return sum(sizes)
    # The library cannot be stopped cleanly halfway, so all the rows are checked first.
    with spooled(map(checked, chunks)) as (tables, rows):
        if all(fitting) and rows < workbook_writer.MAX_ROWS:
            _write(tables, path, staging)
            return rows
        kept = free_path(path.with_suffix(".csv"), "new")
        _write(map(for_spreadsheet, tables), kept, staging)
    raise AssinError(
        "unfit_for_workbook",
        path=path,
        rows=workbook_writer.MAX_ROWS,
        characters=workbook_writer.MAX_CELL,
        kept=kept,
    )


def _write(chunks: Iterable[Table], path: Path, staging: Staging) -> None:
    with staging(path) as draft:
        _WRITERS[path.suffix.lower()](chunks, draft)
