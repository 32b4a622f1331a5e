"""No network: the head's trees read the features alone."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from assin_sts.embeddings.words.vectors import spelling_vector, unit_rows
from assin_sts.models.architectures.fast import text_words
from assin_sts.models.architectures.network import Defaults, Network
from assin_sts.text.normalisation import rarity
from assin_sts.text.pairs import Pairs

# An epoch adds a tree, the units are its leaves, and a split does not see the dropped features.
BOOSTING = Defaults("classic", 1500, patience=100, learning_rate=0.025, units=8, dropout=0.8)
_WIDTH = 256


class Trees(Network):
    """Its vectors, which search and the alignment of words need, come from spelling alone."""

    name = "trees"
    needs = ()
    trainer = "assin_sts.training.trees"
    defaults: ClassVar = {
        "regression": BOOSTING,
        "threshold": BOOSTING,
        "entailment": BOOSTING.for_entailment("direction,hypernyms"),
    }
    tune_choices = (True,)
    unused_options = ("batch_size", "distance")
    pretrained = False
    seconds_per_word = 0

    def comparison(self, pairs: Pairs) -> np.ndarray:
        return np.zeros((len(pairs), 0))

    both_vectors = comparison

    def word_vectors(self, text: str) -> tuple[list[str], np.ndarray]:
        words = list(text_words(text))
        return words, np.array([spelling_vector(word, _WIDTH) for word in words])

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        sums = [
            np.array(list(map(rarity, words))) @ own for words, own in map(self.word_vectors, texts)
        ]
        return unit_rows(np.array(sums, dtype=np.float32))

    def known_words(self, text: str) -> None:
        """Only its features have vocabularies."""
