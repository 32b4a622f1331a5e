"""Many records' tokens as arrays. A record is one row's cells of text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from assin_sts.features.records.tokens import BREAK, tokens_of
from assin_sts.features.records.vocabulary import Vocabulary
from assin_sts.runtime.arrays import ranges
from assin_sts.runtime.cores import in_processes
from assin_sts.runtime.notices import progress
from assin_sts.text.sequences import Sequences

_NEW_CELL = "\t"
_CHUNK = 25_000
Tokeniser = Callable[[str, str], list[str]]  # from a cell and the kind of its column


class TextColumn(NamedTuple):
    cells: Sequence[str]
    field: int = 0  # columns of two tables that hold the same information have one field
    kind: str = "text"


@dataclass(frozen=True, eq=False)
class Records:
    """Record `i` has the tokens from `starts[i]` to `starts[i + 1]`.

    The other arrays have a value for each token.
    """

    starts: np.ndarray
    word: np.ndarray  # its place in the vocabulary
    column: np.ndarray
    field: np.ndarray
    opens_segment: np.ndarray

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def owner(self) -> np.ndarray:
        """Each token's record."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def places(self, records: np.ndarray) -> np.ndarray:
        """The places of some records' tokens."""
        return ranges(self.starts[records], self.lengths[records])

    def take(self, records: np.ndarray) -> "Records":
        places, starts = self.places(records), np.append(0, self.lengths[records].cumsum())
        return Records(
            starts,
            self.word[places],
            self.column[places],
            self.field[places],
            self.opens_segment[places],
        )


def read_records(*tables: Sequence[TextColumn]) -> tuple[Vocabulary, list[Records]]:
    """Tokenise the tables, with one vocabulary for all of them."""
    words, records = read_words(tables, tokens_of)
    return Vocabulary(words), records


def read_words(
    tables: Sequence[Sequence[TextColumn]], tokenise: Tokeniser
) -> tuple[list[str], list[Records]]:
    numbers = {_NEW_CELL: -2, BREAK: -1}
    records = [_read_table(columns, numbers, tokenise) for columns in tables]
    return list(numbers)[2:], records


def _read_table(
    columns: Sequence[TextColumn], numbers: dict[str, int], tokenise: Tokeniser
) -> Records:
    rows, kinds = len(columns[0].cells), [column.kind for column in columns]

    def read(start: int) -> tuple[list[str], np.ndarray]:
        """Some rows' distinct tokens, and each token's place among those."""
        tokens: list[str] = []
        for cells in zip(*(one.cells[start : start + _CHUNK] for one in columns), strict=True):
            for cell, kind in zip(cells, kinds, strict=True):
                tokens.append(_NEW_CELL)
                tokens += tokenise(cell, kind)
        found = Sequences.of([tokens])
        return found.vocabulary, found.ids

    parts, starts = [np.empty(0, np.int32)], range(0, rows, _CHUNK)
    chunks = in_processes(read, starts)
    for own, places in progress(chunks, "Reading", total=len(starts)) if rows > _CHUNK else chunks:
        known = [numbers.setdefault(token, len(numbers) - 2) for token in own]
        parts.append(np.array(known, np.int32)[places])
    stream = np.concatenate(parts)
    kept = np.flatnonzero(stream >= 0)
    row, column = np.divmod(
        (stream == numbers[_NEW_CELL]).cumsum(dtype=np.int32)[kept] - 1, len(columns)
    )
    fields = np.array([one.field for one in columns], dtype=np.int16)
    bounds = np.searchsorted(row, np.arange(rows + 1))
    return Records(
        bounds, stream[kept], column.astype(np.int16), fields[column], stream[kept - 1] < 0
    )
