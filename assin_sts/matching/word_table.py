"""The shipped table of frequent Portuguese words."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from safetensors.numpy import load_file

from assin_sts.data import FOLDER
from assin_sts.features.base import unpack_words

WORDS = FOLDER / "matcher" / "words.safetensors"
_STEM_SIZES = (9, 7, 6, 5)


@dataclass(frozen=True, eq=False)
class WordTable:
    """Frequent words, without accents.

    The arrays have one more row, of zeros, for unknown words.
    """

    rows: dict[str, int]
    frequency: np.ndarray
    vectors: np.ndarray  # unit vectors times 127, in int8

    def find(self, words: list[str]) -> np.ndarray:
        return np.array([self.rows.get(word, -1) for word in words], dtype=np.intp)

    @cached_property
    def _by_stem(self) -> dict[str, int]:
        """The most frequent word with each beginning."""
        pairs = reversed(self.rows.items())
        return {
            word[:size]: row for word, row in pairs for size in _STEM_SIZES if len(word) >= size
        }

    def find_by_stem(self, words: list[str]) -> np.ndarray:
        """For a rare word such as `ensacador`, a frequent word with the longest same beginning."""
        stems = self._by_stem
        found = (
            next((stems[word[:size]] for size in _STEM_SIZES if word[:size] in stems), -1)
            for word in words
        )
        return np.fromiter(found, np.intp, len(words))


@cache
def word_table() -> WordTable:
    arrays = load_file(WORDS)
    rows = {word: row for row, word in enumerate(unpack_words(arrays["words"]))}
    return WordTable(
        rows, np.append(arrays["frequency"], 0), np.pad(arrays["vectors"], ((0, 1), (0, 0)))
    )
