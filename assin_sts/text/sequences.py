"""Many texts' tokens as arrays, so that work is done once for each distinct word, and then
in bulk.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from typing import Any

import numpy as np

from assin_sts.text.normalisation import tokenise, words


@dataclass(frozen=True, eq=False)
class Sequences:
    """Text `i` is the words `vocabulary[ids[starts[i]:starts[i + 1]]]`."""

    vocabulary: list[Any]
    ids: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, token_lists: Iterable[Sequence[Hashable]]) -> "Sequences":
        numbers: defaultdict[Hashable, int] = defaultdict(count().__next__)
        ids, starts = list[int](), [0]
        for tokens in token_lists:
            ids += map(numbers.__getitem__, tokens)
            starts.append(len(ids))
        return cls(list(numbers), np.array(ids, np.int32), np.array(starts))

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> np.ndarray:
        """Each token's text."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def counts(self, dtype: Any = np.float32) -> Any:
        """A sparse matrix with a row for each text, and a column for each word."""
        from scipy.sparse import csr_array

        shape = len(self.lengths), len(self.vocabulary)
        matrix = csr_array(
            (np.ones(len(self.ids), dtype), self.ids.copy(), self.starts.astype(np.int32)),
            shape=shape,
        )
        matrix.sum_duplicates()
        return matrix

    def places(self, texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some texts, none of them empty, as rows of token numbers that repeat the last; and which
        places are real.
        """
        lengths = self.lengths[texts, None]
        places = np.arange(lengths.max())
        return self.starts[texts, None] + np.minimum(places, lengths - 1), places < lengths

    def padded(self, texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `places`, with each token's word."""
        places, real = self.places(texts)
        return self.ids[places], real


@lru_cache(maxsize=1)  # feature groups read the same texts one after another
def _sequences(split: Any, texts: tuple[str, ...]) -> Sequences:
    return Sequences.of(map(split, texts))


def word_sequences(texts: Sequence[str]) -> Sequences:
    return _sequences(words, tuple(texts))


def token_sequences(texts: Sequence[str]) -> Sequences:
    return _sequences(tokenise, tuple(texts))


def letter_sets(words: list[str]) -> np.ndarray:
    """For each word, a bit for each letter that it has."""
    letters = np.frombuffer("".join(words).encode("utf-32-le", "replace"), np.uint32)
    starts = np.cumsum([0, *map(len, words[:-1])])
    return np.bitwise_or.reduceat(np.uint32(1) << (letters & 31), starts) if words else letters


def present(matrix: Any) -> Any:
    """A sparse matrix with 1 wherever this one has a value."""
    return type(matrix)(
        (np.ones_like(matrix.data), matrix.indices, matrix.indptr), shape=matrix.shape
    )


def spread(hashes: Sequence[bytes]) -> tuple[Any, np.ndarray]:
    """From each word's 32-bit hashes: a sparse matrix that counts them, and the hash of each of its
    columns.
    """
    from scipy.sparse import csr_array

    distinct, columns = np.unique(np.frombuffer(b"".join(hashes), np.uint32), return_inverse=True)
    starts = np.cumsum([0, *map(len, hashes)], dtype=np.int64) // 4
    cells = np.ones(len(columns), np.float32), columns.astype(np.int32), starts.astype(np.int32)
    return csr_array(cells, shape=(len(hashes), len(distinct))), distinct
