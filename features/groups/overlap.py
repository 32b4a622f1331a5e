"""Character n-grams and weighted word overlap."""

import math
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from assin_sts.features.base import FeatureGroup, State, ratios, smaller_and_larger
from assin_sts.text.normalisation import fold, is_content, lemmatise, rarity, words
from assin_sts.text.pairs import Pairs
from assin_sts.text.sequences import Sequences, present, spread, word_sequences

_BUCKETS = 1 << 18  # frequencies are kept by hash, so that the state holds no text
_UNKNOWN = 1.0


@lru_cache(maxsize=1 << 18)
def _grams(word: str) -> bytes:
    """The word's character n-grams, as 32-bit hashes."""
    padded = f" {fold(word)} "
    grams = [padded[i : i + size] for size in (2, 3, 4) for i in range(len(padded) - size + 1)]
    return np.array([zlib.crc32(gram.encode()) for gram in grams], dtype=np.uint32).tobytes()


@lru_cache(maxsize=1 << 18)
def _traits(word: str) -> tuple[int, float, bool]:
    """A word's stem, its rarity, and whether it is a content word.

    A stem is the hash of the lemma's first six letters, which also join `investigar` to
    `investigação`.
    """
    stem = zlib.crc32(b"#" + (fold(lemmatise(word))[:6] if word.isalpha() else word).encode())
    return stem, rarity(word), is_content(word)


def _gram_sets(texts: Sequences) -> tuple[Any, np.ndarray]:
    """Which n-grams each text has, and their hashes."""
    by_word, hashes = spread(list(map(_grams, texts.vocabulary)))
    return present(texts.counts(float) @ by_word), hashes


def _bags(
    texts: int, owners: np.ndarray, keys: np.ndarray, weights: np.ndarray | None = None
) -> Any:
    """A sparse row for each text. Where a text has a key twice, the first weight stands."""
    from scipy.sparse import csr_array

    width = int(keys.max(initial=0)) + 1
    cells, first = np.unique(owners * width + keys, return_index=True)
    values = np.ones(len(cells)) if weights is None else weights[first]
    return csr_array(
        (values, cells % width, np.searchsorted(cells, np.arange(texts + 1) * width)),
        (texts, width),
    )


def _stem_bags(texts: Sequences, idf: np.ndarray) -> list[Any]:
    """Stems by IDF, stems by rarity, the stems of content words, and bigrams of stems."""
    hashes, rarities, content = (
        np.array(list(map(_traits, texts.vocabulary)), dtype=float).reshape(-1, 3).T
    )
    hashes, stems = np.unique(hashes.astype(np.int64), return_inverse=True)
    size, owners, ids = len(texts.lengths), texts.owners, texts.ids
    # Of a text's words that share a stem, the last in the alphabet gives the rarity.
    backwards = np.argsort(
        sorted(range(len(stems)), key=texts.vocabulary.__getitem__, reverse=True)
    )
    order, kept = np.argsort(backwards[ids], kind="stable"), content[ids] > 0
    before, after = (
        np.insert(stems[ids] + 1, edges, 0) for edges in (texts.starts[:-1], texts.starts[1:])
    )
    couples = np.unique(before * (len(hashes) + 1) + after, return_inverse=True)[1]
    return [
        _bags(size, owners, stems[ids], idf[hashes % _BUCKETS][stems[ids]]),
        _bags(size, owners[order], stems[ids[order]], rarities[ids[order]] ** 2),
        _bags(size, owners[kept], stems[ids[kept]]),
        _bags(size, np.repeat(np.arange(size), texts.lengths + 1), couples),
    ]


class Overlap(FeatureGroup):
    name = "overlap"
    columns = (
        *(
            f"{bag}_{side}"
            for bag in ("ngram", "ngram_idf", "idf", "rarity", "content")
            for side in ("min", "max")
        ),
        "bigram_dice",
        "unshared_min",
        "unshared_max",
        "length_min",
        "length_max",
    )
    description = "shared character n-grams and lemmas, weighted by IDF and by rarity"

    def fit(self, texts: Sequence[str]) -> None:
        counts = np.zeros(_BUCKETS)
        for tokens in map(words, texts):
            stems = np.array([_traits(word)[0] for word in tokens], dtype=np.uint32)
            counts[
                np.append(np.frombuffer(b"".join(map(_grams, tokens)), np.uint32), stems) % _BUCKETS
            ] += 1
        # A training text counts itself, and a new one does not: the floor gives both the same
        # weights.
        idf = np.log((len(texts) + 5) / np.maximum(counts, 4)) / math.log((len(texts) + 5) / 4)
        self.restore({"idf": np.maximum(np.round(idf * 255), 1).astype(np.uint8)})

    def state(self) -> State:
        return {"idf": self._levels}

    def restore(self, state: State) -> None:
        self._levels = state["idf"]
        self._idf = state["idf"] / 255

    def transform(self, pairs: Pairs) -> np.ndarray:
        texts = word_sequences(pairs.texts)
        grams, hashes = _gram_sets(texts)
        weights = np.column_stack([np.ones(len(hashes)), self._idf[hashes % _BUCKETS] ** 2])
        bags = _stem_bags(texts, self._idf)
        shared = [grams[pairs.a].multiply(grams[pairs.b]) @ weights]
        both = np.column_stack(
            shared + [bag[pairs.a].minimum(bag[pairs.b]).sum(axis=1) for bag in bags]
        )
        totals = np.column_stack([grams @ weights, *(bag.sum(axis=1) for bag in bags)])
        totals = smaller_and_larger(totals, pairs).reshape(len(pairs), -1, 2)
        return np.column_stack(
            [
                ratios(both[:, :5, None], totals[:, :5, ::-1]).reshape(len(pairs), -1),
                ratios(2 * both[:, 5], totals[:, 5].sum(axis=1)),
                np.log1p(np.maximum(totals[:, 3] - both[:, 3:4], 0)),
                smaller_and_larger(np.log1p(texts.lengths), pairs),
            ]
        )

    def known_words(self, text: str) -> dict[str, bool]:
        return {word: rarity(word) < _UNKNOWN for word in words(text)}
