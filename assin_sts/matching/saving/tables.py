"""A table as JSON. A number or a date that its file held stays a number or a date."""

import datetime
from collections.abc import Callable
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.tables import Cell, Table
from assin_sts.tables.table import Dialect, Typed, typed

# A datetime is a date too, so it comes first.
_READERS: dict[type, Callable[[str], Any]] = {
    datetime.datetime: datetime.datetime.fromisoformat,
    datetime.date: datetime.date.fromisoformat,
    datetime.time: datetime.time.fromisoformat,
    Decimal: Decimal,
    float: float,
}
_BY_NAME = {kind.__name__: read for kind, read in _READERS.items()}


def _cell_as_json(cell: Cell) -> Any:
    if not isinstance(cell, Typed):
        return cell
    value, style = (
        cell.value.item() if isinstance(cell.value, np.generic) else cell.value,
        cell.style,
    )
    style = style if isinstance(style, str) else None
    if not cell or isinstance(value, int):
        return [str(cell), "", value if cell else None, style]
    kind = next((kind for kind in _READERS if isinstance(value, kind)), None)
    return [str(cell), kind.__name__, str(value), style] if kind else str(cell)


def _typed(text: str, kind: str, value: Any, style: str | None) -> Typed:
    return typed(text, _BY_NAME[kind](value) if kind else value, style)


def table_as_json(table: Table) -> dict[str, Any]:
    rows = [list(map(_cell_as_json, row)) for row in table.rows]
    name = table.path.name if table.path else ""
    return {
        "name": name,
        "header": table.header,
        "rows": rows,
        "lines": table.lines,
        "dialect": asdict(table.dialect),
    }


def table_from_json(values: dict[str, Any]) -> Table:
    rows = [
        [_typed(*cell) if isinstance(cell, list) else cell for cell in row]
        for row in values["rows"]
    ]
    return Table(
        values["header"], rows, Path(values["name"]), values["lines"], Dialect(**values["dialect"])
    )
