"""A row as the model reads it: its chosen columns joined, without boilerplate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from assin_sts.corpora.pair_files import check_lengths
from assin_sts.errors import AssinError
from assin_sts.matching.keys import comparable_cells
from assin_sts.messages import Option
from assin_sts.runtime.notices import notice
from assin_sts.tables import Table
from assin_sts.tables.table import column_key
from assin_sts.text.normalisation import fold, normalise

_IDENTIFIERS = {"id", "uuid", "cluster"}


class KeyedText(NamedTuple):
    key: tuple[str, ...]  # the cells that must be equal
    text: str


@dataclass(frozen=True)
class RowTexts:
    texts: list[str]  # empty for a row that has nothing to match on
    keys: list[tuple[str, ...]]  # rows match only if these are equal

    def groups(self) -> dict[KeyedText, list[int]]:
        """The rows that can match, by their key and text."""
        groups: dict[KeyedText, list[int]] = {}
        for row, (key, text) in enumerate(zip(self.keys, self.texts, strict=True)):
            if text and all(key):
                groups.setdefault(KeyedText(key, text), []).append(row)
        return groups


def read_rows(
    table: Table, columns: Sequence[str], option: Option, equal: Sequence[str], ignored: Sequence[str]
) -> RowTexts:
    if not table.rows:
        raise AssinError("no_rows", path=table.path)
    key_columns = [table.require([name], Option("require_equal")) for name in equal]
    chosen = [table.require([name], option) for name in columns] or _text_columns(table, option)
    joined = [" ".join(cells) for cells in zip(*map(table.cells, chosen), strict=True)]
    check_lengths(table, joined)
    phrases = sorted((key for phrase in ignored if (key := _bare_words(phrase))), key=len, reverse=True)
    texts = [_without(normalise(text), phrases) for text in joined]
    texts = [text if any(map(str.isalnum, text)) else "" for text in texts]
    cells = [comparable_cells(table, column) for column in key_columns]
    rows = RowTexts(texts, [tuple(column[row] for column in cells) for row in range(len(texts))])
    if idle := len(texts) - sum(map(len, rows.groups().values())):
        notice("rows_without_text_or_key" if equal else "rows_without_text", path=table.path, rows=idle)
    return rows


def _text_columns(table: Table, option: Option) -> list[int]:
    """Columns in which most cells have a word: two tables rarely share their row numbers and internal codes."""

    def is_text(column: int) -> bool:
        cells = [cell for cell in table.cells(column) if any(map(str.isalnum, cell))]
        wordy = sum(bool(re.search(r"(?<![\w-])[^\W\d_]{2,}(?!\w|-\d)", cell)) for cell in cells)
        return 2 * wordy > len(cells) and column_key(table.header[column]) not in _IDENTIFIERS

    everything = list(range(len(table.header)))
    chosen = list(filter(is_text, everything)) or everything
    if len(everything) > 1:
        notice("columns_chosen", path=table.path, columns=[table.header[column] for column in chosen], option=option)
    return chosen


def _bare_words(text: str) -> list[str]:
    return [re.sub(r"[\W_]", "", fold(token)) for token in text.split()]


def _without(text: str, phrases: list[list[str]]) -> str:
    """`ltda` also removes `LTDA.`, and `sa` removes `S/A`."""
    if not phrases:
        return text
    tokens, bare, kept, place = text.split(), _bare_words(text), [], 0
    while place < len(tokens):
        size = next((len(phrase) for phrase in phrases if bare[place : place + len(phrase)] == phrase), 0)
        kept += [] if size else [tokens[place]]
        place += size or 1
    return " ".join(kept).strip(" ,-")
