"""How the words that two texts do not share are related in the wordnet."""

from collections.abc import Sequence

import numpy as np

from assin_sts.features.base import State, pack_words, ratios, unpack_words
from assin_sts.features.groups.hypernyms import Hypernyms
from assin_sts.features.wordnet_index import antonym_couples, wordnet_index
from assin_sts.text.normalisation import is_content, lemmatise, tokenise
from assin_sts.text.pairs import Pairs


class Relations(Hypernyms):
    name = "relations"
    columns = (
        "synonym_count",
        "hypernym_count",
        "antonym_count",
        "unrelated_min",
        "unrelated_max",
        "related_share",
    )
    description = "counts of the unshared words that are synonyms, hypernyms or antonyms"
    directional = False

    def fit(self, texts: Sequence[str]) -> None:
        self.restore(
            wordnet_index() | {"antonyms": pack_words(sorted(map(" ".join, antonym_couples())))}
        )

    def restore(self, state: State) -> None:
        super().restore(state)
        self._antonyms = set(unpack_words(state["antonyms"]))

    def _count_antonyms(self, a: set[str], b: set[str]) -> int:
        return sum(" ".join(sorted((x, y))) in self._antonyms for x in a - b for y in b - a)

    def transform(self, pairs: Pairs) -> np.ndarray:
        counts = self.counts(pairs)
        synonyms, more_general, more_specific, unrelated = counts.sum(axis=1).T
        lemmas = [set(map(lemmatise, filter(is_content, tokenise(text)))) for text in pairs.texts]
        antonyms = [self._count_antonyms(lemmas[i], lemmas[j]) for i, j in pairs.indices()]
        related = synonyms + more_general + more_specific
        return np.column_stack(
            [
                synonyms,
                more_general + more_specific,
                antonyms,
                np.sort(counts[:, :, -1]),
                ratios(related, related + unrelated),
            ]
        )
