"""Parquet."""

import datetime
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.tables.source import Source
from assin_sts.tables.spool import spooled
from assin_sts.tables.table import (
    CHUNK,
    FOR_EXCEL,
    Cell,
    ReadOptions,
    Table,
    Typed,
    as_cell,
    value_of,
)


def read(source: Source, options: ReadOptions, expected: Collection[str]) -> Iterator[Table]:
    import pyarrow
    import pyarrow.parquet

    path = source.path
    try:
        file, first = pyarrow.parquet.ParquetFile(source.file), 1
        for batch in file.iter_batches(CHUNK):
            columns = [
                [as_cell(value, column.type) for value in column.to_pylist()]
                for column in batch.columns
            ]
            rows: list[list[Cell]] = [list(row) for row in zip(*columns, strict=True)]
            yield Table(
                batch.schema.names, rows, path, list(range(first, first + len(rows))), FOR_EXCEL
            )
            first += len(rows)
        if first == 1:
            yield Table(file.schema_arrow.names, [], path, dialect=FOR_EXCEL)
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise AssinError("damaged_parquet", path=path, error=error) from None


def _kind(cell: Cell) -> Any:
    """The type that a Parquet file gave the cell, or else that of its value."""
    if isinstance(cell, Typed) and not isinstance(cell.style, str | None):
        return cell.style
    value = value_of(cell)
    if cell in (None, "") or (isinstance(value, int) and value.bit_length() > 63):
        return str if cell else None
    return type(value)


def _column_type(kinds: list[Any]) -> Any:
    """The Parquet type for these kinds of cell.

    None means text, which is also used for mixed kinds.
    """
    import pyarrow

    if len(kinds) == 1 and isinstance(kinds[0], pyarrow.DataType):
        return kinds[0]
    types = {
        bool: pyarrow.bool_(),
        int: pyarrow.int64(),
        datetime.datetime: pyarrow.timestamp("us"),
    }
    if set(kinds) in ({float}, {int, float}):
        return pyarrow.float64()
    return types.get(kinds[0]) if len(kinds) == 1 else None


def write(chunks: Iterable[Table], path: Path) -> None:
    import pyarrow
    import pyarrow.parquet

    kinds: dict[int, set[Any]] = defaultdict(set)

    def noted(table: Table) -> Table:
        for column, cells in enumerate(zip(*table.rows, strict=True)):
            kinds[column].update(map(_kind, cells))
        return table

    def array(table: Table, column: int) -> Any:
        kind, cells = (
            _column_type(list(kinds[column] - {None})),
            [row[column] for row in table.rows],
        )
        if kind is None:
            return pyarrow.array(
                [None if value_of(cell) is None else str(cell) for cell in cells], pyarrow.string()
            )
        is_text = kind in (pyarrow.string(), pyarrow.large_string())
        return pyarrow.array(
            [value_of(c) if is_text or isinstance(c, Typed) or c != "" else None for c in cells],
            kind,
        )

    # A column's type is known only once all its cells are.
    with spooled(map(noted, chunks)) as (tables, _):
        parts = (
            pyarrow.table([array(t, i) for i in range(len(t.header))], names=t.distinct_header())
            for t in tables
        )
        first = next(parts)
        with pyarrow.parquet.ParquetWriter(path, first.schema) as writer:
            writer.write_table(first)
            for part in parts:
                writer.write_table(part)
