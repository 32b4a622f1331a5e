"""Find each left record's candidates: the right records that are nearest by words, by spelling or
by meaning.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assin_sts.matching.candidates.text_index import TextIndex
from assin_sts.matching.candidates.views import ViewInput, cosines, shares, tf_idf, views_of
from assin_sts.matching.hashes import Totals
from assin_sts.matching.pairs import NO_PAIRS, Pairs, best_other, list_max
from assin_sts.matching.tokens import Texts, Tokens, Words
from assin_sts.runtime.arrays import (
    codes_of,
    distinct,
    group_any,
    look_up,
    pairs_of,
    ranges,
    rank_in_group,
)
from assin_sts.text.nearest import nearest_dense, nearest_in_postings

LARGE = 10**8  # above this many possible pairs, the search is approximate
DEPTH = 20  # candidates for each record, unless the tables are large
_PAIR_BUDGET = 200_000  # with more left records than this allows, each gets fewer candidates
_FEWEST = 3
# Close competitors of the nearest are kept beyond the budget.
_MOST_COMPETITORS, _COMPETITOR_MARGIN = 10, 0.06
# The right records that an approximate search looks at. Above `_USUAL` records, it grows with the
# table's cube root.
_POSTINGS, _USUAL = {"word_pairs": 1200, "spelling": 4500}, 50_000
# An approximate search by spelling is skipped for a record if the words have found one that is
# spelled so much like it, and is so far ahead.
_CLEAR_FIND, _CLEAR_LEAD = 0.75, 0.05
_BY_MEANING, _BY_ACRONYM = 4, 2  # candidates


def depth_for(records: int) -> int:
    return int(np.clip(_PAIR_BUDGET // max(records, 1), _FEWEST, DEPTH))


class Queries:
    """Left records that are looked up in an index.

    `own` has, for each one, a record that it must not find, or -1.
    """

    def __init__(self, index: TextIndex, texts: Texts, own: np.ndarray | None = None) -> None:
        self.texts, self.own = texts, own
        are_its_own = (
            own is not None and (own >= 0).all() and (index.texts.hashes[own] == texts.hashes).all()
        )
        self.tokens = (
            index.tokens.take(own) if own is not None and are_its_own else Tokens.of(texts)
        )
        self.words = Words(self.tokens.words)
        width, corrections = len(index.views["words"].share), self._corrections(index)
        source = ViewInput(
            texts.joined,
            self.tokens.records,
            self.words,
            width,
            is_query=True,
            corrections=corrections,
        )
        self.counts = views_of(source, list(index.views))

    def _corrections(self, index: TextIndex) -> list[np.ndarray]:
        """In a large table, each single word is too common to find a record, so a mistyped one must
        be corrected.
        """
        if index.is_exact or not (is_unknown := index.rows_with[self.words.term] == 0).any():
            return []
        unknown = [
            word if is_new else ""
            for word, is_new in zip(self.tokens.words, is_unknown, strict=True)
        ]
        return list(index.corrections.sounds(unknown))


@dataclass(frozen=True, eq=False)
class TextBlocker:
    """It knows how frequent each term is on the left, so that the left table's boilerplate finds
    nothing.
    """

    share: dict[str, np.ndarray]  # for each view and column
    rows_with: Totals  # by term
    rows: int

    @classmethod
    def fit(cls, index: TextIndex, queries: Queries) -> "TextBlocker":
        share = {name: view.share for name, view in index.views.items()}
        if queries.own is not None:
            return cls(share, index.rows_with, len(index))
        for name, counts in queries.counts.items():
            own = shares(counts)
            share[name] = np.maximum(share[name], np.divide(own, 4, out=own), out=own)
        return cls(share, queries.tokens.rows_with(queries.words), len(queries.texts))


class Search:
    """What a record finds depends on that record, the index and the blocker alone."""

    def __init__(self, index: TextIndex, blocker: TextBlocker, queries: Queries) -> None:
        self.index, self.blocker, self.queries = index, blocker, queries
        self.vectors = {
            name: tf_idf(counts.copy(), blocker.share[name])
            for name, counts in queries.counts.items()
        }
        self._blocks, self._every = queries.texts.blocks, np.arange(len(queries.texts))

    def find(self, depth: int, more: Sequence[np.ndarray] = (), near: Pairs | None = None) -> Pairs:
        """At least `depth` candidates for each record that has so many, with the nearest first.

        `more` has the codes of pairs that other searches propose. `near` is what `nearest` gave
        for a greater depth.
        """
        far = [self._far_in_spelling()] if self.index.is_exact and depth >= DEPTH else []
        always = np.concatenate([self._every[:0], *far, *more])
        pairs = self.with_pairs(always, self.nearest(depth) if near is None else near)
        ranks = rank_in_group(pairs.left)
        gaps = list_max(pairs.left, pairs["nearness"]) - pairs["nearness"]
        kept = (ranks < depth) | ((ranks < _MOST_COMPETITORS) & (gaps < _COMPETITOR_MARGIN))
        return pairs.take(kept | (look_up(np.sort(always), pairs.codes) >= 0))

    def nearest(self, depth: int) -> Pairs:
        """By words and by spelling. A record may get more than `depth`."""
        small = self._in_small_blocks(depth)
        if self.index.is_exact:
            each = max(depth * 3 // 4, _MOST_COMPETITORS) if depth <= DEPTH else depth
            near = [self._nearest(view, self._every, each) for view in ("words", "spelling")]
            return self.with_pairs(np.concatenate([small, *near]))
        pairs = self.with_pairs(
            np.append(small, self._nearest("word_pairs", self._every, depth + 2))
        )
        spelling = pairs["by_spelling"]
        lead = spelling - best_other(pairs.left, spelling)
        is_clear = group_any(
            pairs.left[(spelling >= _CLEAR_FIND) & (lead > _CLEAR_LEAD)], len(self._every)
        )
        return self.with_pairs(self._nearest("spelling", self._every[~is_clear], depth + 2), pairs)

    def with_pairs(self, codes: np.ndarray, known: Pairs = NO_PAIRS) -> Pairs:
        """The known pairs and these, each once, with their cosines and with the nearest first."""
        codes = distinct(codes)
        if len(known) and not len(codes):
            return known
        left, right = pairs_of(codes[look_up(np.sort(known.codes), codes) < 0])
        if self.queries.own is not None:
            is_other = self.queries.own[left] != right
            left, right = left[is_other], right[is_other]
        by_spelling, by_words = (
            cosines(self.vectors[view], self.index.views[view].vectors, left, right)
            for view in ("spelling", "words")
        )
        nearness = (by_spelling + by_words) / 2
        columns = {"by_spelling": by_spelling, "by_words": by_words, "nearness": nearness}
        pairs = Pairs.joined([known, Pairs(left, right, columns)])
        pairs = pairs.take(np.argsort(pairs.codes, kind="stable"))
        # A float that is not negative has the order of its bits.
        farness = ~pairs["nearness"].view(np.uint32)
        return pairs.take(np.argsort(codes_of(pairs.left, farness), kind="stable"))

    def by_vectors(self, own: np.ndarray, others: np.ndarray, depth: int) -> np.ndarray:
        """The codes of each record's nearest ones in its block. Each record has a unit vector."""
        order, starts = self.index.by_block
        queries = np.flatnonzero(own.any(axis=1))
        queries = queries[np.argsort(self._blocks[queries], kind="stable")]
        blocks, firsts = np.unique(self._blocks[queries], return_index=True)
        found = [self._every[:0]]
        for block, rows in zip(blocks, np.split(queries, firsts[1:]), strict=False):
            items = order[starts[block] : starts[block + 1]]
            if len(items):
                wanted = depth + (self.queries.own is not None)
                near = nearest_dense(
                    own[rows], others[items], wanted, self.index.is_exact, steady=True
                )
                found.append(codes_of(rows[:, None], items[near])[near >= 0])
        return np.concatenate(found)

    def _in_small_blocks(self, depth: int) -> np.ndarray:
        order, starts = self.index.by_block
        sizes = starts[self._blocks + 1] - starts[self._blocks]
        sizes[sizes > depth] = 0
        return codes_of(np.repeat(self._every, sizes), order[ranges(starts[self._blocks], sizes)])

    def _nearest(self, view: str, rows: np.ndarray, depth: int) -> np.ndarray:
        if not len(rows):
            return rows
        queries, postings = self.index.postings(view, self.vectors[view][rows], self._blocks[rows])
        budget = (
            None
            if self.index.is_exact
            else round(_POSTINGS[view] * max(len(self.index) / _USUAL, 1) ** (1 / 3))
        )
        near = nearest_in_postings(
            queries, postings, depth + (self.queries.own is not None), budget
        )
        return codes_of(rows[:, None], near)[near >= 0]

    def _far_in_spelling(self) -> np.ndarray:
        """Candidates by acronym and by meaning.

        They are always kept, because they would rank last.
        """
        index, words, records = self.index, self.queries.words, self.queries.tokens.records
        found = self._nearest("acronyms", self._every, _BY_ACRONYM)
        if index.meanings is None:
            return found
        weights = words.weights(index.rows_with[words.term], len(index))
        meanings = words.meaning(records.word, weights[records.word], records.starts)
        return np.append(found, self.by_vectors(meanings, index.meanings, _BY_MEANING))
