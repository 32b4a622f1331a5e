"""The network that rates a list of candidates. `recipes/matcher/listwise.py` trains it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assin_sts.runtime.arrays import group_max, group_sum, opens_group
from assin_sts.runtime.weights import Weights


class Rated(NamedTuple):
    partner: np.ndarray  # log odds against "this row has no partner"; the candidates of a row compete
    same: np.ndarray  # log odds that the two rows are the same thing; several candidates may be
    hidden: np.ndarray  # the last layer, on which labels adjust the output


@dataclass(frozen=True, eq=False)
class ListNetwork:
    """The first layer reads one candidate. The second also reads each unit's greatest value over the competitors."""

    inputs: list[str]
    weights: Weights

    def rate(self, columns: Mapping[str, np.ndarray], lists: np.ndarray) -> Rated:
        """`lists` has each candidate's left row, and is sorted. In float64, the size of a batch changes no answer."""
        w, opens = self.weights, opens_group(lists)
        features = np.array([columns[name] for name in self.inputs], dtype=float).T
        starts, owner = np.flatnonzero(opens), opens.cumsum() - 1
        first = np.maximum(features @ w["first"] + w["first_bias"], 0)
        pooled = _greatest_rows(first, starts)
        share = softmax((first @ w["share"])[:, 0], owner)
        second = first @ w["own"] + (pooled @ w["competitors"])[owner] + share[:, None] * w["lead"] + w["second_bias"]
        hidden = np.maximum(second, 0)
        output = hidden @ w["output"] + w["output_bias"]
        return Rated(output[:, 0], output[:, 1], hidden)


def _greatest_rows(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """As `np.maximum.reduceat`, which is several times slower on short runs of rows."""
    sizes, greatest = np.diff(starts, append=len(values)), values[starts]
    for rank in range(1, sizes.max(initial=0)):
        runs = np.flatnonzero(sizes > rank)
        greatest[runs] = np.maximum(greatest[runs], values[starts[runs] + rank])
    return greatest


def softmax(log_odds: np.ndarray, lists: np.ndarray) -> np.ndarray:
    """The probabilities of each list's candidates and one more choice, "no partner", whose log odds are 0."""
    size = int(lists.max(initial=-1)) + 1
    top = group_max(lists, log_odds, size)
    odds = np.exp(log_odds - top[lists])
    return np.asarray(odds / (group_sum(lists, odds, size) + np.exp(-top))[lists])
