"""Past rows with known partners. A new row finds its entry through the past rows that resemble it.

An entry is a text of the right table. Each row gets a kernel ridge regression of its own, on its nearest examples. So
the work grows with the rows alone, and an example is left out of its own prediction at no cost.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from assin_sts.matching.blocking.text_index import TextIndex
from assin_sts.matching.blocking.texts import LARGE, Candidates, Search
from assin_sts.matching.hashes import Totals, hashes
from assin_sts.matching.scoring.text_scorer import TextScorer, TextSettings
from assin_sts.matching.tokens import Texts, Tokens
from assin_sts.runtime.arrays import codes_of, group_max, group_sum, look_up, pairs_of, ranges, rank_in_group

NO_ENTRY = 0  # the entry of an example that has no partner
_NEIGHBOURS, _READ, _PROPOSED = 48, 6, 6  # examples in a regression; examples that the network reads; entries
_RIDGE = 0.3
_FIRST_WORD = 0.3  # its share of the second kernel: a text often starts with what it is about
_FITTED_ROWS = 500
RECALLED_FEATURES = 12  # they are zeros for a pair that no example points to
UNKNOWN = -30.0  # the log odds of an entry with no example near


class Recalled(NamedTuple):
    """Each array has a value for each pair of a left record and a right record. The pairs are sorted."""

    left: np.ndarray
    right: np.ndarray
    alias: np.ndarray  # the highest log odds that the left text is the same as an example of the entry
    features: np.ndarray


def _first_words(tokens: Tokens) -> np.ndarray:
    stems = np.append(hashes(word[:4] for word in tokens.words), 0)
    records = tokens.records
    return np.asarray(stems[np.where(records.lengths > 0, np.append(records.word, -1)[records.starts[:-1]], -1)])


def unblocked(texts: Texts) -> Texts:
    return Texts(texts.columns, np.zeros(len(texts), dtype=int))


@dataclass(frozen=True, eq=False)
class Memory:
    index: TextIndex  # of the examples
    scorer: TextScorer
    example: np.ndarray  # sorted
    entry: np.ndarray  # the hash of each example's right text
    counts: Totals  # of each entry's examples

    @classmethod
    def fit(
        cls, examples: Texts, example: np.ndarray, entry: np.ndarray, rows: Texts, settings: TextSettings
    ) -> "Memory":
        """`rows` are texts like those that will be looked up."""
        index = TextIndex.build(unblocked(examples), is_exact=len(examples) * max(len(rows), 5000) <= LARGE)
        sample = rows.take(np.arange(0, len(rows), len(rows) // _FITTED_ROWS + 1)) if len(rows) else examples
        own = TextSettings(_READ, False, settings.reads_all_sentences, settings.networks)
        scorer = TextScorer.fit(index, unblocked(sample), own)[0]
        return cls(index, scorer, example, entry, Totals.of(entry, np.ones(len(entry))))

    @cached_property
    def _kernel_rows(self) -> tuple[Any, np.ndarray]:
        """The examples' vectors, in the columns that any of them uses; and their first words."""
        both = hstack([self.index.views[name].vectors for name in ("words", "spelling")], format="csr")
        used, columns = np.unique(both.indices, return_inverse=True)
        vectors = csr_array((both.data, columns.astype(np.int32), both.indptr), (len(self.index), len(used) + 1))
        return vectors, _first_words(self.index.tokens)

    def recall(
        self, texts: Texts, right: TextIndex, is_held_out: bool = False, hidden: np.ndarray | None = None
    ) -> Recalled:
        """If `is_held_out`, no text finds its own example. Nor is an example of a `hidden` entry found."""
        index = self.index
        if hidden is not None:
            index = index.without(np.bincount(self.example[np.isin(self.entry, hidden)], minlength=len(index)) > 0)
        queries = unblocked(texts)
        search = self.scorer.search(index, queries, self.index.records_of(queries.hashes) if is_held_out else None)
        near = search.find(_NEIGHBOURS)
        near = near.take(rank_in_group(near.left) < _NEIGHBOURS)
        rated = self.scorer.rate(search, near.take(rank_in_group(near.left) < _READ))
        near = search.measured(np.append(near.left, rated.left), np.append(near.right, rated.right))
        order = np.argsort(rated_codes := codes_of(rated.left, rated.right))
        alias = np.append(rated.same[order], UNKNOWN)[look_up(rated_codes[order], codes_of(near.left, near.right))]
        ridges, best = self._ridge_weights(search, near), group_max(near.left, near.nearness, len(texts))
        votes = near.nearness**4 / (group_sum(near.left, near.nearness**4, len(texts)) + 1e-3)[near.left]

        starts, ends = np.searchsorted(self.example, near.right), np.searchsorted(self.example, near.right, "right")
        found, entries = np.repeat(np.arange(len(starts)), ends - starts), self.entry[ranges(starts, ends - starts)]
        alone = found[entries == NO_ENTRY]
        no_partner = group_sum(near.left[alone], ridges[alone, 0], len(texts))
        records = right.records_of(entries + texts.blocks[near.left[found]])
        found, records = found[records >= 0], records[records >= 0]
        codes, pair = np.unique(codes_of(near.left[found], records), return_inverse=True)
        left, size = pairs_of(codes)[0], len(codes)
        plain, by_first_word, vote = (group_sum(pair, values[found], size) for values in (*ridges.T, votes))
        nearest, aliases = group_max(pair, near.nearness[found], size), group_max(pair, alias[found], size, UNKNOWN)
        scores = plain, by_first_word, np.tanh(3 * plain), np.tanh(3 * by_first_word), vote, np.sqrt(vote)
        nearness = nearest, nearest**3, best[left] - nearest, np.arcsinh(aliases.clip(-8) / 2) + np.arcsinh(4)
        features = np.column_stack([*scores, *nearness, no_partner[left], np.ones(size)])

        order = np.lexsort((-(plain + by_first_word), left))
        kept = aliases > -4
        kept[order[rank_in_group(left[order]) < _PROPOSED]] = True
        return Recalled(left[kept], pairs_of(codes)[1][kept], aliases[kept], features[kept])

    def _ridge_weights(self, search: Search, near: Candidates) -> np.ndarray:
        """Each neighbour's weight in its row's prediction, by both kernels."""
        (vectors, first_words), weights = self._kernel_rows, np.zeros((len(near.left), 2))
        own_first, nearness = _first_words(search.queries.tokens), near.nearness
        for row, (start, end) in enumerate(pairwise(np.searchsorted(near.left, np.arange(len(own_first) + 1)))):
            if start < end:
                examples = vectors[near.right[start:end]]
                gram, first = (examples @ examples.T).toarray() / 2, first_words[near.right[start:end]]
                kernels = np.array([gram, gram + _FIRST_WORD * (first == first[:, None])]) + _RIDGE * np.eye(
                    end - start
                )
                own = np.array([nearness[start:end], nearness[start:end] + _FIRST_WORD * (first == own_first[row])])
                weights[start:end] = np.linalg.solve(kernels, own[..., None])[..., 0].T
        return weights
