"""Adjust the network's output to a person's marks. The prior is the shipped matcher, so a few marks move it little."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from assin_sts.matching.texts.network import probabilities
from assin_sts.matching.texts.pair_features import ComparedPairs
from assin_sts.matching.texts.rating import Adjustment, Rater
from assin_sts.runtime.arrays import group_sum

WRONG_MARKS = 0.05  # the share of marks that are taken to be slips
# The standard deviations of the prior, in log odds.
_BIAS_SPREAD, _HIDDEN_SPREAD, _RIGHT_SPREAD = 0.5, 0.8, 1.0


class MarkedTexts(NamedTuple):
    """Pairs of records, and whether each was marked as the same thing."""

    left: np.ndarray
    right: np.ndarray
    same: np.ndarray


def learn_adjustment(rater: Rater, pairs: ComparedPairs, marked: MarkedTexts) -> Adjustment:
    """`pairs` has the marked left records with all their candidates, the marked ones among them."""
    from scipy.optimize import minimize

    log_odds, rated = rater.read(pairs)
    left, right, lists = pairs.candidates.left, pairs.candidates.right, pairs.lists
    width = len(rater.tables.right.records)
    place = {code: row for row, code in enumerate((left * width + right).tolist())}
    rows = np.array([place[code] for code in (marked.left * width + marked.right).tolist()])
    centre = rated.hidden[rows].mean(axis=0)
    gain = _HIDDEN_SPREAD / max(float(np.sqrt(((rated.hidden[rows] - centre) ** 2).sum(axis=1).mean())), 1.0)
    rights, right_place = np.unique(right, return_inverse=True)
    dense = np.column_stack([(rated.hidden - centre) * gain, np.full(len(left), _BIAS_SPREAD)])
    competes = not rater.tables.is_self_join

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        adjusted = log_odds + dense @ theta[: dense.shape[1]] + _RIGHT_SPREAD * theta[dense.shape[1] :][right_place]
        chance = probabilities(adjusted, lists) if competes else expit(adjusted)
        agrees = np.where(marked.same, chance[rows], 1 - chance[rows])
        likelihood = WRONG_MARKS + (1 - 2 * WRONG_MARKS) * agrees
        by_chance = group_sum(rows, np.where(marked.same, -1, 1) * (1 - 2 * WRONG_MARKS) / likelihood, len(left))
        shared = group_sum(lists, by_chance * chance, lists[-1] + 1)[lists] if competes else by_chance * chance
        slope = chance * (by_chance - shared)
        gradient = np.append(slope @ dense, _RIGHT_SPREAD * group_sum(right_place, slope, len(rights)))
        return float(theta @ theta / 2 - np.log(likelihood).sum()), gradient + theta

    theta = minimize(loss, np.zeros(dense.shape[1] + len(rights)), jac=True, method="L-BFGS-B").x
    hidden, by_right = theta[: len(centre)] * gain, np.zeros(width)
    by_right[rights] = _RIGHT_SPREAD * theta[dense.shape[1] :]
    return Adjustment(hidden, float(_BIAS_SPREAD * theta[len(centre)] - centre @ hidden), by_right)
