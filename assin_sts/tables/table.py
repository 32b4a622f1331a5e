"""A table whose cells are text, as the user typed them."""

import datetime
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from typing import Any, cast

from assin_sts.errors import AssinError
from assin_sts.messages import Message, Option
from assin_sts.runtime.notices import notice
from assin_sts.text.normalisation import fold, normalise

# Cells that were read are text. Cells that the product adds may be numbers; None is empty.
Cell = str | int | float | None
CHUNK = 8192  # rows that a reader gives at a time


class Typed(str):
    """A cell's text, which remembers the number, date or other value that its file held, to be
    written back.
    """

    value: Any
    style: Any  # Excel's number format, or Parquet's type

    @property
    def is_number(self) -> bool:
        return isinstance(self.value, int | float | Decimal) and not isinstance(self.value, bool)


def typed(text: str, value: Any, style: Any = None) -> Typed:
    cell = Typed(text)
    cell.value, cell.style = value, style
    return cell


def has_lost_digits(cell: Cell) -> bool:
    """Whether a long number, such as an invoice key, was stored as a float, which keeps its first
    digits only.
    """
    return isinstance(cell, Typed) and isinstance(cell.value, float) and "e+" in cell


def as_cell(value: Any, style: Any = None) -> str:
    if isinstance(value, str):
        return value
    # NaN is how pandas saves an empty cell.
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return typed("", value, style)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        # A column of whole numbers with a gap is often stored as floats.
        return typed(str(int(value)), value, style)
    if isinstance(value, dict | list | bool):
        return typed(json.dumps(value, ensure_ascii=False, default=str), value, style)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return typed(value.date().isoformat(), value, style)
    return typed(
        value.decode("utf-8", "backslashreplace") if isinstance(value, bytes) else str(value),
        value,
        style,
    )


def value_of(cell: Cell) -> Any:
    return cell.value if isinstance(cell, Typed) else cell


class LineOfFile(int):
    """A row's number in its own file, in a table that was made of several files."""

    path: Path | None

    @classmethod
    def of(cls, path: Path | None, number: int) -> "LineOfFile":
        line = cls(number)
        line.path = path
        return line


@dataclass(frozen=True)
class Dialect:
    """How a text file was saved, so that the output opens in the same program."""

    separator: str = ","
    decimal: str = "."
    bom: bool = False
    # False if nothing in the file or the options shows the decimal mark.
    decimal_is_known: bool = False
    is_of_text_file: bool = True  # False for a format that has no separator and no decimal mark
    date_order: str | None = None  # dmy or mdy, if the user gave it


# A table from XLSX, OFX or Parquet becomes a CSV file that a Brazilian or Portuguese Excel opens.
FOR_EXCEL = Dialect(separator=";", decimal=",", bom=True, is_of_text_file=False)


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means that the setting is detected."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    no_header: bool | None = None  # False says that the first row is a header, whatever it holds
    date_order: str | None = None

    def __post_init__(self) -> None:
        for name, choices in (("decimal", [".", ","]), ("date_order", ["dmy", "mdy"])):
            if getattr(self, name) not in (None, *choices):
                raise AssinError(
                    "bad_choice", option=Option(name), choices=list(map(repr, choices))
                )


def column_key(name: str) -> str:
    """`Texto A`, `texto_a` and `TEXTO-A` name the same column."""
    return re.sub(r"[\s_.\-]+", "", fold(normalise(name)))


@dataclass(frozen=True)
class _LazyRows:
    size: int
    make: Callable[[slice], list[list[Cell]]]

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, lines: slice) -> list[list[Cell]]:
        return self.make(lines)

    def __iter__(self) -> Iterator[list[Cell]]:
        for start in range(0, self.size, CHUNK):
            yield from self[start : start + CHUNK]


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[Cell]]
    path: Path | None = None
    # Each row's number as the user's editor shows it.
    lines: list[int] = field(default_factory=list)
    dialect: Dialect = Dialect()
    # For a workbook, after this table.
    more_sheets: Mapping[str, "Table"] = field(default_factory=dict)
    # The columns that a person fills in, each with its choices. A workbook opens at such a sheet.
    form: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @staticmethod
    def joined(chunks: Iterable["Table"]) -> "Table":
        parts = list(chunks)
        rows, lines = (
            [row for part in parts for row in part.rows],
            [line for part in parts for line in part.lines],
        )
        return replace(parts[0], rows=rows, lines=lines)

    @staticmethod
    def lazy(
        header: list[str], size: int, make: Callable[[slice], list[list[Cell]]], like: "Table"
    ) -> "Table":
        """A table to write. Its rows can only be read in order, or in slices."""
        return Table(header, cast(Any, _LazyRows(size, make)), like.path, dialect=like.dialect)

    def read_with(self, options: ReadOptions) -> "Table":
        """With the decimal mark and the order of dates that the user gave."""
        dialect = self.dialect
        if options.decimal:
            dialect = replace(dialect, decimal=options.decimal, decimal_is_known=True)
        if options.date_order:
            dialect = replace(dialect, date_order=options.date_order)
        return replace(self, dialect=dialect)

    def split(self, size: int = CHUNK) -> Iterator["Table"]:
        for i in range(0, max(len(self.rows), 1), size):
            yield replace(self, rows=self.rows[i : i + size], lines=self.lines[i : i + size])

    def take(self, rows: Sequence[int]) -> "Table":
        return replace(
            self,
            rows=[self.rows[i] for i in rows],
            lines=[self.lines[i] for i in rows] if self.lines else [],
        )

    def where(self, row: int, column: int | None = None) -> Message:
        """A row's place, or a cell's, for a message."""
        path = line.path if isinstance(line := self.lines[row], LineOfFile) else self.path
        if column is None:
            return Message("place", path=path, row=line)
        return Message("place_in_column", path=path, row=line, column=self.header[column])

    def cells(self, column: int) -> list[str]:
        return ["" if row[column] is None else str(row[column]) for row in self.rows]

    def find(self, names: Sequence[str]) -> int | None:
        """The column called by the first of `names` that the table has."""
        for name in names:
            found = [i for i, title in enumerate(self.header) if title == name] or [
                i for i, title in enumerate(self.header) if column_key(title) == column_key(name)
            ]
            if len(found) > 1:
                raise AssinError(
                    "repeated_column",
                    path=self.path,
                    first=found[0] + 1,
                    second=found[1] + 1,
                    name=name,
                )
            if found:
                return found[0]
        return None

    def require(self, names: Sequence[str], option: Option) -> int:
        column = self.find(names)
        if column is None:
            titles = ", ".join(f"'{title[:40]}'" for title in self.header[:20])
            raise AssinError(
                "no_column", path=self.path, name=names[0], titles=titles, option=option
            )
        return column

    def distinct_header(self) -> list[str]:
        header: list[str] = []
        for name in self.header:
            header.append(free_name(name, header) if name in header else name)
        return header

    def new_names(self, names: Iterable[str]) -> list[str]:
        """For columns to add.

        A name that is taken gets a number, so no input column is overwritten.
        """
        header = list(self.header)
        for name in names:
            header.append(free_name(name, header))
            if header[-1] != name:
                notice("column_renamed", path=self.path, name=name, new=header[-1])
        return header[len(self.header) :]

    def with_columns(
        self, columns: Mapping[str, Sequence[Cell]], names: Sequence[str] = ()
    ) -> "Table":
        """`names` are those that `new_names` gave for an earlier chunk."""
        rows = [[*row, *added] for row, *added in zip(self.rows, *columns.values(), strict=True)]
        return replace(self, header=[*self.header, *(names or self.new_names(columns))], rows=rows)


def output_dialect(inputs: Sequence[Table]) -> Dialect:
    """That of the first input that is a text file, if there is one."""
    dialects = [table.dialect for table in inputs]
    return next((dialect for dialect in dialects if dialect.is_of_text_file), dialects[0])


def for_spreadsheet(table: Table) -> Table:
    """As CSV, the table then gets the byte-order mark that Excel needs."""
    return replace(table, dialect=replace(table.dialect, bom=True))


def free_name(name: str, taken: Sequence[str]) -> str:
    used = {title.strip().casefold() for title in taken}
    free, number = name, 1
    while free.strip().casefold() in used:
        number += 1
        free = f"{name}_{number}"
    return free


def as_cells(values: Iterable[float], digits: int | None = 4) -> list[Cell]:
    """Numbers for an output column. NaN is an empty cell, and no digits make whole numbers."""
    return [None if math.isnan(value) else round(float(value), digits) for value in values]
