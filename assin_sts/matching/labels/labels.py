"""A label is a person's answer about two rows.

It holds the rows' cells, so it finds them in any order or file.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from assin_sts.tables import Cell, Table
from assin_sts.tables.table import column_key
from assin_sts.text.normalisation import fold, normalise


def plain(cell: str) -> str:
    return fold(normalise(cell))


@dataclass(frozen=True)
class LabelledRow:
    cells: dict[str, str]  # by the column's name
    number: int | None = None  # from 0; it only chooses among rows that are equal
    # The compared text, for a file that has lost the cells.
    text: str = field(default="", compare=False)

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(map(plain, self.cells.values())) or (fold(self.text),)

    @classmethod
    def of(cls, table: Table, row: int) -> "LabelledRow":
        cells = ("" if cell is None else str(cell) for cell in table.rows[row])
        return cls(dict(zip(table.distinct_header(), cells, strict=True)), row)


@dataclass(frozen=True)
class Label:
    left: LabelledRow
    right: LabelledRow | None  # None if the left row has no partner, or if `entity` says what it is
    same: bool
    is_example: bool = False  # it comes from a file of answers, and not from a review
    entity: str = ""

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"left": vars(self.left), "right": self.right and vars(self.right)}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Label":
        right = values["right"] and LabelledRow(**values["right"])
        return cls(
            LabelledRow(**values["left"]),
            right,
            values["same"],
            values["is_example"],
            values["entity"],
        )


class Columns:
    """Finds a labelled row's cells under the names of a table's columns."""

    def __init__(self, header: Sequence[str]) -> None:
        self._header, self._known = list(header), dict[tuple[str, ...], dict[int, str]]()

    def cells(self, row: LabelledRow) -> dict[int, str]:
        if (names := tuple(row.cells)) not in self._known:
            by_key = {column_key(name): name for name in names}
            found = (
                title if title in names else by_key.get(column_key(title)) for title in self._header
            )
            self._known[names] = {
                place: name for place, name in enumerate(found) if name is not None
            }
        return {place: row.cells[name] for place, name in self._known[names].items()}

    def table(self, rows: Sequence[LabelledRow], text_columns: Sequence[int]) -> Table:
        """A missing cell is empty.

        A row that has only its text gets that in the first text column.
        """
        table: list[list[Cell]] = []
        for row in rows:
            cells = self.cells(row)
            if row.text and text_columns and not all(column in cells for column in text_columns):
                cells |= dict.fromkeys(text_columns, "") | {text_columns[0]: row.text}
            table.append([cells.get(place, "") for place in range(len(self._header))])
        return Table(self._header, table, Path("labels"), list(range(1, len(table) + 1)))
