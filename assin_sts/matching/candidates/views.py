"""Records as sparse vectors: by their words, their spelling, their pairs of words, and their
acronyms.

Features are hashed into columns, so a new row needs no dictionary.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations, product
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from assin_sts.features.records.records import Records
from assin_sts.features.records.vocabulary import Kind
from assin_sts.matching.hashes import combined
from assin_sts.matching.tokens import Words
from assin_sts.runtime.cores import in_threads
from assin_sts.text.normalisation import fold

_PART = 10_000  # records, or pairs
_BOILERPLATE = 0.4
_ACRONYM_SIZES = range(3, 7)
# For each ASCII character, a number from 1 to 36 if it is a letter or a digit. Other characters
# share 37 to 63.
_SYMBOLS = np.array(
    ["0123456789abcdefghijklmnopqrstuvwxyz".find(chr(code)) + 1 for code in range(128)], np.int32
)


@dataclass(frozen=True, eq=False)
class ViewInput:
    """What the views read."""

    texts: list[str]
    records: Records
    words: Words
    width: int  # the number of columns, which is a power of 2
    is_query: bool
    # Each has, for each word, the hash of another sound to look for, or 0.
    corrections: Sequence[np.ndarray] = ()

    def counts(self, rows: np.ndarray, keys: np.ndarray, values: np.ndarray | None = None) -> Any:
        """A feature counts once in a record."""
        codes = rows.astype(np.int64) * self.width + (keys & (self.width - 1))
        order = np.argsort(codes, kind="stable")
        first = order[np.diff(codes[order], prepend=-1) > 0]
        starts = np.searchsorted(rows[first], np.arange(len(self.texts) + 1)).astype(np.int32)
        data = (
            np.ones(len(first), np.float32) if values is None else values[first].astype(np.float32)
        )
        return csr_array(
            (data, (codes[first] % self.width).astype(np.int32), starts),
            (len(self.texts), self.width),
        )

    def part(self, start: int) -> "ViewInput":
        records = np.arange(start, min(start + _PART, len(self.texts)))
        return replace(
            self, texts=self.texts[start : start + _PART], records=self.records.take(records)
        )

    @cached_property
    def word_counts(self) -> Any:
        records = self.records
        weights = np.where(self.words.vocabulary.is_content, 1, _BOILERPLATE)[records.word]
        keys = self.words.search_keys[:, records.word].ravel()
        return self.counts(np.tile(records.owner, 2), keys, np.tile(weights, 2))


def views_of(source: ViewInput, names: Sequence[str]) -> dict[str, Any]:
    """Each view's counts. A large table is read in parts, which keeps the memory low."""

    def counted(part: ViewInput) -> list[Any]:
        return [VIEWS[name](part) for name in names]

    if len(source.texts) <= _PART:
        return dict(zip(names, counted(source), strict=True))
    parts = list(in_threads(counted, map(source.part, range(0, len(source.texts), _PART))))
    return {name: vstack([part.pop(0) for part in parts], format="csr") for name in names}


def _word_pairs(source: ViewInput) -> Any:
    """Content words that are next to each other, or have one word between them.

    Such pairs are nearly always rare.
    """
    vocabulary, records, rows, keys = source.words.vocabulary, source.records, [], []
    tokens = np.flatnonzero(vocabulary.is_content[records.word])
    owners, words = records.owner[tokens], records.word[tokens]
    sounds = source.words.sounds[words]
    for gap in (1, 2):
        near = np.flatnonzero(owners[:-gap] == owners[gap:])
        rows.append(owners[near])
        keys.append(combined(sounds[near] + sounds[near + gap], 0))
        for corrected, (own, other) in product(
            source.corrections, permutations((near, near + gap))
        ):
            mistyped = np.flatnonzero(meant := corrected[words[own]])
            rows.append(owners[own[mistyped]])
            keys.append(combined(meant[mistyped] + sounds[other[mistyped]], 0))
    return source.counts(np.concatenate(rows), np.concatenate(keys)) + source.word_counts


def _spelling(source: ViewInput) -> Any:
    """The character trigrams of each text's words, as they were typed, with capitals, accents and
    marks aside.
    """
    padded = [f" {fold(text)} " for text in source.texts]
    points = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), np.uint32)
    symbols, others = _SYMBOLS.take(points, mode="clip"), np.flatnonzero(points >= 128)
    symbols[others] = 37 + points[others] % 27
    # A trigram whose middle is a space belongs to no word.
    inside = np.flatnonzero(symbols[1:-1])
    codes = symbols[inside] << 12 | symbols[inside + 1] << 6 | symbols[inside + 2]
    starts = np.searchsorted(inside, np.cumsum([0, *map(len, padded)])).astype(np.int32)
    counts = csr_array((np.ones(len(codes), np.float32), codes, starts), (len(padded), 1 << 18))
    counts.sum_duplicates()
    return counts


def _acronyms(source: ViewInput) -> Any:
    """A word of one side shares a column with the initials that start a segment of the
    other side.
    """
    vocabulary, records = source.words.vocabulary, source.records
    tokens = np.flatnonzero((vocabulary.is_spelled & (vocabulary.kind != Kind.STOP))[records.word])
    segment, initials = (
        records.opens_segment.cumsum()[tokens],
        vocabulary.first_letter[records.word[tokens]] & 127,
    )
    short = [word if len(word) in _ACRONYM_SIZES else "" for word in vocabulary.words]
    letters = np.array(
        [int.from_bytes(word.encode("ascii", "ignore")) for word in short], np.int64
    )[records.word]
    rows, keys = (
        [records.owner[letters > 0]],
        [combined(letters[letters > 0], int(source.is_query))],
    )
    starts = np.flatnonzero(np.diff(segment, prepend=-1))
    code = np.zeros(len(starts), np.int64)
    for step in range(_ACRONYM_SIZES[-1]):
        goes_on = np.append(segment, [-1] * _ACRONYM_SIZES[-1])[starts + step] == segment[starts]
        starts, code = starts[goes_on], code[goes_on] << 8 | initials[starts[goes_on] + step]
        if step + 1 in _ACRONYM_SIZES:
            rows.append(records.owner[tokens[starts]])
            keys.append(combined(code, int(not source.is_query)))
    return source.counts(np.concatenate(rows), np.concatenate(keys))


VIEWS: dict[str, Callable[[ViewInput], Any]] = {
    "words": lambda source: source.word_counts,
    "spelling": _spelling,
    "word_pairs": _word_pairs,
    "acronyms": _acronyms,
}


def shares(counts: Any) -> np.ndarray:
    """For each column, the share of rows that have it."""
    # There are millions of columns, so they are changed in place.
    rows = np.ones(counts.shape[1], np.float32)
    np.add.at(rows, counts.indices, np.float32(1))
    return np.divide(rows, counts.shape[0] + 20, out=rows)


def tf_idf(counts: Any, share: np.ndarray) -> Any:
    """Unit rows, in place of the counts."""
    for first in range(0, counts.shape[0], _PART):
        starts = counts.indptr[first : first + _PART + 1]
        data, columns = (one[starts[0] : starts[-1]] for one in (counts.data, counts.indices))
        data[:] = np.sqrt(data) * (0.5 - np.log(share[columns]))
        data /= np.repeat(np.sqrt(row_sums(data**2, starts - starts[0])), np.diff(starts))
    return counts


def row_sums(data: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """A row's sum is the same to the last bit wherever the row stands, so that ties do not depend
    on the batch.
    """
    sums, filled = np.zeros(len(starts) - 1, data.dtype), np.flatnonzero(np.diff(starts))
    sums[filled] = np.add.reduceat(data, starts[filled])
    return sums


def cosines(queries: Any, items: Any, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    def measure(start: int) -> np.ndarray:
        product = queries[left[start : start + _PART]].multiply(items[right[start : start + _PART]])
        return row_sums(product.data, product.indptr)

    return np.concatenate(
        [np.empty(0, np.float32), *in_threads(measure, range(0, len(left), _PART))]
    )
