"""Read and write tables as people save them. Every command goes through here."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.runtime.atomic import staged
from assin_sts.tables import delimited, json_lines, parquet, workbook
from assin_sts.tables.table import Cell, ReadOptions, Table, as_cells

__all__ = [
    "Cell",
    "ReadOptions",
    "Table",
    "as_cells",
    "check_output",
    "read_chunks",
    "read_table",
    "write_chunks",
    "write_table",
]

_WRITERS = {
    ".csv": delimited.write,
    ".tsv": delimited.write,
    ".txt": delimited.write,
    ".xlsx": workbook.write,
    ".parquet": parquet.write,
    ".jsonl": json_lines.write,
    ".ndjson": json_lines.write,
}


def read_table(path: Path, options: ReadOptions | None = None, expected: Collection[str] = ()) -> Table:
    """Read a table. `expected` holds column names that help to tell the header from a title."""
    return Table.joined(read_chunks(path, options, expected))


def read_chunks(path: Path, options: ReadOptions | None = None, expected: Collection[str] = ()) -> Iterator[Table]:
    """The table as one or more tables, each with the header and the next rows."""
    if not path.is_file():
        raise AssinError("table_is_folder" if path.is_dir() else "table_missing", path=path)
    with path.open("rb") as file:
        start = file.read(4)
    suffix = path.suffix.lower()
    if start == b"\xd0\xcf\x11\xe0" or suffix == ".ods":
        raise AssinError("unreadable_workbook", path=path)
    if start.startswith(b"\x1f\x8b") or suffix == ".zip":
        raise AssinError("compressed_table", path=path)
    if start == b"PK\x03\x04":
        reader = workbook.read
    elif start == b"PAR1":
        reader = parquet.read
    elif suffix in (".jsonl", ".ndjson", ".json"):
        reader = json_lines.read
    else:
        reader = delimited.read
    return reader(path, options or ReadOptions(), expected)


def check_output(path: Path, inputs: Iterable[Path | None] = (), also: Collection[str] = ()) -> None:
    """Refuse an output path before the work starts. `also` holds other extensions that are allowed."""
    formats = [*_WRITERS, *also]
    if path.is_dir() or path.suffix.lower() not in formats:
        raise AssinError("output_format", path=path, formats=formats)
    if path.exists() and any(other and other.exists() and path.samefile(other) for other in inputs):
        raise AssinError("output_is_input", path=path)


def write_table(table: Table, path: Path) -> None:
    write_chunks([table], path)


def write_chunks(chunks: Iterable[Table], path: Path) -> int:
    """Write the chunks as one table, and give its number of rows."""
    sizes = []

    def checked(table: Table) -> Table:
        check_output(path, [table.path])
        sizes.append(len(table.rows))
        return table

    check_output(path)
    with staged(path) as draft:
        _WRITERS[path.suffix.lower()](map(checked, chunks), draft)
    return sum(sizes)
