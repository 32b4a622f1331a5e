"""Rate candidates with the networks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from assin_sts.matching.arrays import joined
from assin_sts.matching.blocking.texts import Candidates, Search
from assin_sts.matching.hashes import combined
from assin_sts.matching.scoring.differences import Differences, differences_of
from assin_sts.matching.scoring.pair_features import ComparedPairs, chunks_of
from assin_sts.matching.scoring.shipped import Networks
from assin_sts.matching.scoring.tables import TextTables
from assin_sts.matching.scoring.term_statistics import TermStatistics
from assin_sts.runtime.cores import in_threads

WORD_COLUMNS = 1 << 17


class RatedPairs(NamedTuple):
    """Each array has a value for each pair of records. The pairs are sorted by left record."""

    left: np.ndarray
    right: np.ndarray
    partner: np.ndarray  # log odds against "no partner", where the candidates compete
    same: np.ndarray  # log odds of being the same thing, where they do not
    by_spelling: np.ndarray
    coverage: np.ndarray  # the higher of the two texts' coverages
    differences: Differences
    # What labels give weights to, if it was asked for.
    hidden: np.ndarray | None
    words: Any


class Ranker(NamedTuple):
    search: Search
    statistics: TermStatistics
    networks: Networks
    is_self_join: bool
    for_learning: bool

    def rate(self, candidates: Candidates) -> RatedPairs:
        tables = TextTables(self.search, candidates.right, self.is_self_join)
        return joined(list(in_threads(lambda one: self._rate(ComparedPairs(tables, one)), chunks_of(candidates))))

    def rate_compared(self, compared: Sequence[ComparedPairs]) -> RatedPairs:
        return joined(list(in_threads(self._rate, compared)))

    def _rate(self, pairs: ComparedPairs) -> RatedPairs:
        rated = self.networks.rate(pairs.columns | self.statistics.columns(pairs), pairs.lists)
        coverage = np.maximum(pairs.columns["left_coverage"], pairs.columns["right_coverage"]).astype(np.float32)
        left, right, by_spelling, _ = pairs.candidates
        learned = (rated.hidden.astype(np.float32), _word_features(pairs)) if self.for_learning else (None, None)
        return RatedPairs(
            left, right, rated.partner, rated.same, by_spelling, coverage, differences_of(pairs), *learned
        )


def compare(search: Search, candidates: Candidates, is_self_join: bool) -> list[ComparedPairs]:
    tables = TextTables(search, candidates.right, is_self_join)

    def compared(chunk: Candidates) -> ComparedPairs:
        pairs = ComparedPairs(tables, chunk)
        _ = pairs.columns  # computed here, on this thread
        return pairs

    return list(in_threads(compared, chunks_of(candidates)))


def _word_features(pairs: ComparedPairs) -> Any:
    """Hashed columns: each word that is on one side alone, each shared word, and each pair of words that differ."""
    a, b, term = pairs.a, pairs.b, pairs.tables.words.term
    i, j = pairs.alignment.unmatched_a, pairs.alignment.unmatched_b
    shared = (a.partner >= 0) & a.is_content
    tokens = [(a, a.is_unmatched), (b, b.is_unmatched), (a, shared)]
    rows = np.concatenate([*(side.pair[kept] for side, kept in tokens), a.pair[i]])
    keys = [combined(term[side.word[kept]], role) for role, (side, kept) in enumerate(tokens)]
    columns = np.concatenate([*keys, combined(term[a.word[i]], term[b.word[j]])]) & (WORD_COLUMNS - 1)
    crossed = np.bincount(a.pair[i], minlength=pairs.size)[a.pair[i]] ** -0.25  # long texts have very many pairs
    values = np.append(np.ones(len(rows) - len(i)), crossed).astype(np.float32)
    return csr_array((values, (rows, columns)), shape=(pairs.size, WORD_COLUMNS))
