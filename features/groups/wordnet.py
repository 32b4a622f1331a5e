"""The three WordNet measures of de Souza et al. (2020), with the same values as NLTK."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from assin_sts.features.base import FeatureGroup, State, ratio, unpack_words
from assin_sts.features.wordnet_index import wordnet_index
from assin_sts.runtime.arrays import ranges
from assin_sts.text.normalisation import is_content, lemmatise, tokenise
from assin_sts.text.pairs import Pairs

# Words of one text that are compared at a time, to bound the memory that a long text takes.
_BLOCK = 64


class _Senses(NamedTuple):
    """The synsets of some words, and a link from each synset to each of its ancestors."""

    words: int
    word: np.ndarray  # for each synset
    taxonomy_depth: np.ndarray
    own_number: np.ndarray
    synset: np.ndarray  # for each link
    ancestor: np.ndarray
    steps: np.ndarray
    length: np.ndarray


class WordNet(FeatureGroup):
    name = "wordnet"
    columns: ClassVar[tuple[str, ...]] = (
        "wu_palmer",
        "leacock_chodorow",
        "path_similarity",
        "wordnet_coverage",
    )
    description = "Wu-Palmer, Leacock-Chodorow and path similarity in the Open Multilingual Wordnet"
    _fitted_from = ("wordnet",)

    def fit(self, texts: Sequence[str]) -> None:
        self.restore(wordnet_index())

    def state(self) -> State:
        return self._index

    def restore(self, state: State) -> None:
        self._index = state
        starts, synsets = state["word_starts"].tolist(), state["word_synsets"].tolist()
        self._lexicon = {
            w: synsets[starts[i] : starts[i + 1]]
            for i, w in enumerate(unpack_words(state["words"]))
        }
        self._least_depth, self._greatest_depth = state["ancestor_depths"].astype(int).T

    def _synsets(self, text: str) -> dict[str, set[int]]:
        # With no tagger, "toca" may be a burrow or a form of "tocar": both stand.
        return {
            word: {*self._lexicon.get(word, ()), *self._lexicon.get(lemmatise(word), ())}
            for word in tokenise(text)
            if is_content(word)
        }

    def known_words(self, text: str) -> dict[str, bool]:
        return {word: bool(synsets) for word, synsets in self._synsets(text).items()}

    def _senses(self, words: list[set[int]]) -> _Senses:
        index = self._index
        synsets = np.array([synset for word in words for synset in word])
        starts = index["synset_starts"][synsets]
        sizes = index["synset_starts"][synsets + 1] - starts
        links = ranges(starts, sizes)
        return _Senses(
            len(words),
            np.repeat(np.arange(len(words)), [len(word) for word in words]),
            index["synset_taxonomy_depth"][synsets],
            index["link_ancestor"][starts],
            np.repeat(np.arange(len(synsets)), sizes),
            index["link_ancestor"][links],
            index["link_steps"][links],
            index["link_length"][links],
        )

    def transform(self, pairs: Pairs) -> np.ndarray:
        words = [list(self._synsets(text).values()) for text in pairs.texts]
        known = [[synsets for synsets in text if synsets] for text in words]
        blocks = [
            [self._senses(text[i : i + _BLOCK]) for i in range(0, len(text), _BLOCK)]
            for text in known
        ]
        rows = np.zeros((len(pairs), 4))
        for row, (i, j) in enumerate(pairs.indices()):
            best_a, best_b = (
                [np.full((3, block.words), -np.inf) for block in blocks[k]] for k in (i, j)
            )
            for a, out_a in zip(blocks[i], best_a, strict=True):
                for b, out_b in zip(blocks[j], best_b, strict=True):
                    self._compare(a, b, out_a, out_b)
            if best_a and best_b:
                sides = [np.hstack(best) for best in (best_a, best_b)]
                sides = [side[:, np.isfinite(side[0])] for side in sides]
                if compared := sides[0].shape[1] + sides[1].shape[1]:
                    rows[row, :3] = (sides[0].mean(axis=1) + sides[1].mean(axis=1)) / 2
                    rows[row, 3] = ratio(compared, len(words[i]) + len(words[j]))
        return rows

    def _compare(self, a: _Senses, b: _Senses, best_a: np.ndarray, best_b: np.ndarray) -> None:
        """Raise each word's best values by those of its synsets against the other side's."""
        # Each meeting is two synsets and one ancestor that they share.
        links_a, links_b = np.divmod(
            np.flatnonzero(a.ancestor[:, None] == b.ancestor), len(b.ancestor)
        )
        ancestor = a.ancestor[links_a]
        distance = 1.0 + a.steps[links_a] + b.steps[links_b]
        depth = self._greatest_depth[ancestor] + 1.0
        wu_palmer = 2 * depth / (2 * depth + a.length[links_a] + b.length[links_b])
        leacock_chodorow = -np.log(distance / (2.0 * a.taxonomy_depth[a.synset[links_a]]))
        couple = a.synset[links_a] * len(b.word) + b.synset[links_b]
        for side, links, best in ((a, links_a, best_a), (b, links_b, best_b)):
            synset = side.synset[links]
            # NLTK's Wu-Palmer is not symmetric: a tie goes to the synset that it was called on.
            claim = (
                2 * self._least_depth[ancestor] + (ancestor == side.own_number[synset]) << 24
            ) + ancestor
            strongest = np.zeros(len(a.word) * len(b.word), dtype=claim.dtype)
            np.maximum.at(strongest, couple, claim)
            subsumer = claim == strongest[couple]
            word = side.word[synset]
            np.maximum.at(best[0], word[subsumer], wu_palmer[subsumer])
            np.maximum.at(best[1], word, leacock_chodorow)
            np.maximum.at(best[2], word, 1 / distance)
