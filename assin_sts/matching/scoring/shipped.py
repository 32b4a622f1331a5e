"""The matcher's files in the package: two networks, the blend for sentences, and a table of Portuguese words."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from assin_sts.data import FOLDER
from assin_sts.features.base import unpack_words
from assin_sts.matching.scoring.network import ListNetwork, Rated
from assin_sts.runtime.weights import under

SHIPPED = FOLDER / "matcher"
WORDS, NETWORKS, MANIFEST = "words.safetensors", "networks.safetensors", "matcher.json"
VERSION = 2
_STEM_SIZES = (9, 7, 6, 5)


@dataclass(frozen=True, eq=False)
class WordTable:
    """Frequent words, without accents. The arrays have one more row, of zeros, for unknown words."""

    rows: dict[str, int]
    frequency: np.ndarray
    vectors: np.ndarray  # unit vectors times 127, in int8

    def find(self, words: list[str]) -> np.ndarray:
        return np.array([self.rows.get(word, -1) for word in words], dtype=np.intp)

    @cached_property
    def _by_stem(self) -> dict[str, int]:
        """The most frequent word with each beginning."""
        pairs = reversed(self.rows.items())
        return {word[:size]: row for word, row in pairs for size in _STEM_SIZES if len(word) >= size}

    def find_by_stem(self, words: list[str]) -> np.ndarray:
        """For a rare word such as `ensacador`, a frequent word with the longest same beginning."""
        stems = self._by_stem
        found = (next((stems[word[:size]] for size in _STEM_SIZES if word[:size] in stems), -1) for word in words)
        return np.fromiter(found, np.intp, len(words))


@dataclass(frozen=True, eq=False)
class Networks:
    first_pass: ListNetwork  # reads the pair features alone, to find the seed matches of a table
    second_pass: ListNetwork  # also reads what those matches say about the table
    sentence_weights: dict[str, float]

    def rate(self, columns: Mapping[str, np.ndarray], lists: np.ndarray) -> Rated:
        """The mean of both networks' log odds. On unfamiliar tables, it does better than either of them."""
        first, second = self.first_pass.rate(columns, lists), self.second_pass.rate(columns, lists)
        return Rated((first.partner + second.partner) / 2, (first.same + second.same) / 2, second.hidden)


@cache
def word_table() -> WordTable:
    arrays = load_file(SHIPPED / WORDS)
    rows = {word: row for row, word in enumerate(unpack_words(arrays["words"]))}
    return WordTable(rows, np.append(arrays["frequency"], 0), np.pad(arrays["vectors"], ((0, 1), (0, 0))))


@cache
def load_networks(folder: Path = SHIPPED) -> Networks:
    arrays, manifest = load_file(folder / NETWORKS), json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    first, second = (
        ListNetwork(manifest["inputs"][name], under(name, arrays)) for name in ("first_pass", "second_pass")
    )
    return Networks(first, second, manifest["sentence_weights"])
