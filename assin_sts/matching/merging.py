"""One row for each cluster, with the most complete value of each column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from assin_sts.tables import Cell, Table
from assin_sts.tables.values import is_missing
from assin_sts.text.normalisation import fold


def _most_complete(cells: Sequence[Cell]) -> Cell:
    """For text, the most letters and digits, and then accents and mixed case. For a value, the most frequent one."""
    filled = Counter[Cell](cell for cell in cells if cell is not None and not is_missing(str(cell)))

    def completeness(cell: Cell) -> tuple[bool, int, bool, bool, int, int, str]:
        text = str(cell).strip()
        has_words = sum(map(str.isalpha, text)) > 2
        size = sum(map(str.isalnum, text)) if has_words else 0
        return "*" not in text, size, fold(text) != text.lower(), not text.isupper(), filled[cell], len(text), text

    return max(filled, key=completeness) if filled else cells[0]


def merged_table(table: Table, clusters: Sequence[int]) -> Table:
    """The clusters come in the order of their first rows."""
    members: dict[int, list[list[Cell]]] = {}
    for row, cluster in zip(table.rows, clusters, strict=True):
        members.setdefault(cluster, []).append(row)
    rows = [
        group[0] if len(group) == 1 else list(map(_most_complete, zip(*group, strict=True)))
        for group in members.values()
    ]
    return replace(table, rows=rows, lines=[]).with_columns(
        {"cluster": list(members), "rows": list(map(len, members.values()))}
    )
