"""From candidates among texts to candidates among rows, with those that amounts, dates and
identifiers propose.
"""

import numpy as np

from assin_sts.matching.pairs import MISSING, Pairs
from assin_sts.matching.schema.kinds.base import Role
from assin_sts.matching.schema.rows import ABSENT, Rows
from assin_sts.matching.schema.schema import Schema
from assin_sts.runtime.arrays import codes_of, distinct, pairs_of, ranges, rank_in_group

COPIES = 12  # rows of one text that are all candidates; of more, the values choose
_NEIGHBOURS = 3  # rows on each side of a left row's value
_CROWDED_RANKS = 3  # a row's nearest texts, among whose further copies the values may choose
RowPairs = tuple[np.ndarray, np.ndarray]


class _Sorted:
    """Rows in the order of several keys, the most important first.

    It finds where other keys would stand.
    """

    def __init__(self, rows: np.ndarray, keys: list[np.ndarray], ranks: np.ndarray) -> None:
        self._steps: list[tuple[np.ndarray, np.ndarray]] = []
        code = np.zeros(len(rows), dtype=np.int64)
        for key in keys:
            values = distinct(key)
            wide = code * (2 * len(values) + 1) + self._place(values, key)
            self._steps.append((values, codes := distinct(wide)))
            code = self._place(codes, wide)
        order = np.lexsort((ranks[rows], code))
        self.rows, self._codes = rows[order], code[order]

    @staticmethod
    def _place(known: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Odd for a known value, and even for one between two known ones."""
        return np.asarray(np.searchsorted(known, values) + np.searchsorted(known, values, "right"))

    def places(self, keys: list[np.ndarray]) -> np.ndarray:
        code = np.zeros(len(keys[0]), dtype=np.int64)
        for key, (values, codes) in zip(keys, self._steps, strict=True):
            code = self._place(codes, code * (2 * len(values) + 1) + self._place(values, key))
        return np.searchsorted(self._codes, code)


class RowBlocker:
    def __init__(self, right: Rows, schema: Schema) -> None:
        self._right, self._schema = right, schema
        # Each row's place in an order that depends on what the rows hold, and not on where they
        # stand in the file.
        self.ranks = np.argsort(np.lexsort(right.contents(schema)))
        self.copies = np.bincount(
            right.record[right.record != ABSENT], minlength=len(right.records) + 1
        )
        self.block_sizes = np.bincount(right.block + 1)[right.block + 1]
        self._by_record = np.lexsort((self.ranks, right.record))
        self._starts = np.searchsorted(right.record[self._by_record], np.arange(len(right.records)))
        self._sorted = {}
        for field in schema.comparisons:
            rows, keys = self._keys(right, field)
            for name, groups in (("record", right.record), ("block", right.block)):
                self._sorted[field, name] = _Sorted(rows, [groups[rows], *keys], self.ranks)

    def _keys(self, rows: Rows, field: str) -> tuple[np.ndarray, list[np.ndarray]]:
        """Among equal values, such as one monthly fee, the other columns decide which rows are next
        to each other.
        """
        comparisons = self._schema.comparisons
        owners, keys = comparisons[field].sort_keys(rows.values[field])
        details = [n for n, one in comparisons.items() if n != field and one.role is Role.DETAIL]
        others = [
            np.bincount(*comparisons[n].sort_keys(rows.values[n]), len(rows))[owners]
            for n in details
        ]
        return owners, [keys, *others]

    def of_texts(
        self, left: Rows, chosen: np.ndarray, texts: Pairs
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each chosen row, once for each candidate of its record; and that pair's place
        in `texts`.
        """
        starts, ends = (
            np.searchsorted(texts.left, left.record[chosen], side) for side in ("left", "right")
        )
        return np.repeat(chosen, ends - starts), ranges(starts, ends - starts)

    def propose(
        self, left: Rows, chosen: np.ndarray, texts: Pairs, copies: int, offsets: np.ndarray | None
    ) -> Pairs:
        """From pairs of records to pairs of rows. `copies` and `offsets` are as in `copies_of`."""
        chosen = chosen[left.block[chosen] != ABSENT]
        rows, places = self.of_texts(left, chosen, texts)
        records = texts.right[places]
        is_near = rank_in_group(rows) < _CROWDED_RANKS
        if self._schema.is_one_table:  # the other rows with a row's own text
            own = chosen[left.record[chosen] != ABSENT]
            rows = np.append(rows, own)
            records = np.append(records, left.record[own])
            is_near = np.append(is_near, np.ones(len(own), dtype=bool))
        crowded = is_near & (self.copies[records] > copies)
        found = [
            self.copies_of(rows, records, copies, offsets),
            *self._near(left, rows[crowded], records[crowded], grouped_by="record"),
            *self._near(left, chosen, left.block[chosen], grouped_by="block"),
        ]
        pairs = Pairs(*pairs_of(distinct(np.concatenate([codes_of(*one) for one in found]))))
        return pairs.take(pairs.left != pairs.right) if self._schema.is_one_table else pairs

    def copies_of(
        self, left: np.ndarray, record: np.ndarray, limit: int, offset: np.ndarray | None = None
    ) -> RowPairs:
        """Up to `limit` rows of each record. `offset` says at which copy each left row starts."""
        copies = self.copies[record]
        owner = np.repeat(np.arange(len(left)), np.minimum(copies, limit))
        place = (rank_in_group(owner) + (0 if offset is None else offset[left[owner]])) % copies[
            owner
        ]
        return left[owner], self._by_record[self._starts[record][owner] + place]

    def _near(
        self, left: Rows, rows: np.ndarray, groups: np.ndarray, grouped_by: str
    ) -> list[RowPairs]:
        """For each row and group, the right rows of that record or block whose values come next to
        its own.
        """
        found, right_groups = [], getattr(self._right, grouped_by)
        for field, comparison in self._schema.comparisons.items() if len(rows) else ():
            if grouped_by == "block" and comparison.role is Role.ATTRIBUTE:
                continue  # one town is no reason to compare two rows
            (owners, keys), ordered = self._keys(left, field), self._sorted[field, grouped_by]
            starts, ends = np.searchsorted(owners, rows), np.searchsorted(owners, rows, "right")
            entries, group = ranges(starts, ends - starts), np.repeat(groups, ends - starts)
            steps = np.arange(-_NEIGHBOURS, _NEIGHBOURS + self._schema.is_one_table)
            near = ordered.places([group, *(key[entries] for key in keys)])[:, None] + steps
            entry, step = np.nonzero((near >= 0) & (near < len(ordered.rows)))
            i, j = owners[entries[entry]], ordered.rows[near[entry, step]]
            i, j = i[right_groups[j] == group[entry]], j[right_groups[j] == group[entry]]
            level = comparison.compare(left.values[field], self._right.values[field], i, j).level
            close = (level != MISSING) & ~comparison.differs(level)
            found.append((i[close], j[close]))
        return found
