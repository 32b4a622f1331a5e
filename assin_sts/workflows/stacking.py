"""Several files as one table, to deduplicate."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.runtime.notices import notice
from assin_sts.tables import Table
from assin_sts.tables.table import LineOfFile, column_key, output_dialect


def stacked(tables: Sequence[Table]) -> Table:
    """Columns go together by their names. Files of one column go together whatever it is called."""
    if len(tables) == 1:
        return tables[0]
    is_list = all(len(table.header) == 1 for table in tables)
    keys = [[""] if is_list else list(map(column_key, table.distinct_header())) for table in tables]
    header: dict[str, str] = {}
    for table, own in zip(tables, keys, strict=True):
        if header and header.keys().isdisjoint(own):
            raise AssinError(
                "files_share_no_column", path=table.path, columns=list(header.values())
            )
        header |= {
            key: name for key, name in zip(own, table.header, strict=True) if key not in header
        }
    rows, lines = [], list[int]()
    for table, own in zip(tables, keys, strict=True):
        if missing := [name for key, name in header.items() if key not in own]:
            notice("file_lacks_columns", path=table.path, columns=missing)
        places = [own.index(key) if key in own else None for key in header]
        rows += [["" if place is None else row[place] for place in places] for row in table.rows]
        lines += [LineOfFile.of(table.path, line) for line in table.lines]
    name = Path(" + ".join(table.path.name for table in tables if table.path))
    return replace(
        tables[0],
        header=list(header.values()),
        rows=rows,
        lines=lines,
        path=name,
        dialect=output_dialect(tables),
    )


def source_files(tables: Sequence[Table]) -> list[str]:
    """For each stacked row. Files that have one name keep their folders."""
    names = [table.path.name if table.path else "" for table in tables]
    names = names if len(set(names)) == len(names) else [str(table.path) for table in tables]
    return [name for name, table in zip(names, tables, strict=True) for _ in table.rows]
