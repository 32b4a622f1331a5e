"""Runs of words that another record may write as one word: glued together, as an acronym, or as a
product.
"""

from typing import NamedTuple

import numpy as np

from assin_sts.features.records.records import Records
from assin_sts.features.records.relations import Relation
from assin_sts.features.records.vocabulary import Kind, Vocabulary
from assin_sts.runtime.arrays import look_up

_LONGEST_GLUED, _LONGEST_ACRONYM = 5, 7  # in words
_BASE = 1_000_003


class Spans(NamedTuple):
    """The runs that spell a word of the vocabulary, sorted by record.

    Places count from the record's first token.
    """

    starts: np.ndarray  # record `i` has the spans from `starts[i]` to `starts[i + 1]`
    first: np.ndarray
    last: np.ndarray
    word: np.ndarray
    relation: np.ndarray


class SpanFinder:
    """A word's hash is a polynomial in its letters, so the hash of two glued words follows from
    their own hashes.
    """

    def __init__(self, vocabulary: Vocabulary, with_numerals: bool = True) -> None:
        """A numeral such as `ii` equals a number, so it lets one record's words change another
        record's spans.
        """
        self._vocabulary = vocabulary
        self._hash = np.zeros(len(vocabulary), dtype=np.uint64)
        self._shift = np.ones(len(vocabulary), dtype=np.uint64)
        letters = np.array(vocabulary.words.tolist() or [""], dtype=str)
        for codes in letters.view(np.uint32).reshape(len(letters), -1).T[:, : len(vocabulary)]:
            step = np.where(codes > 0, _BASE, 1).astype(np.uint64)
            self._hash, self._shift = self._hash * step + codes, self._shift * step
        allowed = (vocabulary.kind != Kind.STOP) & (
            with_numerals | (vocabulary.kind != Kind.NUMBER)
        )
        targets = np.flatnonzero(vocabulary.is_spelled & allowed)
        self._targets = targets[np.argsort(self._hash[targets])]
        self._target_hashes = self._hash[self._targets]
        self._filter = np.zeros(1 << 22, dtype=bool)  # rules out most runs before the slower search
        self._filter[self._bucket(self._target_hashes)] = True

    @staticmethod
    def _bucket(hashes: np.ndarray) -> np.ndarray:
        return (hashes * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(42)).astype(np.intp)

    def find(self, records: Records) -> Spans:
        words, vocabulary = records.word, self._vocabulary
        content = np.flatnonzero(
            (vocabulary.kind[words] != Kind.STOP) & vocabulary.is_spelled[words]
        )
        initials = vocabulary.first_letter[words[content]].astype(np.uint64)
        every = np.arange(len(words))
        found = [
            *self._runs(
                records,
                every,
                self._hash[words],
                self._shift[words],
                _LONGEST_GLUED,
                Relation.GLUED,
            ),
            *self._runs(
                records,
                content,
                initials,
                np.full_like(initials, _BASE),
                _LONGEST_ACRONYM,
                Relation.ACRONYM,
            ),
            self._products(records),
        ]
        first, last, word, relation = np.hstack(found)
        order = np.argsort(first, kind="stable")
        owners = records.owner[first[order]]
        starts, offsets = (
            np.searchsorted(owners, np.arange(len(records) + 1)),
            records.starts[owners],
        )
        return Spans(
            starts, first[order] - offsets, last[order] - offsets, word[order], relation[order]
        )

    def _products(self, records: Records) -> np.ndarray:
        """A pack of `3 x 10` is a pack of 30."""
        vocabulary, words = self._vocabulary, records.word
        numbers = np.flatnonzero(
            ((vocabulary.kind == Kind.NUMBER) & (vocabulary.dimension == 0))[words]
        )
        first, last = numbers[:-1], numbers[1:]
        packs = (words[last - 1] == vocabulary.index.get("x", -1)) & (
            last - first <= _LONGEST_ACRONYM
        )
        found = []
        for i, j in zip(
            *(
                places[packs & (records.owner[first] == records.owner[last])]
                for places in (first, last)
            ),
            strict=True,
        ):
            a, b = vocabulary.words[words[[i, j]]]
            if (
                a.isdecimal()
                and b.isdecimal()
                and (product := str(int(a) * int(b))) in vocabulary.index
            ):
                found.append((i, j, vocabulary.index[product], Relation.FIGURE))
        return np.array(found, dtype=int).reshape(-1, 4).T

    def _runs(
        self,
        records: Records,
        places: np.ndarray,
        hashes: np.ndarray,
        shifts: np.ndarray,
        longest: int,
        relation: int,
    ) -> list[np.ndarray]:
        found, joined, owners = [], hashes, records.owner[places]
        for extra in range(1, longest):
            joined = joined[:-1] * shifts[extra:] + hashes[extra:]
            hits = np.flatnonzero(
                self._filter[self._bucket(joined)] & (owners[:-extra] == owners[extra:])
            )
            targets = look_up(self._target_hashes, joined[hits])
            hits, words = hits[targets >= 0], self._targets[targets[targets >= 0]]
            found.append(
                np.array([places[hits], places[hits + extra], words, np.full(len(hits), relation)])
            )
        return found
