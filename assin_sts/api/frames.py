"""Lists and DataFrames as tables, and back."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from assin_sts.errors import AssinError
from assin_sts.tables import Cell, Table
from assin_sts.tables.table import as_cell, typed, value_of


def _cell(value: Any) -> str:
    return typed("", value) if value is pd.NA or value is pd.NaT else as_cell(value)


def is_frame(values: Any) -> bool:
    """Whether it is a table of pandas, Polars, Arrow or another library that Narwhals knows."""
    return isinstance(values, pd.DataFrame) or isinstance(
        nw.from_native(values, pass_through=True), nw.DataFrame
    )


def _in_pandas(values: Any) -> Any:
    """Another library's table or column.

    Whole numbers stay whole beside an empty cell, so no code loses digits.
    """
    found = nw.from_native(values, pass_through=True, allow_series=True)
    if isinstance(values, pd.DataFrame | pd.Series) or not isinstance(
        found, nw.DataFrame | nw.Series | nw.LazyFrame
    ):
        return values
    return (
        None
        if isinstance(found, nw.LazyFrame)
        else found.to_arrow().to_pandas(integer_object_nulls=True)
    )


def as_frame(given: Any, name: str, header: Sequence[str]) -> pd.DataFrame:
    """A table as a DataFrame of pandas.

    A list holds a text, a dict, or cells that `header` names, for each row.
    """
    values = _in_pandas(given)
    if isinstance(values, pd.DataFrame):
        return values
    is_list = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping)
    if not is_list or hasattr(values, "columns"):
        raise AssinError("not_a_table_value", name=name, type=_type_name(given))
    # An array of Arrow.
    items = values.to_pylist() if hasattr(values, "to_pylist") else list(values)
    if items and all(isinstance(item, Mapping) for item in items):
        return pd.DataFrame(items, dtype=object)
    rows = [list(row) if isinstance(row, list | tuple | np.ndarray) else [row] for row in items]
    for number, row in enumerate(rows, start=1):
        if len(row) != len(header):
            raise AssinError(
                "wrong_row_length", name=name, row=number, values=len(row), header=list(header)
            )
        for cell in row:
            if not pd.api.types.is_scalar(cell) and not isinstance(cell, UUID | PurePath):
                raise AssinError("not_a_cell_value", name=name, row=number, type=_type_name(cell))
    return pd.DataFrame(
        rows, values.index if isinstance(values, pd.Series) else None, list(header), dtype=object
    )


def _type_name(value: Any) -> str:
    return f"{type(value).__module__.partition('.')[0]}.{type(value).__name__}".removeprefix(
        "builtins."
    )


def as_table(frame: pd.DataFrame, name: str) -> Table:
    if not frame.shape[1]:
        raise AssinError("frame_without_columns", name=name)
    rows: list[list[Cell]] = [
        list(map(_cell, row)) for row in frame.itertuples(index=False, name=None)
    ]
    return Table(list(map(str, frame.columns)), rows, Path(name), list(range(1, len(rows) + 1)))


def from_table(table: Table, kinds: Mapping[str, Any] = {}) -> pd.DataFrame:
    """`kinds` has the types of the columns whose cells may not show them."""
    columns: dict[int, Any] = {}
    for place, name in enumerate(table.header):
        cells = [value_of(row[place]) for row in table.rows]
        columns[place] = pd.Series(cells, dtype=kinds[name]) if name in kinds else cells
    frame = pd.DataFrame(columns, copy=False)
    frame.columns = pd.Index(table.header)
    return frame


def with_columns(frame: pd.DataFrame, table: Table, columns: Mapping[str, Any]) -> pd.DataFrame:
    return frame.assign(**dict(zip(table.new_names(columns), columns.values(), strict=True)))
