"""The texts of a table's rows, without the words that the user asked to ignore, and the cells that must be equal."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from assin_sts.matching.keys import comparable_cells
from assin_sts.runtime.notices import notice, warn
from assin_sts.tables import Table
from assin_sts.tables.table import column_key
from assin_sts.text.normalisation import MAX_CHARACTERS, fold, normalise

# Columns that number a table's own rows, or that this program added.
OWN_NUMBERS = {"id", "uuid", "cluster", "index", "indice", "linha", "row", "seq", "n", "no", "", "unnamed:0"}
_WORD = re.compile(r"(?<![\w-])[^\W\d_]{2,}(?!\w|-\d)")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class KeyedText(NamedTuple):
    key: tuple[str, ...]  # the cells that must be equal
    text: str


@dataclass(frozen=True)
class RowTexts:
    texts: list[str]  # each row's cells joined; empty for a row that has nothing to match on
    keys: list[tuple[str, ...]]  # rows match only if these are equal
    columns: list[list[str]]  # the same cells, for each column

    def groups(self) -> dict[KeyedText, list[int]]:
        """The rows that can match, by their key and text."""
        groups: dict[KeyedText, list[int]] = {}
        for row, (key, text) in enumerate(zip(self.keys, self.texts, strict=True)):
            if text and all(key):
                groups.setdefault(KeyedText(key, text), []).append(row)
        return groups


def read_rows(table: Table, columns: Sequence[int], equal: Sequence[int], ignored: Sequence[str]) -> RowTexts:
    rows, cells = len(table.rows), [list(map(normalise, table.cells(column))) for column in columns]
    joined = cells[0] if len(cells) == 1 else [" ".join(filter(None, row)) for row in zip(*cells, strict=True)]
    if long := [row for row, text in enumerate(joined) if len(text) > MAX_CHARACTERS]:
        warn("long_texts_skipped", place=table.where(long[0]), rows=len(long), limit=MAX_CHARACTERS)
        for row in long:
            for column in (*cells, joined):
                column[row] = ""
    texts = clean_texts(joined, ignored) if cells else [""] * rows
    cells = [texts] if len(cells) == 1 else [clean_texts(column, ignored) for column in cells]
    keys = list(zip(*(comparable_cells(table, column) for column in equal), strict=True)) or [()] * rows
    return RowTexts(texts, keys, cells)


def report_idle_rows(table: Table, rows: RowTexts, has_values: bool = False) -> None:
    """With `has_values`, a row with no text can still match by its other columns."""
    if idle := sum(not (text or has_values) or not all(key) for text, key in zip(rows.texts, rows.keys, strict=True)):
        notice("rows_without_text_or_key" if rows.keys[0] else "rows_without_text", path=table.path, rows=idle)


def is_text_column(name: str, cells: Sequence[str]) -> bool:
    """Most of its cells have a word. Two tables rarely share their row numbers and internal codes."""
    filled = list(filter(_LETTER_OR_DIGIT.search, cells))
    return 2 * sum(map(bool, map(_WORD.search, filled))) > len(filled) and column_key(name) not in (
        "id",
        "uuid",
        "cluster",
    )


def clean_texts(texts: list[str], ignored: Sequence[str]) -> list[str]:
    phrases = sorted((key for phrase in ignored if (key := _bare_words(phrase))), key=len, reverse=True)
    kept = [_without(text, phrases) for text in texts] if phrases else texts
    return [text if _LETTER_OR_DIGIT.search(text) else "" for text in kept]


def _bare_words(text: str) -> list[str]:
    """Without capitals, accents and marks. The surname Sá keeps its accent, or it would be the legal form."""
    words = [re.sub(r"[\W_]", "", token) for token in normalise(text).lower().split()]
    after_de = [False, *(word == "de" for word in words)]
    return [
        "sá" if word == "sá" or (word == "sa" and de) else fold(word) for word, de in zip(words, after_de, strict=False)
    ]


def _without(text: str, phrases: list[list[str]]) -> str:
    """`ltda` also removes `LTDA.`, and `sa` removes `S/A`."""
    tokens, bare, kept, place = text.split(), _bare_words(text), [], 0
    while place < len(tokens):
        size = next((len(phrase) for phrase in phrases if bare[place : place + len(phrase)] == phrase), 0)
        kept += [] if size else [tokens[place]]
        place += size or 1
    return " ".join(kept).strip(" ,-")
