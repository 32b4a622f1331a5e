"""Columns of text.

The main one says what a row is, and the networks read it. Any other, such as a town or a maker, is
evidence of its own, with the levels that are defined here.
"""

import re
from collections.abc import Sequence

import numpy as np

from assin_sts.features.base import ratios
from assin_sts.features.records import lexicon
from assin_sts.features.records.contrasts import Contrast, contrast_table, find_contrasts
from assin_sts.features.records.records import TextColumn
from assin_sts.features.records.tokens import tokens_of
from assin_sts.matching.hashes import Totals, combined, hashes
from assin_sts.matching.pairs import MISSING
from assin_sts.matching.schema.kinds.base import (
    Agreement,
    Comparison,
    Level,
    Role,
    Values,
    share_of,
)
from assin_sts.matching.tokens import Texts, Tokens, Words, aligned
from assin_sts.messages import Message
from assin_sts.runtime.arrays import codes_of, pairs_of
from assin_sts.tables import Table
from assin_sts.tables.values import is_missing
from assin_sts.text.normalisation import fold

_EQUAL, _CONTAINED, _NEAR, _DIFFERENT = range(4)
_WHOLE, _MOST = 0.85, 0.45  # coverages: of a text that the other one holds, and of one that is near
_CHUNK = 10_000  # pairs of cells that are aligned at once


class TextComparison(Comparison):
    """`read` gives the distinct `cells`, and each row's place among them as `cell`."""

    kind, label = "text", "kind_text"
    role = Role.ATTRIBUTE
    levels = (
        Level("text_equal", 0.65),
        Level("text_contained", 0.23),
        Level("text_near", 0.06, differs=True),
        Level("text_differs", 0.06, differs=True),
    )

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        return True

    def read(self, table: Table, side: int) -> Values:
        rows = zip(*map(table.cells, self.field.columns(side)), strict=True)
        texts = [" ".join(cell for cell in cells if not is_missing(cell)) for cells in rows]
        cells, cell = np.unique(np.array(texts, dtype=object), return_inverse=True)
        keys = hashes(re.sub(r"\W", "", fold(text)) for text in cells)
        return {"cells": cells, "cell": cell, "key": (keys >> 16).astype(float)}

    def prepared(self, values: Values, entities: np.ndarray) -> Values:
        texts = Texts(
            [TextColumn(values["cells"].tolist(), 0, self.kind)], np.zeros(len(values["cells"]))
        )
        tokens = Tokens.of(texts)
        terms = tokens.rows_with(Words(tokens.words))
        # The row itself is left out, so that a value in a tiny table does not seem common.
        others = np.bincount(values["cell"]) - 1
        return values | {
            "terms": terms.keys,
            "term_cells": terms.values,
            "share": others / len(entities),
        }

    def sort_keys(self, values: Values) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(values["cells"][values["cell"]] != "")
        return rows, values["key"][values["cell"][rows]]

    def compare(self, left: Values, right: Values, i: np.ndarray, j: np.ndarray) -> Agreement:
        codes, places = np.unique(codes_of(left["cell"][i], right["cell"][j]), return_inverse=True)
        a, b = pairs_of(codes)
        levels = [
            self._levels(
                left["cells"][a[start : start + _CHUNK]],
                right["cells"][b[start : start + _CHUNK]],
                right,
            )
            for start in range(0, len(codes), _CHUNK)
        ]
        level = np.concatenate([np.zeros(0, int), *levels])[places]
        u = right["share"][right["cell"][j]] * (level <= _CONTAINED)
        keys = (
            side["key"][side["cell"][rows]].astype(np.int64)
            for side, rows in ((left, i), (right, j))
        )
        return Agreement(
            level, u_probability=u, gap=np.zeros(len(i)), related_u=u, values=combined(*keys)
        )

    def say(self, level: int, gap: float) -> Message:
        return Message("text_synonym", name=self.field.name) if gap else super().say(level, gap)

    def _levels(self, cells_a: np.ndarray, cells_b: np.ndarray, right: Values) -> np.ndarray:
        words, alignment = aligned(cells_a, cells_b, self.kind)
        cells_with = Totals(right["terms"], right["term_cells"])[words.term]
        weight = words.weights(cells_with, len(right["cells"]))
        sides = alignment.a, alignment.b
        totals = np.array([side.total(weight[side.word]) for side in sides])
        shared = np.array([side.total(weight[side.word] * (side.strength > 0)) for side in sides])
        lower, higher = np.sort(ratios(shared, totals), axis=0)
        level = np.select(
            [lower >= _WHOLE, higher >= _WHOLE, higher >= _MOST],
            [_EQUAL, _CONTAINED, _NEAR],
            _DIFFERENT,
        )
        if self.can_veto:  # in a long description, some two numbers nearly always differ
            contrasts = contrast_table(find_contrasts(alignment), len(level))
            level[contrasts[:, : Contrast.LEGAL_FORM].any(axis=1) & (level < _NEAR)] = _NEAR
        return np.where(totals.all(axis=0), level, MISSING)


class NameComparison(TextComparison):
    """People's names, in which `Mª` is Maria and `Fº` is Filho."""

    kind, label = "name", "kind_name"

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        return (
            share_of(cells, lambda cell: not lexicon.GIVEN_NAMES.isdisjoint(tokens_of(cell)[:1]))
            > 0.5
        )


class AddressComparison(TextComparison):
    """Addresses, in which `R.` is Rua and `Lt` is Lote."""

    kind, label = "address", "kind_address"

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        streets = share_of(
            cells, lambda cell: not lexicon.STREET_TYPES.isdisjoint(tokens_of(cell, cls.kind)[:1])
        )
        return streets > 0.5 or bool(
            re.search(r"endereco|logradouro|morada|\baddr(ess)?\b|^rua$|street", name)
        )


class DescriptionComparison(TextComparison):
    """A long text beside a name.

    Two people describe one thing in many ways, so it vetoes nothing.
    """

    kind, label = "description", "kind_description"
    can_veto = False
    levels = (
        Level("text_equal", 0.15),
        Level("text_contained", 0.25),
        Level("text_near", 0.35),
        Level("text_differs", 0.25, differs=True),
    )

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        """A column alone cannot show it: the schema looks for a shorter text beside it."""
        return False
