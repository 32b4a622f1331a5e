"""A bill is usually paid once. Among one payer's bills, those that other fitted rows claim are less likely."""

from dataclasses import dataclass

import numpy as np

from assin_sts.matching.hashes import Totals, combined
from assin_sts.matching.index import Index
from assin_sts.matching.rows import Rows
from assin_sts.runtime.arrays import codes_of, group_sum

_PAID_AGAIN = 0.1  # how likely a claimed bill is, against a free one


def _keys(index: Index, rows: Rows, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Equal for a fitted row and a later row with the same cells."""
    keys = np.append(rows.records.hashes, 0)[rows.record[left]]
    for content in rows.contents(index.schema)[:-2]:
        keys = combined(keys, content[left].view(np.int64))
    return combined(keys, right)


@dataclass(frozen=True, eq=False)
class Claims:
    by_right_row: Totals
    by_pair: Totals

    @classmethod
    def fit(cls, index: Index, rows: Rows, left: np.ndarray, right: np.ndarray, probability: np.ndarray) -> "Claims":
        sure = probability > 0.5
        left, right, probability = left[sure], right[sure], probability[sure]
        return cls(Totals.of(right, probability), Totals.of(_keys(index, rows, left, right), probability))

    def applied(
        self, index: Index, rows: Rows, left: np.ndarray, right: np.ndarray, probability: np.ndarray
    ) -> np.ndarray:
        """The total of each payer stays, so a row never loses its payer to another row."""
        others = (self.by_right_row[right] - self.by_pair[_keys(index, rows, left, right)]).clip(0, 1)
        weighted = probability * (1 - (1 - _PAID_AGAIN) * others)
        payer = np.unique(codes_of(left, index.rows.record[right] + 1), return_inverse=True)[1]
        before, after = (group_sum(payer, values, len(payer))[payer] for values in (probability, weighted))
        return np.asarray(weighted * before / after.clip(1e-300))
