"""Soft word alignment: each word takes the closest word vector of the other text."""

import numpy as np

from assin_sts.embeddings.words.vectors import number_tokens
from assin_sts.features.base import FeatureGroup
from assin_sts.text.normalisation import rarity, words
from assin_sts.text.pairs import Pairs


class Alignment(FeatureGroup):
    name = "alignment"
    columns = ("aligned_min", "aligned_max", "worst_gap_min", "worst_gap_max")
    description = "how well each word finds a partner among the other text's word vectors"
    needs = ("vectors",)

    def transform(self, pairs: Pairs) -> np.ndarray:
        vocabulary, texts = number_tokens(map(words, pairs.texts))
        vectors = self._provider.vectors.directions(vocabulary).astype(float)
        weights = np.array([rarity(word) for word in vocabulary])
        rows = np.zeros((len(pairs), 4))
        for row, (i, j) in enumerate(pairs.indices()):
            if len(texts[i]) and len(texts[j]):
                cosines = vectors[texts[i]] @ vectors[texts[j]].T
                sides = [
                    (cosines.max(axis=1), weights[texts[i]]),
                    (cosines.max(axis=0), weights[texts[j]]),
                ]
                rows[row, :2] = sorted(best @ weight / weight.sum() for best, weight in sides)
                rows[row, 2:] = sorted(((1 - best) * weight).max() for best, weight in sides)
        return rows

    def known_words(self, text: str) -> dict[str, bool]:
        return self._provider.vectors.knows(words(text))
