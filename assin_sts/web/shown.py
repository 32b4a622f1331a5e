"""A table's rows as the page shows them: in the page's language, with the words that differ, and by
search.
"""

import datetime
import re
from collections.abc import Collection
from functools import cached_property

import numpy as np
from rapidfuzz.fuzz import partial_token_sort_ratio
from rapidfuzz.process import extract

from assin_sts.matching.output.sheets import converter, with_real_value
from assin_sts.matching.schema.columns import describe
from assin_sts.matching.tokens import aligned, tokenise
from assin_sts.messages import PYTHON, Wording
from assin_sts.tables import Cell, Table
from assin_sts.tables.table import value_of
from assin_sts.text.normalisation import fold

_FOUND = 20
Pieces = list[tuple[str, bool]]  # a cell's parts, and whether each is highlighted


class ShownTable:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns = [describe(table, place) for place in range(len(table.header))]
        self._converters = [converter(table, place) for place in range(len(table.header))]

    def texts(self, cells: list[Cell], language: str) -> list[str]:
        shown = []
        for cell, column, convert in zip(cells, self.columns, self._converters, strict=True):
            value = value_of(with_real_value(cell, convert)) if convert and cell else None
            if isinstance(value, datetime.date):
                time = (
                    " %H:%M"
                    if isinstance(value, datetime.datetime) and (value.hour or value.minute)
                    else ""
                )
                shown.append(
                    value.strftime(("%d/%m/%Y" if language == "pt" else "%Y-%m-%d") + time)
                )
            elif column.kind == "amount" and value is not None and not isinstance(value, str):
                shown.append(
                    Wording(PYTHON.option, language).value(
                        float(value), ",.2f" if round(value, 2) == value else ","
                    )
                )
            else:
                shown.append("" if cell is None else str(cell))
        return shown

    @cached_property
    def _searched(self) -> list[str]:
        """As the file has the cells, and as the page shows amounts and dates."""
        shown = (self.texts(row, "pt") if any(self._converters) else [] for row in self.table.rows)
        rows = zip(self.table.rows, shown, strict=True)
        return [
            _searchable(" ".join(dict.fromkeys([*(str(cell or "") for cell in row), *own])))
            for row, own in rows
        ]

    def containing(self, search: str) -> list[int]:
        """The row with this number, and the rows that have all these words."""
        words, number = (
            _searchable(search).split(),
            int(search) - 1 if re.fullmatch(r" *[0-9]{1,9} *", search) else -1,
        )
        rows = [
            row
            for row, text in enumerate(self._searched)
            if row != number and all(word in text for word in words)
        ]
        return [number] * (0 <= number < len(self._searched)) + rows

    def found(self, search: str) -> list[int]:
        """If no row has all the words, those that are nearest in spelling."""
        if rows := self.containing(search):
            return sorted(
                rows[:1000],
                key=lambda row: (str(row + 1) != search.strip(), len(self._searched[row])),
            )[:_FOUND]
        near = extract(
            _searchable(search),
            self._searched,
            scorer=partial_token_sort_ratio,
            limit=5,
            score_cutoff=70,
        )
        return [row for _, _, row in near]


def _searchable(text: str) -> str:
    """`S/A` is `sa`, and a CNPJ is its digits."""
    return re.sub(r"[^\w\s]", "", fold(text))


def unmatched_tokens(text_a: str, text_b: str, kind: str) -> tuple[set[str], set[str]]:
    """Those of each text that the other has in no form.

    An abbreviation or another unit is a form.
    """
    words, alignment = aligned(np.array([text_a], object), np.array([text_b], object), kind)
    if not len(alignment.a.word) or not len(alignment.b.word):
        return set(), set()
    a, b = (
        set(words.vocabulary.words[side.word[side.is_unmatched & side.is_content]])
        for side in (alignment.a, alignment.b)
    )
    return a, b


def highlighted(cell: str, unmatched: Collection[str], kind: str) -> Pieces:
    """Two words that make one token, as `2 L` does, are highlighted together."""
    parts = re.split(r"(\s+)", cell)
    own = [set(tokenise(part, kind)) for part in parts]
    marked = [not tokens.isdisjoint(unmatched) for tokens in own]
    for place in range(0, len(parts) - 2, 2):
        if not (
            set(tokenise("".join(parts[place : place + 3]), kind)) - own[place] - own[place + 2]
        ).isdisjoint(unmatched):
            marked[place : place + 3] = [True] * 3
    return list(zip(parts, marked, strict=True))
