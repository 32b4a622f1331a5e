"""Whether one text's own words are more general than the other's: `gato` entails `animal`, and not
the reverse.
"""

from functools import cache
from typing import ClassVar, NamedTuple

import numpy as np

from assin_sts.features.groups.wordnet import WordNet
from assin_sts.text.normalisation import lemmatise
from assin_sts.text.pairs import Pairs

_RELATIONS = ("synonyms", "more_general", "more_specific", "unrelated")


class _Word(NamedTuple):
    senses: set[int]
    above: set[int]  # the hypernyms of its senses, at any distance


class Hypernyms(WordNet):
    name = "hypernyms"
    columns: ClassVar[tuple[str, ...]] = tuple(
        f"{side}_{relation}" for side in "ab" for relation in _RELATIONS
    )
    description = (
        "for entailment: each text's unshared words that are synonyms, "
        "hypernyms or hyponyms of the other's"
    )
    directional = True

    def _word(self, synsets: frozenset[int]) -> _Word:
        starts, ancestors = self._index["synset_starts"], self._index["link_ancestor"]
        chains = [ancestors[starts[synset] : starts[synset + 1]].tolist() for synset in synsets]
        return _Word(
            {chain[0] for chain in chains}, {above for chain in chains for above in chain[1:]}
        )

    def transform(self, pairs: Pairs) -> np.ndarray:
        return np.log1p(self.counts(pairs)).reshape(len(pairs), len(self.columns))

    def counts(self, pairs: Pairs) -> np.ndarray:
        """(pairs, sides, relations)"""
        read = cache(self._word)
        texts = [
            {
                lemmatise(word): read(frozenset(synsets))
                for word, synsets in sorted(self._synsets(text).items())
            }
            for text in pairs.texts
        ]
        counts = np.zeros((len(pairs), 2, len(_RELATIONS)))
        for row, (i, j) in enumerate(pairs.indices()):
            for side, (own, other) in enumerate(((texts[i], texts[j]), (texts[j], texts[i]))):
                theirs = [word for lemma, word in other.items() if lemma not in own]
                senses, above = (set().union(*(word[part] for word in theirs)) for part in (0, 1))
                for word in (word for lemma, word in own.items() if lemma not in other):
                    holds = [word.senses & senses, word.senses & above, word.above & senses, True]
                    counts[
                        row, side, next(place for place, found in enumerate(holds) if found)
                    ] += 1
        return counts
