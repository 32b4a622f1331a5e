"""How often the training texts use a pair's words.

Each corpus has its own words and its own habits of rating. With this group, a head that learns from
several corpora can keep the habits of one away from texts that are not like it.
"""

from collections.abc import Sequence

import numpy as np

from assin_sts.features.base import FeatureGroup, State, ratios, smaller_and_larger
from assin_sts.text.pairs import Pairs
from assin_sts.text.plain import PLAIN_STOP_WORDS, plain_sequences, plain_words, word_hashes

_BUCKETS = 1 << 18  # counts are kept by hash, so that the state holds no text
# A training text counts itself and its partner, and a new one does not: the floor gives both one
# value.
_FLOOR = 3
_STEPS = 16  # a logarithm is kept in one byte, in sixteenths


class Familiarity(FeatureGroup):
    name = "familiarity"
    columns = ("familiarity_min", "familiarity_max")
    description = "how often the training texts use each text's words"

    def fit(self, texts: Sequence[str]) -> None:
        counts = np.zeros(_BUCKETS)
        for text in texts:
            counts[word_hashes(plain_words(text)) % _BUCKETS] += 1
        levels = np.round(_STEPS * np.log(np.maximum(counts / _FLOOR, 1)))
        self.restore({"levels": levels.clip(max=255).astype(np.uint8)})

    def state(self) -> State:
        return {"levels": self._levels}

    def restore(self, state: State) -> None:
        self._levels = state["levels"]

    def transform(self, pairs: Pairs) -> np.ndarray:
        read = plain_sequences(pairs.texts)
        is_content = np.array(
            [word not in PLAIN_STOP_WORDS for word in read.vocabulary], dtype=float
        )
        levels = is_content * self._levels[word_hashes(read.vocabulary) % _BUCKETS] / _STEPS
        totals, sizes = (
            np.bincount(read.owners, values[read.ids], len(pairs.texts))
            for values in (levels, is_content)
        )
        return smaller_and_larger(ratios(totals, sizes), pairs)
