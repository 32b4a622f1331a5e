"""The WordNet measures, with lemmas of several words: `fim de semana` is one entry, and not `fim`
and `semana`.
"""

from collections.abc import Sequence

from assin_sts.features.base import State
from assin_sts.features.groups.wordnet import WordNet
from assin_sts.features.wordnet_index import wordnet_index
from assin_sts.text.normalisation import is_content, lemmatise, tokenise

_LONGEST = 5  # words


class Phrases(WordNet):
    name = "phrases"
    columns = (
        "phrase_wu_palmer",
        "phrase_leacock_chodorow",
        "phrase_path_similarity",
        "phrase_coverage",
    )
    description = (
        "the wordnet group's measures, with lemmas of several words such as `fim de semana`"
    )

    def fit(self, texts: Sequence[str]) -> None:
        self.restore(wordnet_index(with_phrases=True))

    def restore(self, state: State) -> None:
        super().restore(state)
        self._openers = {entry.partition(" ")[0] for entry in self._lexicon if " " in entry}

    def _synsets(self, text: str) -> dict[str, set[int]]:
        """From left to right, the longest entry wins."""
        tokens, place = tokenise(text), 0
        found: dict[str, set[int]] = {}
        while place < len(tokens):
            may_open = not self._openers.isdisjoint({tokens[place], lemmatise(tokens[place])})
            sizes = range(min(_LONGEST if may_open else 1, len(tokens) - place), 0, -1)
            for size in sizes:
                words = tokens[place : place + size]
                synsets = self._look_up(words) if any(map(is_content, words)) else None
                if synsets or size == 1:
                    found |= {} if synsets is None else {" ".join(words): synsets}
                    place += size
                    break
        return found

    def _look_up(self, words: Sequence[str]) -> set[int]:
        """As written, with the first word's lemma (`fins de semana`), and with every word's (`ursos
        polares`).
        """
        forms = words, [lemmatise(words[0]), *words[1:]], map(lemmatise, words)
        return {synset for form in forms for synset in self._lexicon.get(" ".join(form), ())}
