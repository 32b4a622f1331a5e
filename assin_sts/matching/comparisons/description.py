"""A long text beside a name. It is evidence of its own, so its many words do not count against equal names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from assin_sts.features.records import lexicon
from assin_sts.matching.blocking.views import row_sums
from assin_sts.matching.comparisons.base import MISSING, Agreement, Level, Role, ValueComparison, Values
from assin_sts.matching.hashes import hashes
from assin_sts.matching.tokens import tokenise
from assin_sts.tables import Table
from assin_sts.tables.values import is_missing

_WIDTH = 1 << 24
_SHARES = (0.9, 0.6, 0.3)  # of the shorter text's words that the longer one has


def _words(text: str) -> set[str]:
    return set() if is_missing(text) else set(tokenise(text)) - lexicon.STOP


def _matrix(values: Values) -> Any:
    return csr_array((values["ones"], values["words"], values["starts"]), (len(values["starts"]) - 1, _WIDTH))


class DescriptionComparison(ValueComparison):
    kind, label = "description", "kind_description"
    role, can_veto = Role.DESCRIPTION, False
    levels = (
        Level("description_equal", 0.35),
        Level("description_close", 0.3),
        Level("description_near", 0.2),
        Level("description_differs", 0.15, differs=True),
    )

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        """A column alone cannot show it: the schema looks for a shorter text beside it."""
        return False

    def read(self, table: Table, side: int) -> Values:
        texts = map(" ".join, zip(*map(table.cells, self.field.columns(side)), strict=True))
        rows = [np.unique(hashes(_words(text)) % _WIDTH) for text in texts]
        words = np.concatenate([*rows, []]).astype(np.int32)
        starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        return {"starts": starts, "words": words, "ones": np.ones(len(words), np.float32)}

    def sort_keys(self, values: Values) -> tuple[np.ndarray, np.ndarray]:
        return np.empty(0, int), np.empty(0)

    def content(self, values: Values, rows: int) -> np.ndarray:
        return row_sums(values["words"].astype(float), values["starts"])

    def compare(self, left: Values, right: Values, i: np.ndarray, j: np.ndarray) -> Agreement:
        a, b = _matrix(left)[i], _matrix(right)[j]
        shorter = np.minimum(np.diff(a.indptr), np.diff(b.indptr))
        share = np.diff(a.multiply(b).indptr) / shorter.clip(1)
        level, unknown = (share[:, None] < _SHARES).sum(axis=1), np.full(len(i), np.nan)
        return Agreement(np.where(shorter > 0, level, MISSING), unknown, np.zeros(len(i)), unknown)
