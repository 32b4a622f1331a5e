"""The cosine between mean word vectors, as in de Souza et al. (2020)."""

import numpy as np

from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.features.base import FeatureGroup, ratios
from assin_sts.text.normalisation import tokenise
from assin_sts.text.pairs import Pairs
from assin_sts.text.sequences import token_sequences


class Embedding(FeatureGroup):
    name = "embedding"
    columns = ("embedding_cosine", "embedding_coverage")
    description = "cosine between the two texts' mean word vectors"
    needs = ("vectors",)

    def transform(self, pairs: Pairs) -> np.ndarray:
        texts = token_sequences(pairs.texts)
        counts, (vectors, known) = (
            texts.counts(float),
            self._provider.vectors.lookup(texts.vocabulary),
        )
        means, found = unit_rows(counts @ vectors), counts @ known
        coverage = ratios(
            found[pairs.a] + found[pairs.b], texts.lengths[pairs.a] + texts.lengths[pairs.b]
        )
        return np.column_stack([(means[pairs.a] * means[pairs.b]).sum(axis=1), coverage])

    def known_words(self, text: str) -> dict[str, bool]:
        return self._provider.vectors.knows(tokenise(text))
