"""One row for each cluster, and each cluster's standard spelling."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from assin_sts.matching.labels.labels import plain
from assin_sts.matching.schema.columns import Column, describe
from assin_sts.matching.schema.kinds import TEXT_KINDS
from assin_sts.tables import Cell, Table
from assin_sts.tables.reviewed import added_columns
from assin_sts.tables.values import date_order, is_filler, is_missing, read_column
from assin_sts.text.cells.dates import read_date

_PLACEHOLDER = 1  # the rank of a cell such as `#N/D` or `111.111.111-11`
_PART_OF_ADDRESS = re.compile(
    r"^(n|no|nr|nro|num|numero|number)$|\b(compl\w*|bairro|cidade|municipio|"
    r"localidade|freguesia|concelho|distrito"
    r"|uf|estado(?! civil)|pais|city|town|state|country)\b"
)


def _members(clusters: Sequence[int]) -> dict[int, list[int]]:
    members: dict[int, list[int]] = {}
    for row, cluster in enumerate(clusters):
        members.setdefault(cluster, []).append(row)
    return members


def _ranked_cells(table: Table, column: Column) -> list[tuple[int, Cell]]:
    """Each cell, after a number for how much it says.

    In a column of amounts, `12,50` says more than `a combinar`, which says more than `-`, which
    says more than an empty cell.
    """
    holds_values = column.kind and column.kind not in TEXT_KINDS

    def rank(cell: str) -> int:
        if not cell.strip():
            return 0
        if is_missing(cell) or (column.kind == "id" and is_filler(cell)):
            return _PLACEHOLDER
        return 2 if holds_values and not re.search(r"[\d@]", cell) else 3

    place = column.places[0]
    ranks = {cell: rank(cell) for cell in set(table.cells(place))}
    return [
        (ranks[text], row[place]) for text, row in zip(table.cells(place), table.rows, strict=True)
    ]


def _best_cell(ranked: Sequence[tuple[int, Cell]]) -> Cell:
    highest = max(rank for rank, _ in ranked)
    return _most_frequent([cell for rank, cell in ranked if rank == highest])


def _most_frequent(cells: Sequence[Cell]) -> Cell:
    """Capitals and accents aside at first. Of equally frequent values, the most complete one."""
    spellings = Counter[Cell](cell for cell in cells if cell not in (None, ""))
    if len(spellings) < 2:
        return next(iter(spellings), cells[0])
    values = Counter(plain(str(cell)) for cell in spellings.elements())

    def merit(cell: Cell) -> tuple[bool, int, int, int, bool, bool, str]:
        text = str(cell).strip()
        letters, has_accents = sum(map(str.isalpha, text)), not text.isascii()
        return (
            "**" not in text,
            values[plain(text)],
            spellings[cell],
            letters,
            has_accents,
            not text.isupper(),
            text,
        )

    return max(spellings, key=merit)


def _best_address(addresses: list[tuple[tuple[int, Cell], ...]]) -> tuple[tuple[int, Cell], ...]:
    """The one that most rows agree with, where an empty cell agrees with any.

    Then the one with most cells.
    """
    forms = {
        address: tuple(plain(str(cell)) if rank > _PLACEHOLDER else "" for rank, cell in address)
        for address in addresses
    }
    counts = Counter(map(forms.__getitem__, addresses))
    frequent = counts.most_common(50)

    def merit(address: tuple[tuple[int, Cell], ...]) -> tuple[int, int, int, str]:
        own = forms[address]
        support = sum(
            n for other, n in frequent if all(b in ("", a) for a, b in zip(own, other, strict=True))
        )
        return support, sum(map(bool, own)), len("".join(own)), str(address)

    return max(forms, key=merit)


def standard_spellings(table: Table, column: int, clusters: Sequence[int]) -> list[Cell]:
    cells = _ranked_cells(table, describe(table, column))
    members = _members(clusters)
    best = {cluster: _best_cell([cells[row] for row in members[cluster]]) for cluster in members}
    return [best[cluster] for cluster in clusters]


def merged_rows(
    table: Table, columns: Sequence[Column], clusters: Sequence[int], dates: Sequence[datetime] = ()
) -> list[list[Cell]]:
    """The clusters come in the order of their first rows.

    The parts of an address all come from one row.

    With a date for each row, a cell comes from the newest rows that have a real value in it.
    """

    def newest(group: list[int], places: list[int]) -> list[int]:
        filled = [
            row for row in group if dates and any(cells[n][row][0] > _PLACEHOLDER for n in places)
        ]
        latest = max((dates[row] for row in filled), default=None)
        return [row for row in filled if dates[row] == latest] or group

    cells = [_ranked_cells(table, column) for column in columns]
    parts = [
        n
        for n, c in enumerate(columns)
        if c.kind == "address" or c.family == "cep" or _PART_OF_ADDRESS.search(c.plain_name)
    ]
    rows = []
    for group in _members(clusters).values():
        merged = [
            _best_cell([own[row] for row in newest(group, [n])]) for n, own in enumerate(cells)
        ]
        if len(parts) > 1 and len(group) > 1:
            address = _best_address(
                [tuple(cells[n][row] for n in parts) for row in newest(group, parts)]
            )
            for part, (_, cell) in zip(parts, address, strict=True):
                merged[part] = cell
        rows.append(merged)
    return rows


def merged_table(table: Table, clusters: Sequence[int], dated_by: int | None = None) -> Table:
    """Without the columns that an earlier run added. A row with no date counts as the oldest."""
    dates: list[datetime] = []
    if dated_by is not None:
        read = partial(read_date, order=date_order(table, dated_by))
        dates = [date or datetime.min for date in read_column(table, dated_by, read)]
    added = added_columns(table)
    columns = [describe(table, place) for place in range(len(table.header)) if place not in added]
    header = [column.name for column in columns]
    merged = replace(
        table, header=header, rows=merged_rows(table, columns, clusters, dates), lines=[]
    )
    sizes = Counter(clusters)
    return merged.with_columns({"cluster": list(sizes), "rows": list(sizes.values())})
