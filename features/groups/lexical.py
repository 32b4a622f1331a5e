"""The word overlap of de Souza et al. (2020)."""

import numpy as np

from assin_sts.features.base import FeatureGroup, ratios
from assin_sts.text.pairs import Pairs
from assin_sts.text.sequences import token_sequences


class Lexical(FeatureGroup):
    name = "lexical"
    columns = ("jaccard", "dice", "token_cosine")
    description = "Jaccard and Dice over token sets, cosine over token counts"

    def transform(self, pairs: Pairs) -> np.ndarray:
        counts = token_sequences(pairs.texts).counts(float)
        products = counts[pairs.a].multiply(counts[pairs.b])
        distinct, norms = np.diff(counts.indptr), np.sqrt(counts.multiply(counts).sum(axis=1))
        shared, sizes = np.diff(products.indptr), distinct[pairs.a] + distinct[pairs.b]
        cosines = ratios(products.sum(axis=1), norms[pairs.a] * norms[pairs.b])
        return np.column_stack([ratios(shared, sizes - shared), ratios(2 * shared, sizes), cosines])
