"""Past rows with known partners. A new row finds its entry through the past rows that resemble it.

An entry is a text of the right table. Each row gets a kernel ridge regression of its own, on its
nearest examples. So the work grows with the rows alone, and an example is left out of its own
prediction at no cost.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from assin_sts.matching.candidates.text_index import TextIndex
from assin_sts.matching.candidates.texts import LARGE, Search
from assin_sts.matching.compare.rows import naming_words
from assin_sts.matching.hashes import hashes
from assin_sts.matching.model.naming import naming_part, numbers_vary
from assin_sts.matching.model.text import TextModel, TextSettings
from assin_sts.matching.pairs import IMPOSSIBLE, PAST_ANSWERS, Pairs, list_max, list_sum
from assin_sts.matching.tokens import Texts, Tokens
from assin_sts.runtime.arrays import (
    group_max,
    group_sum,
    opens_group,
    pairs_of,
    ranges,
    rank_in_group,
)

NO_ENTRY = 0  # the entry of an example that has no partner
_NEIGHBOURS = 48  # examples in a row's regression
_READ = 6  # of those, the nearest ones that the networks read
_PROPOSED = 6  # entries that become a row's candidates
_RIDGE = 0.3
_FIRST_WORD = 0.3  # its share of the second kernel: a text often starts with what it is about
_VOTE_POWER = 4  # of the nearness, so that the nearest examples outvote the rest
_FITTED_ROWS = 500
# Log odds that a text is an example's: if it is identical, and at least if only its numbers or its
# further words differ. The second is worth a question.
_IDENTICAL, _SAME_WORDS = 6, -1.5
_LEAST_ALIAS = -4  # log odds from which an example's entry is always a candidate


def _first_words(tokens: Tokens) -> np.ndarray:
    stems = np.append(hashes(word[:4] for word in tokens.words), 0)
    records = tokens.records
    return np.asarray(
        stems[np.where(records.lengths > 0, np.append(records.word, -1)[records.starts[:-1]], -1)]
    )


def with_memory(pairs: Pairs, recalled: Pairs) -> Pairs:
    """A row can reach an entry directly or through an example with its text, so those odds
    add up.
    """
    pairs = pairs.with_columns(recalled.at(pairs.left, pairs.right).columns)
    alias = np.where(pairs["memory.is_recalled"], pairs["memory.alias"], IMPOSSIBLE)
    return pairs.adding({PAST_ANSWERS: np.logaddexp(0, alias - pairs.log_odds)})


@dataclass(frozen=True, eq=False)
class Memory:
    index: TextIndex  # of the examples
    model: TextModel  # compares a row with an example
    example: np.ndarray  # sorted
    entry: np.ndarray  # the hash of each example's right text
    numbers_vary: bool

    @classmethod
    def fit(
        cls,
        examples: Texts,
        entry: np.ndarray,
        rows: Texts,
        settings: TextSettings,
        has_amounts: bool,
        look_ups: int,
    ) -> "Memory":
        """Each example has an entry. `rows` is a sample of the `look_ups` texts to come.

        Among payments, a text that has stood for several payers is a processor's, and names none.
        """
        vary = numbers_vary(examples.joined, entry)
        examples = naming_part(examples, vary)
        _, first, number = np.unique(examples.hashes, return_index=True, return_inverse=True)
        example, entry = np.unique([number, entry], axis=1)
        if has_amounts:
            entry = np.where(np.bincount(example)[example] > 1, NO_ENTRY, entry)
        examples = examples.take(first)
        index = TextIndex.build(examples, is_exact=len(examples) * max(look_ups, 5000) <= LARGE)
        sample = (
            rows.take(np.arange(0, len(rows), len(rows) // _FITTED_ROWS + 1))
            if len(rows)
            else examples
        )
        own = replace(settings, depth=_READ, top=1, keeps_terms=False, scorer=None)
        return cls(
            index, TextModel.fit(index, naming_part(sample, vary), own)[0], example, entry, vary
        )

    @cached_property
    def _kernel_rows(self) -> tuple[Any, np.ndarray]:
        """The examples' vectors, in the columns that any of them uses; and their first words."""
        both = hstack(
            [self.index.views[name].vectors for name in ("words", "spelling")], format="csr"
        )
        used, columns = np.unique(both.indices, return_inverse=True)
        vectors = csr_array(
            (both.data, columns.astype(np.int32), both.indptr), (len(self.index), len(used) + 1)
        )
        return vectors, _first_words(self.index.tokens)

    def recall(
        self,
        texts: Texts,
        right: TextIndex,
        is_held_out: bool = False,
        hidden: np.ndarray | None = None,
    ) -> Pairs:
        """Pairs of a text and a right record, with what the examples say about them.

        If `is_held_out`, no text finds its own example. Nor is an example of a `hidden` entry
        found.
        """
        near = self._nearest_examples(naming_part(texts, self.numbers_vary), is_held_out, hidden)
        starts, ends = (
            np.searchsorted(self.example, near.right, side) for side in ("left", "right")
        )
        entries = self.entry[ranges(starts, ends - starts)]
        near = near.take(np.repeat(np.arange(len(near)), ends - starts))
        no_partner = group_sum(near.left, near["ridge"] * (entries == NO_ENTRY), len(texts))
        records = right.records_of(entries + texts.blocks[near.left])
        near = replace(near, right=records).take(records >= 0)
        codes, pair = np.unique(near.codes, return_inverse=True)
        left, records = pairs_of(codes)
        sums = {
            name: group_sum(pair, near[name], len(codes))
            for name in ("ridge", "first_word_ridge", "vote")
        }
        columns = {
            "is_recalled": np.ones(len(codes), dtype=bool),
            **sums,
            "nearness": group_max(pair, near["nearness"], len(codes)),
            "nearest_of_all": group_max(pair, near["nearest_of_all"], len(codes)),
            "alias": group_max(pair, near["alias"], len(codes), IMPOSSIBLE),
            "no_partner": no_partner[left],
        }
        order = np.lexsort((-(sums["ridge"] + sums["first_word_ridge"]), left))
        kept = columns["alias"] > _LEAST_ALIAS
        kept[order[rank_in_group(left[order]) < _PROPOSED]] = True
        return Pairs(
            left, records, {f"memory.{name}": values for name, values in columns.items()}
        ).take(kept)

    def _nearest_examples(
        self, texts: Texts, is_held_out: bool, hidden: np.ndarray | None
    ) -> Pairs:
        index = self.index
        if hidden is not None:
            index = index.without(
                np.bincount(self.example[np.isin(self.entry, hidden)], minlength=len(index)) > 0
            )
        search = self.model.search(
            index, texts, self.index.records_of(texts.hashes) if is_held_out else None
        )
        near = search.nearest(_NEIGHBOURS)
        near = near.take(rank_in_group(near.left) < _NEIGHBOURS)
        rated = self.model.rate(search, near=near)
        near = search.with_pairs(rated.codes, near)
        rated = rated.at(near.left, near.right)
        votes = near["nearness"] ** _VOTE_POWER
        alias = np.where(
            rated["text.is_compared"], rated["text.same"] + self.model.prior, IMPOSSIBLE
        )
        alias[rated["text.identical"]] = _IDENTICAL
        ridge, first_word_ridge = self._ridge_weights(search, near)
        return near.with_columns(
            {
                # The log odds that the text is the same as the example.
                "alias": np.where(self._share_a_name(texts, rated), alias.clip(_SAME_WORDS), alias),
                "ridge": ridge,
                "first_word_ridge": first_word_ridge,
                "vote": votes / (list_sum(near.left, votes) + 1e-3),
                "nearest_of_all": list_max(near.left, near["nearness"]),
            }
        )

    def _share_a_name(self, texts: Texts, rated: Pairs) -> np.ndarray:
        """Whether one text has all the words of the other, as two shops of one chain do."""
        words = cache(naming_words)
        found = np.zeros(len(rated), dtype=bool)
        for place in np.flatnonzero(
            rated["text.is_compared"] & (rank_in_group(rated.left) == 0)
        ).tolist():
            own, other = (
                words(texts.joined[rated.left[place]]),
                words(self.index.texts.joined[rated.right[place]]),
            )
            found[place] = bool(own and other) and (own <= other or other <= own)
        return found

    def _ridge_weights(self, search: Search, near: Pairs) -> np.ndarray:
        """Each neighbour's weight in its row's prediction, by both kernels."""
        vectors, first_words = self._kernel_rows
        own_first = _first_words(search.queries.tokens)
        sizes = np.diff(vectors.indptr)
        slot = np.zeros(vectors.shape[1], dtype=int)
        weights = np.zeros((2, len(near)))
        for start, end in pairwise([*np.flatnonzero(opens_group(near.left)), len(near)]):
            examples = near.right[start:end]
            entries = ranges(vectors.indptr[examples], sizes[examples])
            # The examples as dense rows, in the few columns that they use.
            columns, places = vectors.indices[entries], np.arange(len(entries))
            slot[columns] = places
            numbers = (slot[columns] == places).cumsum()
            dense = np.zeros((len(examples), len(entries) and numbers[-1]), np.float32)
            owners = np.repeat(np.arange(len(examples)), sizes[examples])
            dense[owners, numbers[slot[columns]] - 1] = vectors.data[entries]
            gram = dense @ dense.T / 2 + _RIDGE * np.eye(len(examples))
            first, nearness = first_words[examples], near["nearness"][start:end]
            kernels = np.array([gram, gram + _FIRST_WORD * (first == first[:, None])])
            own = [nearness, nearness + _FIRST_WORD * (first == own_first[near.left[start]])]
            weights[:, start:end] = np.linalg.solve(kernels, np.array(own)[..., None])[..., 0]
        return weights
