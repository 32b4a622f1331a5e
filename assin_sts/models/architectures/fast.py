"""Trained static word vectors, compared as sums and word by word. No transformer runs."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count
from threading import Lock
from typing import ClassVar

import numpy as np

from assin_sts.embeddings.provider import EmbeddingProvider
from assin_sts.embeddings.sources import DISTILLED
from assin_sts.embeddings.words.vectors import WordVectors, unit_rows
from assin_sts.features.base import pack_words, unpack_words
from assin_sts.models.architectures.network import SURFACE_GROUPS, Defaults, Network
from assin_sts.runtime.weights import Weights
from assin_sts.text.normalisation import lemmatise, rarity, respell, words
from assin_sts.text.pairs import Pairs
from assin_sts.text.plain import batches_of_one_length
from assin_sts.text.sequences import Sequences, word_sequences

# The cosine, each text's coverage and each text's unaligned weight; the unaligned vectors follow.
SIGNALS = 5
_DEFAULTS = Defaults(
    SURFACE_GROUPS, 8, embeddings=DISTILLED, learning_rate=2e-3, batch_size=128, units=64
)
_CACHED_WORDS = 1 << 18


def text_words(text: str) -> tuple[str, ...]:
    """A text that has only punctuation counts as one word."""
    return words(text) or (text or " ",)


def word_inputs(vectors: WordVectors, vocabulary: Sequence[str]) -> np.ndarray:
    """Each word's vector joined with its lemma's, and then its rarity."""
    lemmas = [lemmatise(word) for word in vocabulary]
    (own, has_own), (shared, has_lemma) = vectors.lookup(vocabulary), vectors.lookup(lemmas)
    joined = unit_rows(unit_rows(own) + unit_rows(shared))
    unknown = np.flatnonzero(~has_own & ~has_lemma)
    joined[unknown] = vectors.directions([lemmas[row] for row in unknown])
    return np.column_stack([joined, [rarity(word) for word in vocabulary]]).astype(np.float32)


def vectors_and_weights(values: np.ndarray) -> np.ndarray:
    return np.column_stack(
        [unit_rows(values[:, :-1]), 0.5 + 0.5 * np.tanh(2 * values[:, -1] - 1).clip(-0.999)]
    )


class Fast(Network):
    name: ClassVar[str] = "fast"
    needs: ClassVar[tuple[str, ...]] = ("vectors",)
    trainer = "assin_sts.training.fast"
    defaults: ClassVar = {"regression": _DEFAULTS, "entailment": _DEFAULTS.for_entailment()}
    takes_teacher = True
    seconds_per_word = 1.5e-4
    chunk = 1 << 14  # much of the work is done once for each word of a chunk

    @classmethod
    def untrained_weights(cls, provider: EmbeddingProvider, seed: int) -> Weights:
        width = provider.vectors.dimensions + 1
        weights = {
            "projection": np.eye(width),
            "corrections": np.zeros((1, width)),
            "gap_reader": np.eye(width - 1, 0),
        }
        return {name: w.astype(np.float32) for name, w in weights.items()} | {
            "lemmas": pack_words([])
        }

    @cached_property
    def _rows(self) -> dict[str, int]:
        """Lemmas that have a learned correction. Row 0 corrects nothing."""
        return {
            lemma: row for row, lemma in enumerate(unpack_words(self.weights["lemmas"]), start=1)
        }

    def _table(self, vocabulary: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's unit vector, and its weight."""
        values = self._memory.rows(vocabulary)
        return np.ascontiguousarray(values[:, :-1]), values[:, -1].copy()

    @cached_property
    def _memory(self) -> "_WordCache":
        return _WordCache(self._values, len(self.weights["projection"]))

    def _values(self, vocabulary: Sequence[str]) -> np.ndarray:
        values = word_inputs(self.provider.vectors, vocabulary) @ self.weights["projection"]
        values += self.weights["corrections"][
            [self._rows.get(lemmatise(word), 0) for word in vocabulary]
        ]
        return vectors_and_weights(values)

    def spelled(self, text: str) -> str:
        return respell(text)

    def _sequences(self, texts: Sequence[str]) -> Sequences:
        read = word_sequences(texts)
        return read if read.lengths.all() else Sequences.of(map(text_words, texts))

    def _sums(self, texts: Sequence[str]) -> np.ndarray:
        table, weights = self._table((read := self._sequences(texts)).vocabulary)
        return unit_rows(read.counts() @ (table * weights[:, None]))

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        starts = range(0, len(texts), self.chunk)
        return np.vstack([self._sums(texts[start : start + self.chunk]) for start in starts])

    def comparison(self, pairs: Pairs) -> np.ndarray:
        table, weights = self._table((read := self._sequences(pairs.texts)).vocabulary)
        readings, cosine = table @ self.weights["gap_reader"], np.zeros(len(pairs))
        totals, gaps = np.zeros((2, len(pairs), 2))
        contents = np.zeros((2, len(pairs), readings.shape[1]))
        for rows in batches_of_one_length(np.maximum(read.lengths[pairs.a], read.lengths[pairs.b])):
            sides = read.padded(pairs.a[rows]), read.padded(pairs.b[rows])
            vectors, sums = [table[ids] for ids, _ in sides], []
            cosines = vectors[0] @ vectors[1].transpose(0, 2, 1)
            for side, (ids, real) in enumerate(sides):
                weight = weights[ids] * real
                missing = weight * (1 - cosines.max(axis=2 - side))
                totals[rows, side], gaps[rows, side] = weight.sum(axis=1), missing.sum(axis=1)
                contents[side, rows] = (missing[:, None] @ readings[ids])[:, 0]
                sums.append(unit_rows((weight[:, None] @ vectors[side])[:, 0]))
            cosine[rows] = np.vecdot(*sums)
        a, b = np.tanh(contents)
        if self.directed:
            return np.column_stack([cosine, 1 - gaps / totals, np.log1p(gaps), a, b])
        return np.column_stack(
            [cosine, np.sort(1 - gaps / totals), np.log1p(np.sort(gaps)), a + b, a * b]
        )

    def word_vectors(self, text: str) -> tuple[list[str], np.ndarray]:
        read = self._sequences([text])
        return [read.vocabulary[i] for i in read.ids], self._table(read.vocabulary)[0][read.ids]

    def known_words(self, text: str) -> dict[str, bool]:
        known = self.provider.vectors.knows(words(text))
        return {word: is_known or lemmatise(word) in self._rows for word, is_known in known.items()}


class _WordCache:
    """A cache of the values of recent words."""

    def __init__(self, compute: Callable[[Sequence[str]], np.ndarray], width: int) -> None:
        self._compute, self._lock = compute, Lock()
        self._places: dict[str, int] = {}
        self._values = np.empty((_CACHED_WORDS, width), dtype=np.float32)

    def rows(self, vocabulary: Sequence[str]) -> np.ndarray:
        if len(vocabulary) > _CACHED_WORDS:
            return self._compute(vocabulary)
        with self._lock:
            new = [word for word in dict.fromkeys(vocabulary) if word not in self._places]
            if len(self._places) + len(new) > _CACHED_WORDS:
                self._places, new = {}, list(dict.fromkeys(vocabulary))
            self._values[len(self._places) :][: len(new)] = self._compute(new)
            self._places.update(zip(new, count(len(self._places))))
            return self._values[list(map(self._places.__getitem__, vocabulary))]
