"""Find each left record's candidates: the right records that are nearest by words, by spelling or by meaning."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from assin_sts.features.records.records import Records
from assin_sts.features.records.vocabulary import Kind, Vocabulary, numbered
from assin_sts.matching.texts.tables import TextSide, TextTables
from assin_sts.runtime.arrays import cross, distinct, group_max, opens_group, rank_in_group
from assin_sts.runtime.cores import in_threads
from assin_sts.text.nearest import nearest_dense, nearest_sparse
from assin_sts.text.normalisation import fold

LARGE = 10**8  # above this many possible pairs, the search is approximate
DEPTH = 20  # candidates for each record, unless the tables are large
_PAIR_BUDGET = 200_000  # with more left records than this allows, each gets fewer candidates
_FEWEST, _MOST_RIVALS, _RIVAL_MARGIN = 3, 10, 0.06  # close rivals of the nearest are kept beyond the budget
_POSTINGS = 1000, 12_000  # right records that an approximate search by words, and by spelling, looks at
_CLEAR_FIND = 0.7  # an approximate search by spelling is skipped for a record that is this near to one by words
_STEM = 5  # letters
_CHUNK = 50_000
# For each ASCII character, a number from 1 to 36 if it is a letter or a digit. Other characters share 37 to 63.
_SYMBOLS = np.array(["0123456789abcdefghijklmnopqrstuvwxyz".find(chr(code)) + 1 for code in range(128)])


class Candidates(NamedTuple):
    """Pairs of records, sorted by left record and then with the nearest first."""

    left: np.ndarray
    right: np.ndarray
    by_spelling: np.ndarray  # the cosine of character trigrams
    by_words: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Candidates":
        return Candidates(*(values[rows] for values in self))


class Search:
    def __init__(
        self, tables: TextTables, blocks: tuple[np.ndarray, np.ndarray] | None = None, exact: bool = False, top: int = 1
    ):
        """`blocks` has a number for each record of each side. Only records with equal numbers are paired."""
        self._tables, self._sides = tables, (tables.left, tables.right)
        self.top = top
        self._sizes = len(tables.left.records), len(tables.right.records)
        self.blocks = blocks or (np.zeros(self._sizes[0], dtype=int), np.zeros(self._sizes[1], dtype=int))
        self._block_count = 1 + max(int(numbers.max(initial=0)) for numbers in self.blocks)
        lefts, self._block_sizes = (np.bincount(numbers, minlength=self._block_count) for numbers in self.blocks)
        self.is_exact = exact or int(lefts @ self._block_sizes) <= LARGE
        self._depth = DEPTH if exact else int(np.clip(_PAIR_BUDGET // max(self._sizes[0], 1), _FEWEST, DEPTH))
        stems = _stems(tables.vocabulary)
        self._words = self._tf_idf(lambda side: self._counts(side) @ stems)
        self._spellings = self._tf_idf(lambda side: _trigrams(side.texts))

    def measured(self, left: np.ndarray, right: np.ndarray) -> Candidates:
        """Any pairs, each once, as candidates."""
        return self._nearest_first(distinct(self._codes(left, right)))

    def find(self) -> Candidates:
        """At least `top` candidates for each record that has so many."""
        depth = max(self.top, self._depth)
        found = [self._in_small_blocks(depth), *(self._exactly if self.is_exact else self._approximately)(depth)]
        pairs = self._nearest_first(distinct(np.concatenate(found)))
        nearness = (pairs.by_spelling + pairs.by_words) / 2
        ranks, gaps = rank_in_group(pairs.left), group_max(pairs.left, nearness, self._sizes[0])[pairs.left] - nearness
        kept = (ranks < depth) | ((ranks < _MOST_RIVALS) & (gaps < _RIVAL_MARGIN))
        if self.is_exact and depth >= DEPTH:  # a record that is near in meaning alone would rank last
            kept |= np.isin(self._codes(pairs.left, pairs.right), found[-1])
        return pairs.take(kept)

    def _nearest_first(self, codes: np.ndarray) -> Candidates:
        left, right = np.divmod(codes, max(self._sizes[1], 1))
        if self._tables.is_self_join:
            left, right = left[left != right], right[left != right]
        pairs = Candidates(left, right, _cosines(self._spellings, left, right), _cosines(self._words, left, right))
        return pairs.take(np.lexsort((-(pairs.by_spelling + pairs.by_words), left)))

    def forget(self) -> None:
        """Free the memory of the search."""
        self._words = self._spellings = ()

    def _codes(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return left.astype(np.int64) * self._sizes[1] + right

    def _in_small_blocks(self, depth: int) -> np.ndarray:
        lefts = np.flatnonzero(self._block_sizes[self.blocks[0]] <= depth)
        rights = np.argsort(self.blocks[1], kind="stable")
        i, j = cross(self.blocks[0][lefts], self.blocks[1][rights], self._block_count)
        return self._codes(lefts[i], rights[j])

    def _exactly(self, depth: int) -> list[np.ndarray]:
        every, each = np.arange(self._sizes[0]), max(depth * 3 // 4, _MOST_RIVALS) if depth <= DEPTH else depth
        return [*(self._nearest(view, every, each) for view in (self._words, self._spellings)), self._by_meaning()]

    def _approximately(self, depth: int) -> list[np.ndarray]:
        """Pairs of neighbouring words are rare even where every word is common, so they find most partners."""
        size = len(self._tables.vocabulary)
        word_pairs = _word_pairs([side.records for side in self._sides], self._tables.vocabulary, size)
        view = self._tf_idf(lambda side: word_pairs[side is not self._sides[0]])
        view = tuple(hstack([words, pairs], format="csr") for words, pairs in zip(self._words, view, strict=True))
        by_words = self._nearest(view, np.arange(self._sizes[0]), depth + 2)
        left, right = np.divmod(by_words, self._sizes[1])
        others = ~((left == right) & self._tables.is_self_join)
        left, right = left[others], right[others]
        first = opens_group(left)
        best = group_max(left[first], _cosines(self._words, left[first], right[first]), self._sizes[0])
        return [by_words, self._nearest(self._spellings, np.flatnonzero(best < _CLEAR_FIND), depth + 2)]

    def _nearest(self, view: tuple[Any, ...], rows: np.ndarray, depth: int) -> np.ndarray:
        queries, items = view[0][rows], view[1]
        if self._block_count > 1:
            queries, items = _with_own_columns([queries, items], [self.blocks[0][rows], self.blocks[1]])
        near = nearest_sparse(
            queries, items, depth + self._tables.is_self_join, self.is_exact, _POSTINGS[view is self._spellings]
        )
        return self._codes(rows[:, None], near)[near >= 0]

    def _by_meaning(self, depth: int = 4) -> np.ndarray:
        if not all(self._sizes):
            return np.empty(0, dtype=np.int64)
        tables = self._tables
        left, right = (
            tables.meaning(side.records.word, tables.weight[side.records.word], side.records.starts)
            for side in self._sides
        )
        rows = np.flatnonzero(left.any(axis=1))
        near = nearest_dense(left[rows], right, depth) if len(rows) else np.empty((0, 1), dtype=int)
        return self._codes(rows[:, None], near)[self.blocks[0][rows, None] == self.blocks[1][near]]

    def _counts(self, side: TextSide) -> Any:
        """A row for each record and a column for each word. A word counts once, and boilerplate counts less."""
        records, spans, vocabulary = side.records, side.spans, self._tables.vocabulary
        long = vocabulary.length[spans.word] > 2  # acronyms and glued words count as the record's own
        rows = np.append(records.owner, np.repeat(np.arange(len(records)), np.diff(spans.starts))[long])
        words = np.append(records.word, spans.word[long])
        cells = np.ones(len(words), np.float32), (rows.astype(np.int32), words.astype(np.int32))
        counts = csr_array(cells, shape=(len(records), len(vocabulary)))
        counts.data = np.where(vocabulary.is_content, 1, 0.4).astype(np.float32)[counts.indices]
        return counts

    def _tf_idf(self, count: Any) -> tuple[Any, ...]:
        """Unit rows for both sides. A column that either table has in many rows gets a low weight."""
        left = count(self._sides[0])
        matrices = [left] if self._tables.is_self_join else [left, count(self._sides[1])]
        shares = [(np.bincount(m.indices, minlength=m.shape[1]) + 1) / (m.shape[0] + 20) for m in matrices]
        idf = (0.5 - np.log(np.maximum(shares[-1], shares[0] / 4))).astype(np.float32)
        for matrix in matrices:
            matrix.sort_indices()
            matrix.data = np.sqrt(matrix.data) * idf[matrix.indices]
            squares = csr_array((matrix.data**2, matrix.indices, matrix.indptr), shape=matrix.shape)
            matrix.data /= np.repeat(np.sqrt(squares @ np.ones_like(idf)), np.diff(matrix.indptr))
        return matrices[0], matrices[-1]


def _indicator(rows: np.ndarray, keys: np.ndarray, height: int) -> Any:
    """A sparse matrix with a column for each distinct key."""
    names, columns = np.unique(keys, return_inverse=True)
    cells = np.ones(len(rows), np.float32), (rows.astype(np.int32), columns.astype(np.int32))
    return csr_array(cells, shape=(height, max(len(names), 1)))


def _stems(vocabulary: Vocabulary) -> Any:
    """Each word stands for its sound and for its first letters. A number stands for its quantity and its figure."""
    size, is_number = len(vocabulary), vocabulary.kind == Kind.NUMBER
    stems = numbered(word[:_STEM] if word.isalpha() else word for word in vocabulary.words)
    exact = np.where(vocabulary.kind == Kind.WORD, vocabulary.sound, size + vocabulary.key)
    loose = np.where(is_number, 2 * size + vocabulary.figure, 3 * size + stems)
    return _indicator(np.tile(np.arange(size), 2), np.append(exact, loose), size)


def _trigrams(texts: list[str]) -> Any:
    """The character trigrams of each text's words, as they were typed, with capitals, accents and marks aside."""

    def count(start: int) -> Any:
        padded = [f" {fold(text)} " for text in texts[start : start + _CHUNK]]
        points = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), np.uint32)
        symbols = np.where(points < 128, _SYMBOLS[points & 127], 37 + points % 27).astype(np.int32)
        inside = np.flatnonzero(symbols[1:-1])  # a trigram whose middle is a space belongs to no word
        codes = symbols[inside] << 12 | symbols[inside + 1] << 6 | symbols[inside + 2]
        starts = np.searchsorted(inside, np.cumsum([0, *map(len, padded)])).astype(np.int32)
        counts = csr_array((np.ones(len(codes), np.float32), codes, starts), shape=(len(padded), 1 << 18))
        counts.sum_duplicates()
        return counts

    return vstack(list(in_threads(count, range(0, len(texts), _CHUNK))), format="csr")


def _word_pairs(tables: list[Records], vocabulary: Vocabulary, size: int) -> list[Any]:
    """For each table, which content words each record has next to each other, or with one word between them."""
    rows, codes, height = [], [], 0
    for records in tables:
        tokens = np.flatnonzero(vocabulary.is_content[records.word])
        owners, keys = records.owner[tokens], vocabulary.sound[records.word[tokens]].astype(np.int64)
        for gap in (1, 2):
            near = np.flatnonzero(owners[:-gap] == owners[gap:])
            rows.append(owners[near] + height)
            codes.append(np.minimum(keys[near], keys[near + gap]) * size + np.maximum(keys[near], keys[near + gap]))
        height += len(records)
    matrix = _indicator(np.concatenate(rows), np.concatenate(codes), height)
    return [matrix[: len(tables[0])], matrix[len(tables[0]) :]]


def _with_own_columns(matrices: list[Any], blocks: list[np.ndarray]) -> list[Any]:
    """Give each block a copy of the columns, so that one search never pairs records of different blocks."""
    codes = [np.repeat(b, np.diff(m.indptr)) * m.shape[1] + m.indices for m, b in zip(matrices, blocks, strict=True)]
    names, columns = np.unique(np.concatenate(codes), return_inverse=True)
    return [
        csr_array((m.data, part.astype(np.int32), m.indptr.astype(np.int32)), shape=(m.shape[0], max(len(names), 1)))
        for m, part in zip(matrices, np.split(columns, [len(codes[0])]), strict=True)
    ]


def _cosines(view: tuple[Any, ...], left: np.ndarray, right: np.ndarray) -> np.ndarray:
    ones = np.ones(view[0].shape[1], dtype=np.float32)

    def measure(start: int) -> np.ndarray:
        return np.asarray(view[0][left[start : start + _CHUNK]].multiply(view[1][right[start : start + _CHUNK]]) @ ones)

    return np.concatenate([np.empty(0, np.float32), *in_threads(measure, range(0, len(left), _CHUNK))])
