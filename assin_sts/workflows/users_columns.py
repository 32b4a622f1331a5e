"""Carry the columns that a user added to an output, such as notes, over to the next output."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.matching.labels.finding import RowFinder
from assin_sts.matching.labels.labels import LabelledRow
from assin_sts.runtime.notices import held_back
from assin_sts.tables import Cell, ReadOptions, Table, read_table
from assin_sts.tables.replacing import last_written
from assin_sts.tables.reviewed import is_added_name
from assin_sts.tables.table import column_key

_ROW_NUMBERS = ("left_row", "right_row", "own_row")


@dataclass(frozen=True)
class Carried:
    table: Table
    columns: list[str]  # the user's
    is_whole: bool  # False if a cell of those columns has no row in the new table


def carry_over(earlier: Path, new: Table) -> Carried:
    """From each sheet of the earlier output to the new sheet of that name."""
    written = last_written(earlier)
    own = written.own_columns if written else []
    first = _carry_sheet(earlier, None, new, own)
    names = new.more_sheets if earlier.suffix.lower() == ".xlsx" else ()
    others = {name: _carry_sheet(earlier, name, new.more_sheets[name], own) for name in names}
    sheets = {**new.more_sheets, **{name: one.table for name, one in others.items()}}
    every = [first, *others.values()]
    return Carried(
        table=replace(first.table, more_sheets=sheets),
        columns=list(dict.fromkeys(name for one in every for name in one.columns)),
        is_whole=all(one.is_whole for one in every),
    )


def _carry_sheet(path: Path, sheet: str | None, new: Table, own: Collection[str]) -> Carried:
    numbers = [name for name in new.header if name in _ROW_NUMBERS] or ["cluster"]
    try:
        with held_back():
            old = read_table(path, ReadOptions(sheet=sheet, no_header=False), numbers)
    except AssinError:  # then it is no unchanged output, so it is copied before it is replaced
        return Carried(new, [], is_whole=True)
    header = old.distinct_header()
    known = set(map(column_key, [*new.distinct_header(), *own]))
    users = [
        place
        for place, name in enumerate(header)
        if column_key(name) not in known and not is_added_name(name)
    ]
    if not users or not set(numbers) <= {*header} & {*new.header}:
        return Carried(new, [], is_whole=True)
    columns: dict[str, list[Cell]] = {header[place]: [""] * len(new.rows) for place in users}
    filled = [row for row, cells in enumerate(old.rows) if any(cells[place] for place in users)]
    finder = RowFinder(new)
    places: dict[int, int] = {}
    for row in filled:
        cells = LabelledRow.of(old, row).cells
        inputs = {name: cell for name, cell in cells.items() if not is_added_name(name)}
        free = [place for place in finder.with_cells(LabelledRow(inputs)) if place not in places]
        position = LabelledRow({name: cells[name] for name in numbers})
        if found := finder.among(free, position, decisive=()):  # numbers choose among equal rows
            places[found[0]] = row
    for place, row in places.items():
        for column in users:
            columns[header[column]][place] = old.rows[row][column]
    carried = new.with_columns(columns, names=list(columns))
    return Carried(carried, list(columns), is_whole=len(places) == len(filled))
