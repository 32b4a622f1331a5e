"""What every resolver gives: each left row's candidates, in order, with a decision on each."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from assin_sts.matching.arrays import take
from assin_sts.matching.pairs import Pairs
from assin_sts.matching.resolution.cutoffs import Cutoffs
from assin_sts.messages import Message

NONE, REVIEW, MATCH = range(3)
DECISIONS = ("none", "review", "match")


class Tally(NamedTuple):
    """How many left rows got each outcome."""

    matched: int
    review: int
    unmatched: int


class Entries(NamedTuple):
    """Each array has a value for each pair."""

    pairs: Pairs
    score: np.ndarray
    decision: np.ndarray
    label: np.ndarray  # 1, 0 or `UNLABELLED`
    is_example: np.ndarray  # True if that label comes from a file of answers
    tied: np.ndarray


@dataclass(frozen=True)
class Links:
    """The entries are sorted by left row and then by rank. Rows count from 0."""

    entries: Entries
    cutoffs: Cutoffs
    has_probability: bool = True  # a sentence model gives a score alone
    notes: dict[int, Message] = field(default_factory=dict)  # what a resolver adds to an entry's reason

    @classmethod
    def of(cls, entries: Entries, kept: np.ndarray, cutoffs: Cutoffs, has_probability: bool = True) -> "Links":
        return cls(take(entries, kept), cutoffs, has_probability)

    @property
    def left(self) -> np.ndarray:
        return self.entries.pairs.left

    @property
    def right(self) -> np.ndarray:
        return self.entries.pairs.right

    @property
    def probability(self) -> np.ndarray:
        return self.entries.pairs.probability

    @property
    def decision(self) -> np.ndarray:
        return self.entries.decision

    def outcomes(self, left_rows: int, strongest: int = MATCH) -> np.ndarray:
        """Each left row's strongest decision, among those up to `strongest`."""
        outcomes = np.full(left_rows, NONE)
        np.maximum.at(outcomes, self.left, self.decision * (self.decision <= strongest))
        return outcomes

    def tally(self, left_rows: int) -> Tally:
        return Tally(*np.bincount(self.outcomes(left_rows), minlength=3)[[MATCH, REVIEW, NONE]].tolist())
