"""The network of the shipped `fast` scorer: `Fast`, with every word's values worked out ahead of
time.
"""

from collections.abc import Sequence

import numpy as np

from assin_sts.embeddings.words.vectors import spelling_vector
from assin_sts.models.architectures.fast import Fast, vectors_and_weights
from assin_sts.runtime.arrays import look_up
from assin_sts.runtime.weights import Weights
from assin_sts.text.normalisation import fold
from assin_sts.text.plain import as_figure, plain_sequences, plain_words, word_hashes
from assin_sts.text.sequences import Sequences

_NUMBER_RARITY = 0.7


def table_rows(table: Weights, words: Sequence[str]) -> np.ndarray:
    """The forms of one lemma share a row. A word that the table lacks gets -1."""
    places = look_up(table["hashes"], word_hashes(words))
    return np.where(places < 0, -1, table["rows"][places].astype(int))


def inputs_by_spelling(words: Sequence[str], dimensions: int) -> np.ndarray:
    """For words that the table lacks: a vector, and then a rarity."""
    inputs = np.ones((len(words), dimensions + 1), dtype=np.float32)
    for row, word in enumerate(map(as_figure, words)):
        inputs[row, :-1] = spelling_vector(word, dimensions)
        inputs[row, -1] = _NUMBER_RARITY if word[0].isdigit() else 1
    return inputs


class Instant(Fast):
    name = "instant"
    needs = ()

    def _sequences(self, texts: Sequence[str]) -> Sequences:
        return plain_sequences(texts)

    def _table(self, vocabulary: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        own, rows = self.weights, table_rows(self.weights, vocabulary)
        vectors, weights = (
            own["vectors"][rows] * own["steps"][rows, None],
            own["word_weights"][rows],
        )
        unknown = np.flatnonzero(rows < 0)
        inputs = inputs_by_spelling([vocabulary[row] for row in unknown.tolist()], vectors.shape[1])
        values = vectors_and_weights(inputs @ own["projection"])
        vectors[unknown], weights[unknown] = values[:, :-1], values[:, -1]
        return vectors, weights

    def spelled(self, text: str) -> str:
        return fold(text)

    def known_words(self, text: str) -> dict[str, bool]:
        words = plain_words(text)
        return dict(zip(words, (table_rows(self.weights, words) >= 0).tolist(), strict=True))
