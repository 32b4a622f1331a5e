"""A table's texts, prepared for search and for comparison.

Nothing here depends on the rows that are looked up.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, sparray

from assin_sts.features.records.records import Records
from assin_sts.matching.candidates.corrections import Corrections
from assin_sts.matching.candidates.views import ViewInput, shares, tf_idf, views_of
from assin_sts.matching.hashes import Totals, combined
from assin_sts.matching.tokens import Texts, Tokens, Words
from assin_sts.runtime.arrays import look_up, opens_group

_MOST_RIVALS = 20  # more count alike
_MOST_BY_MEANING = 30_000  # records; a search by static vectors reads all of them for each query


@dataclass(frozen=True, eq=False)
class View:
    vectors: sparray  # a unit row for each record; stored by columns if it is only searched
    share: np.ndarray  # for each column


@dataclass(frozen=True, eq=False)
class TextIndex:
    texts: Texts
    tokens: Tokens
    block_count: int
    is_exact: bool
    rows_with: Totals  # by term
    rivals: np.ndarray  # for each token: see `_rivals`
    rivalled: Totals  # by term: the records in which it has a rival
    views: dict[str, View]
    meanings: np.ndarray | None

    @classmethod
    def build(cls, texts: Texts, block_count: int = 1, is_exact: bool = True) -> "TextIndex":
        tokens = Tokens.of(texts)
        words, records, views = Words(tokens.words), tokens.records, {}
        rows_with = tokens.rows_with(words)
        rivals = _rivals(records, words)
        width = 1 << int(np.clip(len(records.word).bit_length() + 3, 16, 23))
        source = ViewInput(texts.joined, records, words, width, is_query=False)
        only_searched = "acronyms" if is_exact else "word_pairs"
        for name, counts in views_of(source, ["words", "spelling", only_searched]).items():
            vectors = tf_idf(counts, share := shares(counts))
            views[name] = View(vectors.tocsc() if name == only_searched else vectors, share)
        meanings = None
        if is_exact and 0 < len(texts) <= _MOST_BY_MEANING:
            weights = words.weights(rows_with[words.term], len(texts))
            meanings = words.meaning(records.word, weights[records.word], records.starts)
        rivalled = Totals.of(words.term, np.bincount(records.word, rivals > 0, len(tokens.words)))
        return cls(
            texts, tokens, block_count, is_exact, rows_with, rivals, rivalled, views, meanings
        )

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
        """For each view and column, the records that have it.

        Each block has a copy of the columns that it uses.
        """
        found: dict[str, tuple[np.ndarray | None, Any]] = {}
        for name, view in self.views.items():
            if name == "words" and not self.is_exact:  # the pairs of words stand in for it
                continue
            vectors, codes = view.vectors, None
            if self.block_count > 1:
                vectors = vectors.tocsr()
                codes, columns = np.unique(
                    _block_codes(vectors, self.texts.blocks), return_inverse=True
                )
                vectors = csr_array(
                    (vectors.data, columns.astype(np.int32), vectors.indptr),
                    (len(self), len(codes) + 1),
                )
            found[name] = codes, vectors.T.tocsr()
        return found

    def postings(self, view: str, queries: Any, blocks: np.ndarray) -> tuple[Any, Any]:
        """The queries and the postings to multiply, so that no query finds a record of another
        block.
        """
        codes, postings = self._postings[view]
        if codes is not None:
            columns = (look_up(codes, _block_codes(queries, blocks)) % (len(codes) + 1)).astype(
                np.int32
            )
            queries = csr_array(
                (queries.data, columns, queries.indptr), (queries.shape[0], len(codes) + 1)
            )
        return queries, postings


def _block_codes(vectors: Any, blocks: np.ndarray) -> np.ndarray:
    return np.asarray(
        np.repeat(blocks, np.diff(vectors.indptr)) * vectors.shape[1] + vectors.indices
    )


def _rivals(records: Records, words: Words) -> np.ndarray:
    """For each token, how many other words stand in its place, in records that are otherwise equal.

    In `caneta azul`, `caneta preta` and `caneta`, the token `azul` has two rivals: `preta`, and no
    word. As in Auto-FuzzyJoin (Li et al. 2021), a table's own rows are taken to be different
    things.
    """
    hashes = (combined(words.term, 0) * words.vocabulary.is_content)[records.word]
    totals = np.diff(np.append(0, hashes.cumsum())[records.starts])
    rests = totals[records.owner] - hashes
    tokens = np.flatnonzero((hashes != 0) & (rests != 0))
    tokens = tokens[np.argsort(rests[tokens])]
    place = opens_group(rests[tokens]).cumsum()
    is_shared = np.bincount(place)[place] > 1
    fillers = np.unique(
        combined(rests[tokens[is_shared]], hashes[tokens[is_shared]]), return_index=True
    )[1]
    others = (np.bincount(place[is_shared][fillers], minlength=len(tokens) + 1) - 1).clip(0)[place]
    rivals = np.zeros(len(hashes), dtype=np.uint8)
    rivals[tokens] = (others + np.isin(rests[tokens], totals, kind="sort")).clip(max=_MOST_RIVALS)
    return rivals
