"""The one table of candidate pairs that the steps pass on."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from assin_sts.matching.arrays import joined, take
from assin_sts.matching.comparisons.base import MISSING
from assin_sts.matching.scoring.differences import Differences, no_differences
from assin_sts.runtime.arrays import codes_of, look_up


class TextState(IntEnum):
    ABSENT = 0  # a row has no text
    UNLIKE = 1  # the search by texts did not find this pair
    COMPARED = 2
    SAME = 3
    ALIAS = 4  # the left text is like one that a label gave to this right text
    LIKE_EXAMPLES = 5


class Pairs(NamedTuple):
    """Each array has a value for each pair of rows. They are sorted by left row."""

    left: np.ndarray
    right: np.ndarray
    probability: np.ndarray  # with a sentence model, its score
    identity: np.ndarray  # the probability that both rows are about one person or thing, whatever their details
    vetoed: np.ndarray  # True if the pair cannot be a match without a label
    text: np.ndarray  # a `TextState`
    differences: Differences
    levels: np.ndarray  # for each pair and each field of values
    gaps: np.ndarray
    edits: np.ndarray  # between the texts as they were typed; of two equally likely candidates, the nearer is first

    @classmethod
    def bare(cls, left: np.ndarray, right: np.ndarray, fields: int = 0) -> "Pairs":
        """Pairs about which nothing is known."""
        size = len(left)
        numbers, flags = np.zeros((2, size)), np.zeros(size, dtype=bool)
        values = np.full((size, fields), MISSING, np.int8), np.zeros((size, fields)), np.zeros(size, np.uint8)
        return cls(left, right, numbers[0], numbers[1], flags, np.zeros(size, np.int8), no_differences(size), *values)

    def including(self, left: np.ndarray, right: np.ndarray) -> "Pairs":
        new = look_up(np.sort(codes_of(self.left, self.right)), codes_of(left, right)) < 0
        if not new.any():
            return self
        both = joined([self, Pairs.bare(left[new], right[new], self.levels.shape[1])])
        return take(both, np.argsort(both.left, kind="stable"))
