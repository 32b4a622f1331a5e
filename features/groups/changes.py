"""As `edits`, but a quantity is read by its value, and only a misspelled word is a typing error."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from assin_sts.features.base import FeatureGroup, State
from assin_sts.features.groups.edits import Edits
from assin_sts.features.groups.quick_overlap import NEGATORS
from assin_sts.features.negators import with_plain_negators
from assin_sts.runtime.arrays import look_up
from assin_sts.text.normalisation import common_words, fold
from assin_sts.text.pairs import Pairs
from assin_sts.text.plain import PLAIN_STOP_WORDS, plain_sequences, plain_words, word_hashes
from assin_sts.text.quantities import find_quantities

_WORDS = 60_000  # the most frequent ones, which count as rightly spelled
_ONE_TERM, _TYPO, _UNIT = map(Edits.columns.index, ("edit_one_term", "edit_typo", "edit_unit"))
_AS_NUMBERS = ("reais", "day", "ordinal")  # `R$ 50` and `dia 5` are often written as bare numbers


class _Reading(NamedTuple):
    text: str  # with one token for each quantity, which depends on its value alone
    quantities: frozenset[str]
    written: frozenset[str]  # the quantities, as the text has them


def _read(text: str) -> _Reading:
    folded = fold(with_plain_negators(text))
    spans: dict[tuple[int, int], list[str]] = {}
    # Without its cache, so that the fast scorer's memory does not grow with the file.
    for found in find_quantities.__wrapped__(folded):
        if found.kind != "article":
            kind = "number" if found.kind in _AS_NUMBERS else found.kind
            value = found.value if isinstance(found.value, str) else float(found.value)
            token = str(zlib.crc32(f"{kind} {value}".encode()))
            spans.setdefault((found.start, found.end), []).append(token)
    written = frozenset(folded[start:end] for start, end in spans)
    for (start, end), tokens in reversed(spans.items()):
        folded = f"{folded[:start]} {' '.join(tokens)} {folded[end:]}"
    return _Reading(folded, frozenset().union(*spans.values()), written)


class Changes(FeatureGroup):
    name = "changes"
    columns = (
        *(
            column.replace("edit_", "change_").replace("unit", "quantity")
            for column in Edits.columns
        ),
        "change_quantity_rewritten",
        "change_negated",
    )
    description = "as edits; 24 meses equals dois anos, and mg against g is no typing error"

    def fit(self, texts: Sequence[str]) -> None:
        """It reads the frequencies of Portuguese, and not the texts."""
        self.restore({"hashes": np.unique(word_hashes(list(map(fold, common_words(_WORDS)))))})

    def state(self) -> State:
        return self._state

    def restore(self, state: State) -> None:
        self._state = state

    def transform(self, pairs: Pairs) -> np.ndarray:
        readings = list(map(_read, pairs.texts))
        plain = replace(pairs, texts=[reading.text for reading in readings])
        edits, rewritten = Edits().transform(plain), np.zeros(len(pairs))
        for row in np.flatnonzero(edits[:, _TYPO]).tolist():
            if not self._is_typo(plain.texts[plain.a[row]], plain.texts[plain.b[row]]):
                edits[row, [_TYPO, _ONE_TERM]] = 0, 1
        edits[:, _UNIT] = 0
        for row, (i, j) in enumerate(pairs.indices()):
            a, b = readings[i], readings[j]
            if a.quantities and b.quantities:
                edits[row, _UNIT] = not (
                    a.quantities <= b.quantities or b.quantities <= a.quantities
                )
                rewritten[row] = a.quantities == b.quantities and a.written != b.written
        read = plain_sequences(plain.texts)
        is_negator = np.array([word in NEGATORS for word in read.vocabulary], dtype=float)
        is_negated = np.bincount(read.owners, is_negator[read.ids], len(plain.texts)) > 0
        return np.column_stack([edits, rewritten, is_negated[pairs.a] != is_negated[pairs.b]])

    def _is_typo(self, text_a: str, text_b: str) -> bool:
        """Two words differ by a letter or two, and one of them is not a word of the language."""
        a, b = (set(plain_words(text)) - PLAIN_STOP_WORDS for text in (text_a, text_b))
        return any(
            x.isalpha()
            and y.isalpha()
            and OSA.distance(x, y) <= 1 + (min(len(x), len(y)) > 7)
            and look_up(self._state["hashes"], word_hashes([x, y])).min() < 0
            for x in a - b
            for y in b - a
        )
