"""Marks, placed in the tables at hand: as pairs of rows that they decide, and as pairs of texts that they teach."""

from collections.abc import Sequence

import numpy as np

from assin_sts.matching.marks import Mark, MarkedPairs, RowFinder
from assin_sts.matching.rows import RowTexts
from assin_sts.matching.sides import ABSENT, RowSide
from assin_sts.matching.texts.stage import Texts
from assin_sts.matching.texts.teaching import MarkedTexts
from assin_sts.runtime.notices import notice
from assin_sts.tables import Table


def _arrays(verdicts: dict[tuple[int, int], bool]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    left, right, same = np.array([(*pair, same) for pair, same in sorted(verdicts.items())], dtype=int).reshape(-1, 3).T
    return left, right, same.astype(bool)


class MarksAtHand:
    """A later mark on a pair replaces an earlier one."""

    def __init__(
        self,
        marks: Sequence[Mark],
        tables: Sequence[Table],
        rows: Sequence[RowTexts],
        columns: Sequence[Sequence[int]],
        ignored: Sequence[str],
    ) -> None:
        finders = [RowFinder(*side, ignored) for side in zip(tables, rows, columns, strict=True)]
        self._marks, self._left, self._right, self._is_one_table = marks, finders[0], finders[-1], len(tables) == 1
        self._applied: set[int] = set()  # the marks that decide a pair of rows
        self._taught: set[int] = set()

    def report(self) -> None:
        if self._marks:
            unused = len(self._marks) - len(self._applied | self._taught)
            notice("marks_used", deciding=len(self._applied), teaching=len(self._taught - self._applied), unused=unused)

    def as_rows(self, decisive: Sequence[Sequence[int]], rows_are_alike: bool) -> MarkedPairs:
        """If `rows_are_alike`, only texts are compared, so a mark also holds for other rows with the same text."""
        verdicts: dict[tuple[int, int], bool] = {}
        inherited: dict[tuple[int, int], bool] = {}
        for number, mark in enumerate(self._marks):
            lefts, rights = self._left.find(mark.left, decisive[0]), self._right.find(mark.right, decisive[1])
            rights = rights[:1] if mark.same and not self._is_one_table else rights
            pairs = [(i, j) for i in lefts for j in rights]
            verdicts |= dict.fromkeys(pairs + [(j, i) for i, j in pairs] * self._is_one_table, mark.same)
            self._applied |= {number} if pairs else set()
            if rows_are_alike and not self._is_one_table and not decisive[0]:
                inherited |= {(i, j): mark.same for i in self._left.with_text(mark.left) for j in rights}
        confirmed = {i for (i, _), same in verdicts.items() if same}
        return MarkedPairs(
            *_arrays({pair: same for pair, same in inherited.items() if pair[0] not in confirmed} | verdicts)
        )

    def as_texts(self, sides: Sequence[RowSide], with_refusals: bool) -> tuple[Texts, MarkedTexts]:
        """The left texts, followed by those that only an earlier file had, and the marked pairs among them."""
        left, right = sides[0], sides[-1]
        earlier: dict[tuple[tuple[str, ...], int], int] = {}
        verdicts: dict[tuple[int, int], bool] = {}
        for number, mark in enumerate(self._marks):
            rows = self._right.find(mark.right, ())
            record = int(right.record[rows[0]]) if rows else ABSENT
            # A "no" to one of several rows with one text says nothing about that text.
            if record == ABSENT or not (mark.same or (with_refusals and len(self._right.with_text(mark.right)) == 1)):
                continue
            block, cells = int(right.texts.blocks[record]), tuple(self._left.text_cells(mark.left))
            own = {int(left.record[row]) for row in self._left.with_text(mark.left) if left.block[row] == block} - {
                ABSENT
            }
            if not own and any(cells) and not self._is_one_table:
                own = {len(left.texts.blocks) + earlier.setdefault((cells, block), len(earlier))}
            if own and (min(own) != record or not self._is_one_table):
                verdicts[min(own), record] = mark.same
                self._taught.add(number)
        columns = [[cells[place] for cells, _ in earlier] for place in range(len(left.texts.columns))]
        extended = left.texts.extended(columns, np.array([block for _, block in earlier], dtype=int))
        return extended if earlier else left.texts, MarkedTexts(*_arrays(verdicts))
