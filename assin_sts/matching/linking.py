"""From candidates among texts to candidates among rows, with those that amounts, dates and identifiers propose."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from assin_sts.matching.comparisons.base import ValueComparison
from assin_sts.matching.sides import ABSENT, RowSide
from assin_sts.matching.texts.stage import TextMatches
from assin_sts.runtime.arrays import distinct, look_up, ranges, rank_in_group

_COPIES = 12  # rows of one text that are all candidates; of more, the values choose
_NEIGHBOURS = 3  # rows on each side of a left row's value
_LIKELY_TEXT = 0.02


class RowPairs(NamedTuple):
    """Sorted by left row."""

    left: np.ndarray
    right: np.ndarray
    text_pair: np.ndarray  # the place of the two rows' texts among the text matches, or -1


def content_ranks(side: RowSide, values: Sequence[ValueComparison], number: int) -> np.ndarray:
    """Each row's place in an order that depends on what the rows hold, and not on where they stand in the file."""
    keys = [side.record]
    for comparison in values:
        rows, key = comparison.sort_keys(number)
        keys.append(np.bincount(rows, key + 1e-3, len(side.record)))
    return np.argsort(np.lexsort([*keys, side.block]))


class Linker:
    def __init__(self, sides: Sequence[RowSide], texts: TextMatches | None, values: Sequence[ValueComparison] = ()):
        self._left, self._right, self._texts, self._values = sides[0], sides[-1], texts, values
        self._is_one_table = len(sides) == 1
        self.ranks = content_ranks(self._left, values, 0), content_ranks(self._right, values, 1)
        self._records = len(self._right.texts.blocks)
        self.copies = np.bincount(self._right.record[self._right.record != ABSENT], minlength=self._records + 1)

    def pairs(self, top: int, also: tuple[np.ndarray, np.ndarray]) -> RowPairs:
        left, record, chance = self.text_candidates()
        found = [self.rows_of(left, record, max(top, _COPIES)), also]
        crowded = (self.copies[record] > _COPIES) & (chance > _LIKELY_TEXT)
        usable = [np.flatnonzero(side.block != ABSENT) for side in (self._left, self._right)]
        for comparison in self._values:
            found.append(self._near(comparison, left[crowded], record[crowded], self._right.record))
            found.append(self._near(comparison, usable[0], self._left.block[usable[0]], self._right.block))
        width = len(self._right.record)
        left, right = np.divmod(distinct(np.concatenate([i.astype(np.int64) * width + j for i, j in found])), width)
        if self._is_one_table:
            left, right = left[left != right], right[left != right]
        return RowPairs(left, right, self._text_pair(left, right))

    def text_candidates(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Left rows, each with a right record and its probability.

        Within one table, a row's own text is a candidate.
        """
        rows = np.flatnonzero(self._left.record != ABSENT)
        records = self._left.record[rows]
        own = (rows, records, np.ones(len(rows))) if self._is_one_table else (rows[:0], rows[:0], np.zeros(0))
        if self._texts is None:
            return own
        starts = np.searchsorted(self._texts.pairs.left, np.arange(len(self._left.texts.blocks) + 1))
        places = ranges(starts[records], np.diff(starts)[records])
        found = (
            np.repeat(rows, np.diff(starts)[records]),
            self._texts.pairs.right[places],
            self._texts.probability[places],
        )
        left, record, chance = map(np.concatenate, zip(own, found, strict=True))
        return left, record, chance

    def rows_of(self, left: np.ndarray, record: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
        """Up to `limit` rows of each record. Equal left rows start at different copies, so each can get its own."""
        by_record = np.lexsort((self.ranks[1], self._right.record))
        starts = np.searchsorted(self._right.record[by_record], np.arange(self._records))
        copies = self.copies[record]
        taken = np.minimum(copies, limit)
        owner = np.repeat(np.arange(len(left)), taken)
        offset = (self.ranks[0][left][owner] + rank_in_group(owner)) % copies[owner]
        return left[owner], by_record[starts[record][owner] + offset]

    def _near(
        self, comparison: ValueComparison, rows: np.ndarray, groups: np.ndarray, right_groups: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each left row and group, the right rows of that group whose values come next to its own when sorted."""
        (left, keys_left), (right, keys_right) = comparison.sort_keys(0), comparison.sort_keys(1)
        by_row = np.argsort(left, kind="stable")
        starts = np.searchsorted(left[by_row], np.arange(len(self._left.record) + 1))
        entries = by_row[ranges(starts[rows], np.diff(starts)[rows])]
        left, groups = left[entries], np.repeat(groups, np.diff(starts)[rows])
        # Among equal values, such as one monthly fee, the other columns decide which rows are next to each other.
        others = [
            np.append(*(np.bincount(*other.sort_keys(n), len(side.record))[these] for n, side, these in both))
            for other in self._values
            if other is not comparison and not other.identifies
            for both in [((0, self._left, left), (1, self._right, right))]
        ]
        ranks = np.append(np.full(len(left), -1), self.ranks[1][right])
        keys, every_group = np.append(keys_left[entries], keys_right), np.append(groups, right_groups[right])
        order = np.lexsort([ranks, *others, keys, every_group])
        is_right = order >= len(left)
        sorted_right = right[order[is_right] - len(left)]
        place = np.empty(len(left), dtype=int)
        place[order[~is_right]] = is_right.cumsum()[~is_right]
        near = place[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS + self._is_one_table)
        owner, step = np.nonzero((near >= 0) & (near < len(sorted_right)))
        i, j = left[owner], sorted_right[near[owner, step]]
        kept = right_groups[j] == groups[owner]
        level = comparison.level(i[kept], j[kept])
        close = (level >= 0) & (level < len(comparison.levels) - 1)
        return i[kept][close], j[kept][close]

    def _text_pair(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        if self._texts is None:
            return np.full(len(left), -1)
        a, b, pairs = self._left.record[left], self._right.record[right], self._texts.pairs
        return np.where(
            (a != ABSENT) & (b != ABSENT), look_up(pairs.left * self._records + pairs.right, a * self._records + b), -1
        )
