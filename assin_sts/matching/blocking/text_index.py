"""A table's texts, prepared for search and for comparison. Nothing here depends on the rows that are looked up."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix

from assin_sts.features.records.records import Records
from assin_sts.matching.blocking.corrections import Corrections
from assin_sts.matching.blocking.views import VIEWS, ViewInput, shares, tf_idf
from assin_sts.matching.hashes import Totals, combined
from assin_sts.matching.tokens import Texts, Tokens, Words
from assin_sts.runtime.arrays import look_up, opens_group

_MOST_BY_MEANING = 30_000  # records; a search by static vectors reads all of them for each query


@dataclass(frozen=True, eq=False)
class View:
    vectors: csr_array  # a unit row for each record
    share: np.ndarray  # for each column


@dataclass(frozen=True, eq=False)
class TextIndex:
    texts: Texts
    tokens: Tokens
    block_count: int
    is_exact: bool
    rows_with: Totals  # by term
    tells_apart: np.ndarray  # for each token
    tells_apart_count: Totals  # by term
    views: dict[str, View]
    meanings: np.ndarray | None

    @classmethod
    def build(cls, texts: Texts, block_count: int = 1, is_exact: bool = True) -> "TextIndex":
        tokens = Tokens.of(texts)
        words, records, views = Words(tokens.words), tokens.records, {}
        rows_with, tells_apart = tokens.rows_with(words), _tells_apart(records, words)
        width = 1 << int(np.clip(len(records.word).bit_length() + 3, 16, 23))
        source = ViewInput(texts.joined, records, words, width, is_query=False)
        for name in ("words", "spelling", "acronyms" if is_exact else "word_pairs"):
            counts = VIEWS[name](source)
            views[name] = View(tf_idf(counts, share := shares(counts)), share)
        meanings = None
        if is_exact and 0 < len(texts) <= _MOST_BY_MEANING:
            weights = words.weights(rows_with[words.term], len(texts))
            meanings = words.meaning(records.word, weights[records.word], records.starts)
        told = Totals.of(words.term, np.bincount(records.word, tells_apart, len(tokens.words)))
        return cls(texts, tokens, block_count, is_exact, rows_with, tells_apart, told, views, meanings)

    def __len__(self) -> int:
        return len(self.texts)

    def without(self, hidden: np.ndarray) -> "TextIndex":
        """The same records, of which the `hidden` ones are never found."""
        texts = Texts(self.texts.columns, np.where(hidden, self.block_count, self.texts.blocks))
        return replace(self, texts=texts, block_count=self.block_count + 1)

    @cached_property
    def corrections(self) -> Corrections:
        return Corrections(self.tokens.words)

    @cached_property
    def _by_hash(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.texts.hashes)
        return self.texts.hashes[order], np.append(order, -1)

    def records_of(self, hashes: np.ndarray) -> np.ndarray:
        """The record that has each hash, or -1."""
        return np.asarray(self._by_hash[1][look_up(self._by_hash[0], hashes)])

    @cached_property
    def by_block(self) -> tuple[np.ndarray, np.ndarray]:
        """The records in the order of their blocks, and where each block starts."""
        order = np.argsort(self.texts.blocks, kind="stable")
        return order, np.searchsorted(self.texts.blocks[order], np.arange(self.block_count + 1))

    @cached_property
    def _postings(self) -> dict[str, tuple[np.ndarray | None, Any]]:
        """For each view and column, the records that have it. Each block has a copy of the columns that it uses."""
        found: dict[str, tuple[np.ndarray | None, Any]] = {}
        for name, view in self.views.items():
            vectors, codes = view.vectors, None
            if self.block_count > 1:
                codes, columns = np.unique(_block_codes(vectors, self.texts.blocks), return_inverse=True)
                vectors = csr_array(
                    (vectors.data, columns.astype(np.int32), vectors.indptr), (len(self), len(codes) + 1)
                )
            found[name] = codes, csr_matrix(vectors.T)
        return found

    def postings(self, view: str, queries: Any, blocks: np.ndarray) -> tuple[Any, Any]:
        """The queries and the postings to multiply, so that no query finds a record of another block."""
        codes, postings = self._postings[view]
        if codes is not None:
            columns = (look_up(codes, _block_codes(queries, blocks)) % (len(codes) + 1)).astype(np.int32)
            queries = csr_array((queries.data, columns, queries.indptr), (queries.shape[0], len(codes) + 1))
        return queries, postings


def _block_codes(vectors: Any, blocks: np.ndarray) -> np.ndarray:
    return np.asarray(np.repeat(blocks, np.diff(vectors.indptr)) * vectors.shape[1] + vectors.indices)


def _tells_apart(records: Records, words: Words) -> np.ndarray:
    """The tokens in which two records differ, if they differ in one word only.

    As in Auto-FuzzyJoin (Li et al. 2021), the right table's own rows are taken to be different things.
    """
    hashes = (combined(words.term, 0) * words.vocabulary.is_content)[records.word]
    totals = np.diff(np.append(0, hashes.cumsum())[records.starts])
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
