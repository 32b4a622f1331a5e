"""A result as the page shows it: rows beside their candidates, in the order in which to review them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.jobs.dedupe import DedupeResult
from assin_sts.jobs.match import MatchResult
from assin_sts.matching import decisions
from assin_sts.matching.queue import review_queue
from assin_sts.matching.ranking import DECISIONS, MATCH, NONE, REVIEW
from assin_sts.matching.reasons import UNMARKED
from assin_sts.runtime.arrays import group_any, group_max
from assin_sts.runtime.notices import Notice
from assin_sts.tables import Table

_BINS = 20


class Review:
    def __init__(
        self, result: MatchResult | DedupeResult, tables: list[Table], token: str, changes: int, notices: list[Notice]
    ) -> None:
        """`changes` is the job's count of marks when the run began."""
        assert result.outcome
        self.result, self.outcome, self.tables = result, result.outcome, tables
        self.token, self.changes, self.notices = token, changes, notices
        self._ranking, self._size = self.outcome.ranking, len(tables[0].rows)
        self._starts = np.searchsorted(self._ranking.left, np.arange(self._size + 1))
        self._mark = self.outcome.mark.copy()
        self._since: list[tuple[int, Sequence[tuple[int, int, bool | None]]]] = []

    def apply(self, marks: Sequence[tuple[int, int, bool | None]], changes: int) -> None:
        self._since.append((changes, marks))
        for left, right, same in marks:
            for i, j in [(left, right), (right, left)][: 3 - len(self.tables)]:  # in one table, a pair has two entries
                entries = self._entries(i)
                self._mark[entries[self._ranking.right[entries] == j]] = UNMARKED if same is None else same

    def take_over(self, earlier: "Review") -> None:
        for changes, marks in earlier._since:
            if changes > self.changes:
                self.apply(marks, changes)

    def _entries(self, row: int) -> np.ndarray:
        return np.arange(self._starts[row], self._starts[row + 1])

    def _outcomes(self) -> np.ndarray:
        """Each left row's decision, with the marks that were made since the run."""
        left, decision = self._ranking.left, self._ranking.decision.copy()
        decision[self.outcome.mark != UNMARKED] = REVIEW  # unless the mark still holds
        decision[self._mark != UNMARKED] = np.where(self._mark == 1, MATCH, NONE)[self._mark != UNMARKED]
        outcomes = group_max(left, decision, self._size)
        is_open = group_any(left[decision == REVIEW], self._size) & (len(self.tables) == 1)
        return np.where(is_open, REVIEW, outcomes)

    def tally(self) -> dict[str, int]:
        counts = dict(zip(DECISIONS, np.bincount(self._outcomes(), minlength=3).tolist(), strict=True))
        return counts | {"marked": len(self.rows("marked"))}

    def rows(self, group: str) -> list[int]:
        """The rows to review come in the order that teaches most, and the others in the file's order."""
        if group == "marked":
            return list(dict.fromkeys(self._ranking.left[self._mark != UNMARKED].tolist()))
        chosen = self._outcomes() == DECISIONS.index(group)
        first = self._ranking.left[review_queue(self.outcome)] if group == "review" else np.empty(0, dtype=int)
        return list(dict.fromkeys([*first[chosen[first]].tolist(), *np.flatnonzero(chosen).tolist()]))

    def plot(self) -> dict[str, Any] | None:
        """How many rows have their first candidate at each probability."""
        if self.outcome.probability is None:
            return None
        best = group_max(self._ranking.left, self.outcome.probability, self._size)
        cutoffs = {name: decisions.as_probability(score) for name, score in self.outcome.cutoffs._asdict().items()}
        return {"counts": np.histogram(best, _BINS, (0, 1))[0].tolist(), **cutoffs}

    def card(self, row: int, language: str) -> dict[str, Any]:
        if not 0 <= row < self._size:
            raise AssinError("page_is_stale")
        entries, outcome = self._entries(row), self.outcome
        candidates = [
            {
                **_shown_row(self.tables[-1], int(self._ranking.right[entry])),
                "score": float(self._ranking.score[entry]),
                "probability": None if outcome.probability is None else float(outcome.probability[entry]),
                "decision": DECISIONS[self._ranking.decision[entry]],
                "reason": reason,
                "differing": self._differing(row, int(self._ranking.right[entry])),
                "mark": None if self._mark[entry] == UNMARKED else bool(self._mark[entry]),
            }
            for entry, reason in zip(entries, outcome.reasons(language, entries), strict=True)
        ]
        return {**_shown_row(self.tables[0], row), "candidates": candidates}

    def _differing(self, left: int, right: int) -> list[int]:
        """The right table's columns of amounts, dates and identifiers that are not equal in the two rows."""
        values = self.outcome.evidence.values if self.outcome.evidence else ()
        unequal = (one for one in values if one.level(np.array([left]), np.array([right]))[0] > 0)
        return [column for comparison in unequal for column in comparison.columns.right]


def _shown_row(table: Table, row: int) -> dict[str, Any]:
    return {
        "row": row,
        "line": table.lines[row],
        "cells": ["" if cell is None else str(cell) for cell in table.rows[row]],
    }
