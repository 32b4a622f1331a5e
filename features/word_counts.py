"""A base for the groups that weigh words by their frequency in the training texts."""

from collections.abc import Sequence

import numpy as np

from assin_sts.features.base import FeatureGroup, State
from assin_sts.runtime.arrays import look_up
from assin_sts.text.plain import word_hashes
from assin_sts.text.sequences import present, word_sequences

# A training text counts itself and its partner, and a new one does not: the floor gives both the
# same weights.
FLOOR = 3


class WordCounts(FeatureGroup):
    """Words are kept by hash, so that the state holds no text."""

    def fit(self, texts: Sequence[str]) -> None:
        read = word_sequences(texts)
        hashes, uses = word_hashes(read.vocabulary), present(read.counts()).sum(axis=0)
        kept = [place for place in np.argsort(hashes) if uses[place] > FLOOR]
        sizes = np.array([len(texts), max(uses.sum(), 1)], dtype=float)
        self.restore({"hashes": hashes[kept], "uses": uses[kept], "sizes": sizes})

    def state(self) -> State:
        return self._state

    def restore(self, state: State) -> None:
        self._state = state

    def _uses(self, words: Sequence[str]) -> np.ndarray:
        """The number of training texts that have each word."""
        places = look_up(self._state["hashes"], word_hashes(words))
        return np.append(self._state["uses"].astype(float), FLOOR)[places]

    def idf(self, words: Sequence[str]) -> np.ndarray:
        """With scikit-learn's smoothing."""
        texts = max(self._state["sizes"][0], FLOOR)
        return np.asarray(1 + np.log((1 + texts) / (1 + self._uses(words))))

    def frequency(self, words: Sequence[str]) -> np.ndarray:
        return np.asarray(self._uses(words) / self._state["sizes"][1])
