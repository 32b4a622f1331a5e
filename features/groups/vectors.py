"""Weighted means of word vectors, and the Word Mover's Distance."""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any
from unittest.mock import patch

import numpy as np

from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.features.word_counts import WordCounts
from assin_sts.text.normalisation import is_content, words
from assin_sts.text.pairs import Pairs
from assin_sts.text.sequences import word_sequences

_SIF_SMOOTHING = 1e-3
_FARTHEST = 2.0  # two unit vectors


@cache
def _transport() -> Any:
    """POT would import every framework that is installed, which takes seconds."""
    frameworks = ("PYTORCH", "TENSORFLOW", "JAX", "CUPY")
    with patch.dict(os.environ, {f"POT_BACKEND_DISABLE_{name}": "1" for name in frameworks}):
        from ot.lp.emd_wrap import emd_c
    return emd_c


def movers_distance(a: np.ndarray, b: np.ndarray) -> float:
    """Kusner et al. (2015). Each text has a unit vector for each of its words."""
    if not len(a) or not len(b):
        return _FARTHEST * (len(a) != len(b))
    costs = np.sqrt(np.maximum(2 - 2 * a @ b.T, 0))
    masses = np.full(len(a), 1 / len(a)), np.full(len(b), 1 / len(b))
    return float(_transport()(*masses, costs, 10_000_000, 1)[1])


class Vectors(WordCounts):
    name = "vectors"
    columns = ("idf_mean_cosine", "sif_cosine", "movers_distance")
    description = "IDF-weighted and SIF means of word vectors, and the Word Mover's Distance"
    needs = ("vectors",)

    def fit(self, texts: Sequence[str]) -> None:
        """SIF (Arora et al. 2017) removes the direction that the training texts have in common."""
        super().fit(texts)
        means = self._means(texts)[1]
        common = {"common": np.linalg.eigh(means.T @ means)[1][:, -1].copy()}
        self.restore(self.state() | common)

    def _means(self, texts: Sequence[str]) -> list[np.ndarray]:
        read = word_sequences(texts)
        counts, vectors = read.counts(float), self.word_vectors(read.vocabulary).astype(float)
        sif = _SIF_SMOOTHING / (_SIF_SMOOTHING + self.frequency(read.vocabulary))
        sums = (
            counts @ (vectors * weights[:, None]) for weights in (self.idf(read.vocabulary), sif)
        )
        return [own / np.maximum(read.lengths, 1)[:, None] for own in sums]

    def transform(self, pairs: Pairs) -> np.ndarray:
        by_idf, by_sif = self._means(pairs.texts)
        common = self._state["common"]
        means = map(unit_rows, (by_idf, by_sif - np.outer(by_sif @ common, common)))
        cosines = [np.vecdot(own[pairs.a], own[pairs.b]) for own in means]
        read = word_sequences(pairs.texts)
        vectors = unit_rows(self.word_vectors(read.vocabulary).astype(float))
        is_kept = np.array(list(map(is_content, read.vocabulary)), dtype=bool)
        texts = [ids[is_kept[ids]] for ids in np.split(read.ids, read.starts[1:])]
        distances = [
            movers_distance(vectors[texts[i]], vectors[texts[j]]) for i, j in pairs.indices()
        ]
        return np.column_stack([*cosines, distances])

    def known_words(self, text: str) -> dict[str, bool]:
        return self._provider.vectors.knows(words(text))
