"""The string measures of DKPro and TakeLab: common subsequences, tiles, n-grams and TF-IDF."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
from rapidfuzz.distance import LCSseq

from assin_sts.features.base import ratio, ratios
from assin_sts.features.ngrams import ngram_matches
from assin_sts.features.word_counts import WordCounts
from assin_sts.text.normalisation import fold, lemmatise, words
from assin_sts.text.pairs import Pairs
from assin_sts.text.sequences import Sequences, word_sequences

_LONGEST_NGRAM = 4
_SHORTEST_TILE = 2  # words


def longest_common_substring(a: str, b: str) -> int:
    """Its length. Each start is tried only for a substring that is longer than the best so far."""
    longest = 0
    for start in range(len(a)):
        while start + longest < len(a) and a[start : start + longest + 1] in b:
            longest += 1
    return longest


def tiled_words(a: Sequence[str], b: Sequence[str]) -> int:
    """Greedy string tiling (Wise 1993): the words in common runs, the longest run first."""
    first, second, total = list[str | int](a), list[str | int](b), 0
    while True:
        i, j, size = SequenceMatcher(None, first, second, autojunk=False).find_longest_match()
        if size < _SHORTEST_TILE:
            return total
        first[i : i + size], second[j : j + size] = [0], [1]  # marks that match nothing
        total += size


class Strings(WordCounts):
    name = "strings"
    columns = (
        *(
            f"{measure}_{side}"
            for measure in ("subsequence", "substring", "tiles")
            for side in ("min", "max")
        ),
        *(
            f"{unit}_{size}grams"
            for unit in ("word", "lemma")
            for size in range(1, _LONGEST_NGRAM + 1)
        ),
        "word_tfidf",
    )
    description = "longest common subsequence and substring, string tiling, n-grams and TF-IDF"

    def transform(self, pairs: Pairs) -> np.ndarray:
        read = word_sequences(pairs.texts)
        lemmas = Sequences.of([lemmatise(word) for word in words(text)] for text in pairs.texts)
        dice = [
            ratios(2 * found.shared, found.in_a + found.in_b)
            for texts in (read, lemmas)
            for found in ngram_matches(texts, pairs, _LONGEST_NGRAM)
        ]
        weighted = read.counts(float).multiply(self.idf(read.vocabulary)).tocsr()
        norms = np.sqrt(weighted.multiply(weighted).sum(axis=1))
        products = weighted[pairs.a].multiply(weighted[pairs.b]).sum(axis=1)
        shares = np.array([_shares(*sorted(pair)) for pair in pairs]).reshape(len(pairs), 6)
        return np.column_stack([shares, *dice, ratios(products, norms[pairs.a] * norms[pairs.b])])


def _shares(text_a: str, text_b: str) -> list[float]:
    """Each measure, as a share of the longer text and of the shorter one."""
    a, b = fold(text_a), fold(text_b)
    characters, tokens = (len(a), len(b)), (len(words(text_a)), len(words(text_b)))
    found = [
        (LCSseq.similarity(a, b), characters),
        (longest_common_substring(a, b), characters),
        (tiled_words(words(text_a), words(text_b)), tokens),
    ]
    return [ratio(size, whole(lengths)) for size, lengths in found for whole in (max, min)]
