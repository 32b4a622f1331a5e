"""Shared words, numbers and negation, read with no lemmatiser.

It is a faster and coarser `overlap`.
"""

from collections.abc import Sequence

import numpy as np

from assin_sts.features.base import FeatureGroup, State, ratios
from assin_sts.features.grids import bigram_dice, equal_keys, grids
from assin_sts.runtime.arrays import look_up, numbered
from assin_sts.text.normalisation import common_words, fold, rarity
from assin_sts.text.pairs import Pairs
from assin_sts.text.plain import PLAIN_STOP_WORDS, as_figure, plain_sequences, word_hashes

_WORDS = 60_000  # any other word counts as very rare
_STEM = 5  # letters
NEGATORS = frozenset("nao nem nunca jamais nenhum nenhuma ninguem nada sem".split())
_PER_TEXT = (
    "rarity",
    "content",
    "unshared",
    "rarest_unshared",
    "length",
    "lone_numbers",
    "numbers",
)


def _stem(word: str) -> str:
    word = as_figure(word)
    return word if word[0].isdigit() else word.removesuffix("s")[:_STEM]


class QuickOverlap(FeatureGroup):
    name = "quick_overlap"
    columns = (
        *(f"quick_{name}_{side}" for name in _PER_TEXT for side in ("min", "max")),
        "quick_bigrams",
        "quick_negation_mismatch",
        "quick_negation_both",
    )
    description = "shared stems by rarity, numbers and negation, with no dictionary to load"

    def fit(self, texts: Sequence[str]) -> None:
        """It reads the frequencies of Portuguese, and not the texts."""
        words = common_words(_WORDS)
        hashes, first = np.unique(word_hashes(list(map(fold, words))), return_index=True)
        self.restore(
            {
                "hashes": hashes,
                "rarity": np.array([round(255 * rarity(words[i])) for i in first], np.uint8),
            }
        )

    def state(self) -> State:
        return self._state

    def restore(self, state: State) -> None:
        self._state, self._rarity = state, np.append(state["rarity"], 255) / 255

    def transform(self, pairs: Pairs) -> np.ndarray:
        read, values = plain_sequences(pairs.texts), np.zeros((len(pairs), len(self.columns)))
        words = read.vocabulary
        stems = numbered(map(_stem, words))[read.ids]
        is_number = np.array([as_figure(word)[0].isdigit() for word in words], dtype=bool)
        weights = (
            np.where(
                is_number, 0.7, self._rarity[look_up(self._state["hashes"], word_hashes(words))]
            )
            ** 2
        )
        flags = (
            [word not in PLAIN_STOP_WORDS for word in words],
            is_number,
            [word in NEGATORS for word in words],
        )
        traits = np.array([weights, *flags], dtype=np.float32)
        for rows, a, b in grids(read, pairs):
            equal, per_text, negated = equal_keys(stems, a, b), [], []
            for (places, real), unmatched in ((a, ~equal.any(axis=2)), (b, ~equal.any(axis=1))):
                own = traits[:, read.ids[places]] * real
                total, missing = (
                    own.sum(axis=2, dtype=float),
                    (own * unmatched).sum(axis=2, dtype=float),
                )
                shares = 1 - ratios(missing[:2], total[:2])
                counts = np.log1p([real.sum(axis=1), missing[2], total[2]])
                per_text.append(
                    [*shares, np.log1p(missing[0]), (own[0] * unmatched).max(axis=1), *counts]
                )
                negated.append(total[3] > 0)
            ordered = np.sort(per_text, axis=0).transpose(2, 1, 0).reshape(len(rows), -1)
            negation = negated[0] != negated[1], negated[0] & negated[1]
            values[rows] = np.column_stack([ordered, bigram_dice(equal, a, b), *negation])
        return values
