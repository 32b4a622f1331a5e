"""Read the labels in an output of `match` or `dedupe`, of this release or an earlier one."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.matching.labels.finding import RowFinder
from assin_sts.matching.labels.labels import Label, LabelledRow
from assin_sts.runtime.notices import notice, warn
from assin_sts.tables import ReadOptions, Table, read_table
from assin_sts.tables.reviewed import (
    CODE_MARK,
    NO_PARTNER_WORDS,
    REVIEWED_HEADER,
    VERDICTS,
    is_dedupe_output,
    is_output,
    last_named,
    read_verdict,
    reviewed_column,
    with_review_sheet,
)
from assin_sts.tables.table import column_key, free_name
from assin_sts.text.normalisation import fold, split_words

_SAMPLED_LINES = 200
OURS = ["left_row", "right_row", "rank", "score", "decision", "reviewed", "text_a", "text_b"]


def input_names(left: Table, right: Table) -> list[str]:
    """The output's names for both tables' columns. A name that is taken gets its side in front."""
    header = list(OURS)
    for side, table, other in (("left", left, right), ("right", right, left)):
        taken = set(map(column_key, [*OURS, *other.header]))
        for name in table.header:
            clashes = column_key(name) in taken or name in header
            header.append(
                free_name(f"{side}_{name}", [*header, *left.header, *right.header])
                if clashes
                else name
            )
    return header[len(OURS) :]


def read_labels(source: Path | Table, left: Table, right: Table) -> list[Label]:
    """`left` and `right` are the tables at hand, which give the columns their names."""
    table = (
        source
        if isinstance(source, Table)
        else read_table(source, ReadOptions(no_header=False), REVIEWED_HEADER)
    )
    if not is_output(table):
        raise AssinError("not_a_reviewed_file", path=table.path)
    table = with_review_sheet(table)
    column = reviewed_column(table)
    answered = [row for row, cell in enumerate(table.cells(column)) if cell.strip()]
    if is_dedupe_output(table):
        sides = _dedupe_rows(table, left, answered)
        labels = [
            Label(a, b, read_verdict(table, row, column))
            for row, a, b in zip(answered, *sides, strict=True)
        ]
    else:
        lines, sides = _MatchLines(table, left, right), _match_rows(table, left, right, answered)
        labels = [
            label for line in zip(answered, *sides, strict=True) if (label := lines.label(*line))
        ]
    usable = [
        one for one in labels if one.right is None or one.right.number is not None or one.right.text
    ]
    notice("labels_read", path=table.path, labels=len(usable))
    if len(usable) < len(labels):
        notice("labels_without_pair", path=table.path, labels=len(labels) - len(usable))
    return usable


class _MatchLines:
    """A reviewer may name another partner: in `reviewed`, or over the candidate's own code."""

    def __init__(self, table: Table, left: Table, right: Table) -> None:
        self._table, self._left, self._right = table, left, right
        self._finder, self._column = RowFinder(right), reviewed_column(table)

    def label(self, row: int, own: LabelledRow, shown: LabelledRow) -> Label | None:
        answer = _cell(self._table, row, self._column).strip()
        if fold(answer) in NO_PARTNER_WORDS:
            return Label(own, None, same=False)
        if VERDICTS.get(fold(answer)) is False:
            return Label(own, shown, same=False)
        is_yes = fold(answer) in VERDICTS
        typed: dict[Any, str] = (
            self._typed_over(shown) if is_yes else {None: answer.removeprefix(CODE_MARK)}
        )
        if not typed:
            return Label(own, shown, same=True)
        named = {
            found for place, cell in typed.items() for found in self._finder.with_key(cell, place)
        }
        if len(named) == 1:
            return Label(own, LabelledRow.of(self._right, named.pop()), same=True)
        about = {"place": self._table.where(row, self._column), "cell": min(typed.values())[:40]}
        if not is_yes:
            raise AssinError("not_an_answer", **about)
        if named or all(map(self._finder.is_code, typed)):
            warn("typed_code_unknown", **about)
            return None
        return Label(own, shown, same=True)

    def _typed_over(self, shown: LabelledRow) -> dict[Any, str]:
        """The cells that name one row each, and are not those of the candidate that was shown."""
        changed = self._changed(shown)
        return (
            {place: cell for place, cell in changed.items() if place not in self._renumbered}
            if changed
            else {}
        )

    def _changed(self, shown: LabelledRow) -> dict[int, str]:
        """Empty if today's table has another row at that number."""
        if shown.number is None or not 0 <= shown.number < len(self._right.rows):
            return {}
        differing = self._finder.differing(shown.number, shown)
        own_text = fold(" ".join(str(cell or "") for cell in self._right.rows[shown.number]))
        if not differing or not all(word in own_text for word in split_words(fold(shown.text))):
            return {}
        return {
            place: cell
            for place, cell in differing.items()
            if cell.strip() and self._finder.is_key(place)
        }

    @cached_property
    def _renumbered(self) -> set[int]:
        """The columns that differ in most of the lines that nobody has answered."""
        rows = [row for row, cell in enumerate(self._table.cells(self._column)) if not cell.strip()]
        shown = _match_rows(self._table, self._left, self._right, rows[:_SAMPLED_LINES])[1]
        counts = Counter(place for one in shown for place in self._changed(one))
        return {place for place, count in counts.items() if count > max(len(shown) / 10, 1)}


def _number(cell: str) -> int | None:
    found = re.fullmatch(r"(\d{1,12})([.,]0*)?", cell.strip())
    return int(found[1]) - 1 if found else None


def _cell(table: Table, row: int, column: int | None) -> str:
    return "" if column is None or table.rows[row][column] is None else str(table.rows[row][column])


def _labelled_row(
    table: Table, row: int, places: dict[str, int], number: int | None, text: int | None
) -> LabelledRow:
    cells = {name: _cell(table, row, place) for name, place in places.items()}
    return LabelledRow(cells, _number(_cell(table, row, number)), _cell(table, row, text))


def _places(
    table: Table, names: Sequence[str], written_as: Sequence[Sequence[str]]
) -> dict[str, int]:
    """Each column's place in the file, under the first of its possible names that the file has."""
    keys = list(map(column_key, table.header))
    found = (
        [keys.index(key) for key in map(column_key, options) if key in keys]
        for options in written_as
    )
    return {name: places[0] for name, places in zip(names, found, strict=True) if places}


def _match_rows(
    table: Table, left: Table, right: Table, rows: list[int]
) -> list[list[LabelledRow]]:
    names, sides = input_names(left, right), []
    written = names[: len(left.header)], names[len(left.header) :]
    for side, source, usual, text in zip(
        ("left", "right"), (left, right), written, ("text_a", "text_b"), strict=True
    ):
        own = source.distinct_header()
        places = _places(
            table, own, [[name, f"{side}_{plain}"] for name, plain in zip(usual, own, strict=True)]
        )
        number, text_column = table.find([f"{side}_row"]), table.find([text])
        sides.append([_labelled_row(table, row, places, number, text_column) for row in rows])
    return sides


def _dedupe_rows(table: Table, source: Table, rows: list[int]) -> list[list[LabelledRow]]:
    """The rows may have been sorted or filtered since, so the other row is found by its number."""
    places = _places(table, source.distinct_header(), [[name] for name in source.header])
    own, nearest, text = (
        last_named(table, name) for name in ("own_row", "nearest_row", "nearest_text")
    )
    by_number = {_number(_cell(table, row, own)): row for row in range(len(table.rows))}

    def other(row: int) -> LabelledRow:
        number = _number(_cell(table, row, nearest))
        if number is not None and number in by_number:
            return _labelled_row(table, by_number[number], places, own, None)
        return _labelled_row(table, row, {}, nearest, text)

    return [[_labelled_row(table, row, places, own, None) for row in rows], list(map(other, rows))]
