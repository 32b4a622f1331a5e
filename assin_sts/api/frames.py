"""Lists and DataFrames as tables, and back."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from assin_sts.errors import AssinError
from assin_sts.tables import Cell, Table
from assin_sts.tables.table import as_cell, typed, value_of


def _cell(value: Any) -> str:
    return typed("", value) if value is pd.NA or value is pd.NaT else as_cell(value)


def as_frame(values: Any, name: str, header: Sequence[str]) -> pd.DataFrame:
    """A DataFrame as it is. Anything else holds a text for each row, or a row of cells, named by `header`."""
    if isinstance(values, pd.DataFrame):
        return values
    if isinstance(values, str | bytes | Path | Mapping) or not isinstance(values, Iterable):
        raise AssinError("not_a_table_value", name=name, type=type(values).__name__)
    rows = [list(row) if isinstance(row, list | tuple | np.ndarray) else [row] for row in values]
    for number, row in enumerate(rows, start=1):
        if len(row) != len(header):
            raise AssinError("wrong_row_length", name=name, row=number, values=len(row), header=list(header))
    return pd.DataFrame(rows, values.index if isinstance(values, pd.Series) else None, list(header), dtype=object)


def as_table(frame: pd.DataFrame, name: str) -> Table:
    if not frame.shape[1]:
        raise AssinError("frame_without_columns", name=name)
    rows: list[list[Cell]] = [list(map(_cell, row)) for row in frame.itertuples(index=False, name=None)]
    return Table(list(map(str, frame.columns)), rows, Path(name), list(range(1, len(rows) + 1)))


def from_table(table: Table) -> pd.DataFrame:
    return pd.DataFrame([list(map(value_of, row)) for row in table.rows], columns=table.header)


def with_columns(frame: pd.DataFrame, table: Table, columns: Mapping[str, Any]) -> pd.DataFrame:
    return frame.assign(**dict(zip(table.new_names(columns), columns.values(), strict=True)))
