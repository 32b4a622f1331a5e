"""Some left rows with their candidates, compared in all their columns."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist
from scipy.sparse import csr_array, vstack

from assin_sts.features.records import lexicon
from assin_sts.features.records.tokens import tokens_of
from assin_sts.matching.arrays import joined, take
from assin_sts.matching.blocking.rows import RowPairs
from assin_sts.matching.index import Index
from assin_sts.matching.pairs import Pairs, TextState
from assin_sts.matching.rows import ABSENT, Rows
from assin_sts.matching.scoring.calibration import Inputs
from assin_sts.matching.scoring.differences import no_differences
from assin_sts.matching.scoring.fellegi_sunter import ColumnWeights, Evidence, Weighed
from assin_sts.matching.scoring.memory import RECALLED_FEATURES
from assin_sts.matching.scoring.text_pairs import TextPairs
from assin_sts.runtime.arrays import codes_of, distinct, group_max, group_sum, look_up, pairs_of, ranges

_SAME_TEXT = 0.995  # the probability that two rows of one table with one text are the same thing
_RELATED_PROBABILITY, _RELATED_COVERAGE = 0.02, 0.75  # under both, the texts are about different things
_WORDING = (
    lexicon.BANK
    | lexicon.STOP
    | {*"agencia ag banco cc cheque conta corrente dinheiro especie identificado online".split()}
)
_MOST_EDITS = 30  # more edits than these count alike
_SURE = 12  # log odds


class Blocking(NamedTuple):
    """How many rows of one text become candidates, and at which of them each left row starts."""

    copies: int
    offsets: np.ndarray | None


def names_nothing(text: str) -> bool:
    """Whether a text is only a bank's wording and numbers."""
    return not any(token.isalpha() and len(token) > 1 and token not in _WORDING for token in tokens_of(text))


def text_candidates(index: Index, rows: Rows, chosen: np.ndarray, texts: TextPairs | None) -> tuple[np.ndarray, ...]:
    """Left rows, each with a right record and its probability. In one table, a row's own record is a candidate."""
    chosen = chosen[rows.record[chosen] != ABSENT]
    records, own = rows.record[chosen], chosen[: len(chosen) * index.schema.is_one_table]
    found = [(own, rows.record[own], np.ones(len(own)))]
    if texts:
        starts, ends = (np.searchsorted(texts.rated.left, records, side) for side in ("left", "right"))
        places = ranges(starts, ends - starts)
        found.append((np.repeat(chosen, ends - starts), texts.rated.right[places], texts.probability[places]))
    return tuple(map(np.concatenate, zip(*found, strict=True)))


class ComparedRows:
    """Each array has a value for each pair of rows. The pairs are sorted."""

    def __init__(
        self, index: Index, rows: Rows, chosen: np.ndarray, texts: TextPairs | None, blocking: Blocking
    ) -> None:
        self._index, self._rows, self._blocking = index, rows, blocking
        self.left, self.right = self._candidates(chosen[rows.block[chosen] != ABSENT], texts)
        self._texts = texts if texts and len(texts.probability) else None
        self._records = a, b = rows.record[self.left], index.rows.record[self.right]
        self._has_texts = (a != ABSENT) & (b != ABSENT)
        self._same_text = self._has_texts & (a == b) & index.schema.is_one_table
        known = codes_of(texts.rated.left, texts.rated.right) if texts else self.left[:0]
        self._places = np.where(self._has_texts, look_up(known, codes_of(a, b)), -1)
        self._text = self._of_texts(texts and texts.probability) + _SAME_TEXT * self._same_text

    def _candidates(self, chosen: np.ndarray, texts: TextPairs | None) -> RowPairs:
        index, rows, blocker = self._index, self._rows, self._index.blocker
        left, record, probability = text_candidates(index, rows, chosen, texts)
        crowded = (blocker.copies[record] > self._blocking.copies) & (probability > _RELATED_PROBABILITY)
        found = [
            blocker.copies_of(left, record, *self._blocking),
            *blocker.near(rows, left[crowded], record[crowded], "record"),
            *blocker.near(rows, chosen, rows.block[chosen], "block"),
        ]
        left, right = pairs_of(distinct(np.concatenate([codes_of(*pairs) for pairs in found])))
        return (left[left != right], right[left != right]) if index.schema.is_one_table else (left, right)

    def _of_texts(self, values: np.ndarray | None) -> np.ndarray:
        """From a value for each pair of records, with zeros for rows whose texts were not compared."""
        if values is None:
            return np.zeros(len(self.left))
        return np.concatenate([values, np.zeros((1, *values.shape[1:]), values.dtype)])[self._places]

    @cached_property
    def evidence(self) -> Evidence:
        index, rows, (a, b), text = self._index, self._rows, self._records, self._text
        comparisons, lists, no_partner = index.schema.comparisons, np.arange(len(a)), 1 - text
        if not index.schema.is_one_table:
            lists, copies = self.left - self.left[:1], index.blocker.copies[b].clip(1)
            once = np.unique(self._places, return_index=True)[1]
            claimed = group_sum(a[once] + 1, text[once], len(rows.records) + 1)
            no_partner = 1 - claimed[a + 1] * (a != ABSENT)
            text = text / (copies if comparisons else copies.clip(max=self._blocking.copies))
        is_silent = ~self._has_texts
        if comparisons:
            lefts, places = np.unique(self.left, return_inverse=True)
            is_silent |= np.array([names_nothing(rows.texts[row]) for row in lefts.tolist()], dtype=bool)[places]
        sides = zip(comparisons, rows.values, index.rows.values, strict=True)
        agreements = [comparison.compare(left, right, self.left, self.right) for comparison, left, right in sides]
        return Evidence(
            lists, text, no_partner.clip(1e-6), is_silent, index.blocker.block_sizes[self.right], agreements
        )

    def weighed(self, weights: ColumnWeights) -> Weighed:
        """Equal amounts and dates alone make no match of rows whose texts name different things."""
        weighed, texts = weights.weigh(self.evidence, self._index.schema.comparisons), self._texts
        if not self._index.schema.values:
            return weighed
        related = (self._text > _RELATED_PROBABILITY) | (
            self._of_texts(texts and texts.rated.coverage) > _RELATED_COVERAGE
        )
        related |= self._is_recalled | self.evidence.is_silent | weighed.identified
        return weighed._replace(vetoed=weighed.vetoed | ~related)

    @cached_property
    def _recalled(self) -> np.ndarray:
        return self._of_texts(self._texts.recalled) if self._texts else np.zeros((len(self.left), RECALLED_FEATURES))

    @cached_property
    def _is_recalled(self) -> np.ndarray:
        return np.asarray(self._recalled.any(axis=1))

    def inputs(self, weighed: Weighed) -> Inputs:
        """What labels give weights to."""
        lists, texts, base = self.evidence.lists, self._texts, weighed.log_odds.clip(-_SURE, _SURE)
        spelling = self._of_texts(texts and texts.rated.by_spelling) + self._same_text
        coverage = self._of_texts(texts and texts.rated.coverage) + self._same_text
        gain = self._of_texts(texts and texts.alias_gain).clip(max=base + _SURE)

        def behind(values: np.ndarray) -> np.ndarray:
            return np.asarray(values - group_max(lists, values, int(lists.max(initial=0)) + 1, -_SURE)[lists])

        general = [np.ones(len(base)), base / 4, np.tanh(base / 3), behind(base) / 4, behind(base) == 0, gain / 4]
        general += [2 * spelling - 1, 2 * behind(spelling), 2 * coverage - 1, weighed.vetoed, weighed.log_ratios / 3]
        terms = None
        if texts and texts.rated.hidden is not None:
            words = vstack([texts.rated.words, csr_array((1, texts.rated.words.shape[1]))], format="csr")
            terms = self._of_texts(texts.rated.hidden), words[self._places]
        return Inputs(lists, base, base - gain, np.column_stack(general), self._recalled, *terms or (None, None))

    def pairs(self, weighed: Weighed, probability: np.ndarray) -> Pairs:
        size, texts, agreements = len(self.left), self._texts, self.evidence.agreements
        differences = take(joined([*([texts.rated.differences] if texts else []), no_differences(1)]), self._places)
        states = {
            TextState.SAME: self._same_text | differences.identical,
            TextState.ALIAS: (self._of_texts(texts and texts.alias_gain) > 1) & (self._text > 0.3),
            TextState.LIKE_EXAMPLES: self._is_recalled & (probability > 2 * self._text + 0.1),
            TextState.COMPARED: self._places >= 0,
            TextState.UNLIKE: self._has_texts,
        }
        text = np.select(list(states.values()), list(states), TextState.ABSENT).astype(np.int8)
        levels = np.array([one.level for one in agreements], np.int8).reshape(len(agreements), size).T
        gaps = np.array([one.gap for one in agreements]).reshape(len(agreements), size).T
        sides = (self._rows.texts, self.left), (self._index.rows.texts, self.right)
        typed = ([texts[row] for row in rows.tolist()] for texts, rows in sides)
        edits = cpdist(*typed, scorer=Levenshtein.distance, score_cutoff=_MOST_EDITS, dtype=np.uint8)
        about = probability, weighed.identity, weighed.vetoed, text, differences
        return Pairs(self.left, self.right, *about, levels, gaps, edits)
