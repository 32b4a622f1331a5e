"""Read the labels in an output of `match` or `dedupe`, of this release or an earlier one."""

import re
from collections.abc import Sequence
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.matching.labels.labels import Label, LabelledRow
from assin_sts.runtime.notices import notice
from assin_sts.tables import ReadOptions, Table, read_table
from assin_sts.tables.reviewed import REVIEWED_HEADER, last_named, read_verdict
from assin_sts.tables.table import column_key, free_name

OURS = ["left_row", "right_row", "rank", "score", "decision", "reviewed", "text_a", "text_b"]


def input_names(left: Table, right: Table) -> list[str]:
    """The output's names for both tables' columns. A name that is taken gets its side in front."""
    header = list(OURS)
    for side, table, other in (("left", left, right), ("right", right, left)):
        taken = set(map(column_key, [*OURS, *other.header]))
        for name in table.header:
            clashes = column_key(name) in taken or name in header
            header.append(free_name(f"{side}_{name}", [*header, *left.header, *right.header]) if clashes else name)
    return header[len(OURS) :]




def read_labels(source: Path | Table, left: Table, right: Table) -> list[Label]:
    """`left` and `right` are the tables at hand, which give the columns their names."""
    table = source if isinstance(source, Table) else read_table(source, ReadOptions(no_header=False), REVIEWED_HEADER)
    from_dedupe = last_named(table, "nearest_row") is not None and table.find(["left_row"]) is None
    column = last_named(table, "reviewed") if from_dedupe else table.find(["reviewed"])
    if column is None or not (from_dedupe or all(table.find([name]) is not None for name in ("text_a", "text_b"))):
        raise AssinError("not_a_reviewed_file", path=table.path)
    verdicts = {row: read_verdict(table, row, column) for row, cell in enumerate(table.cells(column)) if cell.strip()}
    sides = (
        _dedupe_rows(table, left, list(verdicts)) if from_dedupe else _match_rows(table, left, right, list(verdicts))
    )
    labels = [
        Label(a, b, same)
        for a, b, same in zip(*sides, verdicts.values(), strict=True)
        if b.number is not None or b.text
    ]
    notice("labels_read", path=table.path, labels=len(labels))
    if len(labels) < len(verdicts):
        notice("labels_without_pair", path=table.path, labels=len(verdicts) - len(labels))
    return labels


def _number(cell: str) -> int | None:
    found = re.fullmatch(r"(\d{1,12})([.,]0*)?", cell.strip())
    return int(found[1]) - 1 if found else None


def _cell(table: Table, row: int, column: int | None) -> str:
    return "" if column is None or table.rows[row][column] is None else str(table.rows[row][column])


def _labelled_row(table: Table, row: int, places: dict[str, int], number: int | None, text: int | None) -> LabelledRow:
    cells = {name: _cell(table, row, place) for name, place in places.items()}
    return LabelledRow(cells, _number(_cell(table, row, number)), _cell(table, row, text))


def _places(table: Table, names: Sequence[str], written_as: Sequence[Sequence[str]]) -> dict[str, int]:
    """Each column's place in the file, under the first of its possible names that the file has."""
    keys = list(map(column_key, table.header))
    found = ([keys.index(key) for key in map(column_key, options) if key in keys] for options in written_as)
    return {name: places[0] for name, places in zip(names, found, strict=True) if places}


def _match_rows(table: Table, left: Table, right: Table, rows: list[int]) -> list[list[LabelledRow]]:
    names, sides = input_names(left, right), []
    written = names[: len(left.header)], names[len(left.header) :]
    for side, source, usual, text in zip(("left", "right"), (left, right), written, ("text_a", "text_b"), strict=True):
        own = source.distinct_header()
        places = _places(table, own, [[name, f"{side}_{plain}"] for name, plain in zip(usual, own, strict=True)])
        number, text_column = table.find([f"{side}_row"]), table.find([text])
        sides.append([_labelled_row(table, row, places, number, text_column) for row in rows])
    return sides


def _dedupe_rows(table: Table, source: Table, rows: list[int]) -> list[list[LabelledRow]]:
    """The rows may have been sorted or filtered since, so the other row is found by its number."""
    places = _places(table, source.distinct_header(), [[name] for name in source.header])
    own, nearest, text = (last_named(table, name) for name in ("own_row", "nearest_row", "nearest_text"))
    by_number = {_number(_cell(table, row, own)): row for row in range(len(table.rows))}

    def other(row: int) -> LabelledRow:
        number = _number(_cell(table, row, nearest))
        if number is not None and number in by_number:
            return _labelled_row(table, by_number[number], places, own, None)
        return _labelled_row(table, row, {}, nearest, text)

    return [[_labelled_row(table, row, places, own, None) for row in rows], list(map(other, rows))]
