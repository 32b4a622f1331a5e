"""The network that rates a list of candidates. `recipes/matcher/listwise.py` trains it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from assin_sts.matching.pairs import softmax
from assin_sts.runtime.arrays import opens_group
from assin_sts.runtime.weights import Weights


@dataclass(frozen=True, eq=False)
class ListNetwork:
    """The first layer reads one candidate.

    The second also reads each unit's greatest value over the competitors.
    """

    inputs: list[str]
    weights: Weights

    def rate(self, columns: Mapping[str, np.ndarray], lists: np.ndarray) -> np.ndarray:
        """Two log odds for each candidate: that it is the row's one partner, and that it is the
        same thing.

        They hold for tables in which half the rows have a partner. `lists` has each candidate's
        left row, and is sorted. In float64, the size of a batch changes no answer.
        """
        w, opens = self.weights, opens_group(lists)
        features = np.array([columns[name] for name in self.inputs], float)
        used = features.any(axis=1)  # many are for other tables
        starts, owner = np.flatnonzero(opens), opens.cumsum() - 1
        first = _rectified(features[used].T @ w["first"][used], w["first_bias"])
        pooled = _greatest_rows(first, starts)
        share = softmax((first @ w["share"])[:, 0], owner)
        from_competitors = (pooled @ w["competitors"] + w["second_bias"])[owner]
        hidden = _rectified(first @ w["own"], from_competitors, share[:, None] * w["lead"])
        return np.asarray(hidden @ w["output"] + w["output_bias"])


def _rectified(values: np.ndarray, *added: np.ndarray) -> np.ndarray:
    """The ReLU of a sum.

    It overwrites `values`, because new arrays would cost as much as the matrix products.
    """
    for term in added:
        values += term
    return np.maximum(values, 0, out=values)


def _greatest_rows(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """As `np.maximum.reduceat`, which is several times slower on short runs of rows."""
    sizes = np.diff(starts, append=len(values))
    longest_first = np.argsort(-sizes)
    greatest = values[starts[longest_first]]
    for rank in range(1, sizes.max(initial=0)):
        runs = longest_first[: np.count_nonzero(sizes > rank)]
        np.maximum(greatest[: len(runs)], values[starts[runs] + rank], out=greatest[: len(runs)])
    return greatest[np.argsort(longest_first)]
