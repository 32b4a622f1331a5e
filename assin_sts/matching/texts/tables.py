"""Two tables' texts, ready to be compared, with what each word's rarity in them says."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.features.records.records import Records, TextColumn, read_records
from assin_sts.features.records.spans import SpanFinder, Spans
from assin_sts.features.records.vocabulary import Kind, Vocabulary
from assin_sts.matching.texts.shipped import WordTable
from assin_sts.runtime.arrays import distinct, opens_group

_PRIOR_ROWS = 50  # the general frequency of a word counts as much as this many rows of the table
_WORDS_IN_A_ROW = 8
_RAREST = 1e-4  # the share of rows that an unknown word is expected in
_SHARE_OF_ROWS = {Kind.LETTER: 0.02, Kind.STOP: 0.2, Kind.LEGAL_FORM: 0.2, Kind.BANK: 0.03}
_BOILERPLATE_WEIGHT = 0.3


@dataclass(frozen=True, eq=False)
class TextSide:
    records: Records
    spans: Spans
    rows_with: np.ndarray  # for each word, the number of records that have it
    texts: list[str]  # each record's cells, joined
    compact: np.ndarray  # each record's content words, joined with no spaces


class TextTables:
    """Arrays that are not in `left` or `right` have a value for each word, unless stated."""

    def __init__(self, left: Sequence[TextColumn], right: Sequence[TextColumn] | None, words: WordTable) -> None:
        """With no `right`, the table is compared with itself."""
        self.is_self_join = right is None
        self.fields = 1 + max(column.field for column in (*left, *(right or ())))
        self.vocabulary, records = read_records(left, *([] if right is None else [right]))
        finder = SpanFinder(self.vocabulary)
        sides = [
            self._side(table, columns, finder) for table, columns in zip(records, (left, right or left), strict=False)
        ]
        self.left, self.right = sides[0], sides[-1]

        known = words.find(self.vocabulary.words.tolist())
        expected = _expected_share(self.vocabulary, words.frequency[known])
        rarity_left, rarity_right = (_rarity(side, expected) for side in (self.left, self.right))
        scale = np.where(self.vocabulary.is_content, 1, _BOILERPLATE_WEIGHT).astype(np.float32)
        self.weight = scale * rarity_right  # how much a shared word narrows the search
        self.weight_if_lone = scale * np.minimum(rarity_left, rarity_right)  # low for either table's boilerplate
        self.general_rarity = (np.log(expected) / np.log(_RAREST)).astype(np.float32) * self.vocabulary.is_content
        self.is_frequent = (known >= 0) & (self.vocabulary.kind == Kind.WORD)
        known[known < 0] = words.find_by_stem(self.vocabulary.words[known < 0].tolist())
        has_vector = (known >= 0) & (self.vocabulary.kind == Kind.WORD)
        self.vector_row = np.where(has_vector, has_vector.cumsum(), 0)  # row 0 is zeros
        self.vectors = unit_rows(words.vectors[np.append(-1, known[has_vector])].astype(np.float32))

        self.tells_apart = _tells_apart(self.right.records, self.vocabulary)  # for each token of the right table
        told = np.bincount(self.right.records.word, self.tells_apart, len(self.vocabulary))
        self.tells_apart_rate = (told / (self.right.rows_with + 1)).astype(np.float32)

    def _side(self, records: Records, columns: Sequence[TextColumn], finder: SpanFinder) -> TextSide:
        vocabulary, size = self.vocabulary, max(len(self.vocabulary), 1)
        keys = distinct(records.owner.astype(np.int64) * size + vocabulary.key[records.word]) % size
        letters = np.where(vocabulary.is_content, vocabulary.words, "")[records.word].tolist()
        bounds = records.starts.tolist()
        compact = np.array(["".join(letters[a:b]) for a, b in pairwise(bounds)], dtype=object)
        return TextSide(
            records,
            finder.find(records),
            np.bincount(keys, minlength=size)[vocabulary.key],
            joined_cells(columns),
            compact,
        )

    def meaning(self, words: np.ndarray, weights: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """A unit vector for each run of words: the weighted sum of their static vectors."""
        sums = csr_array((weights, self.vector_row[words], starts), shape=(len(starts) - 1, len(self.vectors)))
        return unit_rows(sums @ self.vectors)


def joined_cells(columns: Sequence[TextColumn]) -> list[str]:
    if len(columns) == 1:
        return list(columns[0].cells)
    return [" ".join(filter(None, cells)) for cells in zip(*(column.cells for column in columns), strict=True)]


def _expected_share(vocabulary: Vocabulary, frequency: np.ndarray) -> np.ndarray:
    """The share of rows that would have each word in a table that we know nothing about."""
    share = np.clip(_WORDS_IN_A_ROW * frequency, _RAREST, 0.2)
    numbers = vocabulary.kind == Kind.NUMBER
    share[numbers] = np.maximum(0.2 ** (1.0 + vocabulary.length[numbers]), 10 * _RAREST)
    for kind, rows in _SHARE_OF_ROWS.items():
        share[vocabulary.kind == kind] = rows
    return np.asarray(share)


def _rarity(side: TextSide, expected: np.ndarray) -> np.ndarray:
    """Inverse document frequency, from 0 to 1. The record at hand is not counted, so a tiny table is not misled."""
    share = (np.maximum(side.rows_with - 1, 0) + _PRIOR_ROWS * expected) / (len(side.records) + _PRIOR_ROWS)
    return np.asarray(np.clip(np.log(share) / np.log(_RAREST), 0.02, 1), dtype=np.float32)


def _tells_apart(records: Records, vocabulary: Vocabulary) -> np.ndarray:
    """Which tokens are all that tells their record from another one of the same table.

    As in Auto-FuzzyJoin (Li et al. 2021), the right table's own rows are taken to be different things.
    """
    golden_ratio = np.uint64(0x9E3779B97F4A7C15)
    keys = (vocabulary.key.astype(np.uint64) + np.uint64(1)) * golden_ratio
    hashes = (((keys ^ keys >> np.uint64(29)) * golden_ratio) ** 2 * vocabulary.is_content)[records.word]
    totals = np.diff(np.append(np.uint64(0), hashes.cumsum())[records.starts])
    rests = totals[records.owner] - hashes
    tokens = np.flatnonzero((hashes != 0) & (rests != 0))
    order = tokens[np.argsort(rests[tokens])]
    group = opens_group(rests[order]).cumsum()
    has_other_word = np.zeros(len(order) + 1, dtype=bool)
    has_other_word[group[~opens_group(rests[order]) & opens_group(hashes[order])]] = True
    found = np.zeros(len(hashes), dtype=bool)
    found[order] = has_other_word[group]
    found[tokens] |= np.isin(rests[tokens], totals, kind="sort") if len(tokens) else False
    return found
