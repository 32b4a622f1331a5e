"""One row for each cluster, and each cluster's standard spelling."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from assin_sts.matching.columns import Column, describe
from assin_sts.matching.comparisons import TEXT_KINDS
from assin_sts.matching.review.labels import plain
from assin_sts.runtime.notices import notice
from assin_sts.tables import Cell, Table
from assin_sts.tables.reviewed import added_columns
from assin_sts.tables.values import is_filler, is_missing

_PART_OF_ADDRESS = re.compile(
    r"^(n|no|nr|nro|num|numero|number)$|\b(compl\w*|bairro|cidade|municipio|localidade|freguesia|concelho|distrito"
    r"|uf|estado(?! civil)|pais|city|town|state|country)\b"
)


def _members(clusters: Sequence[int]) -> dict[int, list[int]]:
    members: dict[int, list[int]] = {}
    for row, cluster in enumerate(clusters):
        members.setdefault(cluster, []).append(row)
    return members


def _real_cells(table: Table, column: Column) -> list[Cell]:
    """Placeholders become empty: `#N/D`, `111.111.111-11`, and words such as `SEM GTIN` among codes."""
    holds_values = column.kind and column.kind not in TEXT_KINDS
    placeholders = {
        cell
        for cell in set(table.cells(column.places[0])) - {""}
        if is_missing(cell)
        or (column.kind == "id" and is_filler(cell))
        or (holds_values and not re.search(r"[\d@]", cell))
    }
    return ["" if cell in placeholders else cell for cell in (row[column.places[0]] for row in table.rows)]


def _most_frequent(cells: Sequence[Cell]) -> Cell:
    """Capitals and accents aside at first. Of equally frequent values, the most complete one."""
    spellings = Counter[Cell](cell for cell in cells if cell not in (None, ""))
    if len(spellings) < 2:
        return next(iter(spellings), cells[0])
    values = Counter(plain(str(cell)) for cell in spellings.elements())

    def merit(cell: Cell) -> tuple[bool, int, int, int, bool, bool, str]:
        text = str(cell).strip()
        letters, has_accents = sum(map(str.isalpha, text)), not text.isascii()
        return "**" not in text, values[plain(text)], spellings[cell], letters, has_accents, not text.isupper(), text

    return max(spellings, key=merit)


def _best_address(addresses: list[tuple[Cell, ...]]) -> tuple[Cell, ...]:
    """The one that most rows agree with, where an empty cell agrees with any. Then the one with most cells."""
    forms = {one: tuple(plain(str(cell or "")) for cell in one) for one in addresses}
    counts = Counter(map(forms.__getitem__, addresses))
    frequent = counts.most_common(50)

    def merit(address: tuple[Cell, ...]) -> tuple[int, int, int, str]:
        own = forms[address]
        support = sum(n for other, n in frequent if all(b in ("", a) for a, b in zip(own, other, strict=True)))
        return support, sum(map(bool, own)), len("".join(own)), str(address)

    return max(forms, key=merit)


def standard_spellings(table: Table, column: int, clusters: Sequence[int]) -> list[Cell]:
    cells = _real_cells(table, describe(table, column))
    best = {cluster: _most_frequent([cells[row] for row in rows]) for cluster, rows in _members(clusters).items()}
    return [best[cluster] for cluster in clusters]


def merged_rows(table: Table, columns: Sequence[Column], clusters: Sequence[int]) -> list[list[Cell]]:
    """The clusters come in the order of their first rows. The parts of an address all come from one row."""
    cells, rows = [_real_cells(table, column) for column in columns], []
    parts = [
        n
        for n, c in enumerate(columns)
        if c.kind == "address" or c.family == "cep" or _PART_OF_ADDRESS.search(c.plain_name)
    ]
    for group in _members(clusters).values():
        rows.append([_most_frequent([own[row] for row in group]) if len(group) > 1 else own[group[0]] for own in cells])
        if len(parts) > 1 and len(group) > 1:
            for part, cell in zip(
                parts, _best_address([tuple(cells[n][row] for n in parts) for row in group]), strict=True
            ):
                rows[-1][part] = cell
    return rows


def merged_table(table: Table, clusters: Sequence[int]) -> Table:
    """Without the columns that an earlier run added."""
    added, sizes = added_columns(table), Counter(clusters)
    columns = [describe(table, place) for place in range(len(table.header)) if place not in added]
    if emptied := sum(
        cell != row[c.places[0]] for c in columns for cell, row in zip(_real_cells(table, c), table.rows, strict=True)
    ):
        notice("placeholders_left_out", cells=emptied)
    merged = replace(
        table, header=[column.name for column in columns], rows=merged_rows(table, columns, clusters), lines=[]
    )
    return merged.with_columns({"cluster": list(sizes), "rows": list(sizes.values())})
