"""Estimate how many of a table's rows have a partner. A catalogue has few, and a statement many."""

import numpy as np
from scipy.special import expit, logit

from assin_sts.matching.pairs import softmax
from assin_sts.runtime.arrays import group_max, group_sum, opens_group

_PRIOR_ROWS = 4  # the share starts at a half, which counts as much as this many rows
# Later rows may differ from the fitted ones, so the estimate never rules an answer out.
_SHARES = (0.02, 0.9)
_ROUNDS = 30
# Partners that are hard to see look like no partners, so the texts' estimate counts for a half.
# With tasks left out of training, that finds more partners at one rate of errors than 0 or 1 does.
_TRUST = 0.5


def as_prior(with_partner: np.ndarray | float, rows: int) -> np.ndarray:
    """From a number of rows with a partner to log odds."""
    return np.asarray(
        logit(np.clip((with_partner + _PRIOR_ROWS / 2) / (rows + _PRIOR_ROWS), *_SHARES))
    )


def estimate_prior(log_odds: np.ndarray, left: np.ndarray, is_one_table: bool) -> float:
    """By the expectation maximisation of Saerens et al. (2002).

    The log odds assume a share of a half.
    """
    lists = opens_group(left).cumsum() - 1
    size = int(lists.max(initial=-1)) + 1
    odds = np.exp(log_odds.clip(-30, 30))
    of_rows = np.log((group_max if is_one_table else group_sum)(lists, odds, size))
    prior = 0.0
    for _ in range(_ROUNDS):
        prior = float(as_prior(expit(of_rows + prior).sum(), size))
    return prior


def table_prior(log_odds: np.ndarray, left: np.ndarray, is_one_table: bool) -> float:
    return _TRUST * estimate_prior(log_odds, left, is_one_table)


def seed_probabilities(log_odds: np.ndarray, left: np.ndarray, is_one_table: bool) -> np.ndarray:
    """Each pair's probability, at the share of partners that the log odds themselves show."""
    shifted = log_odds + estimate_prior(log_odds, left, is_one_table)
    return np.asarray(expit(shifted)) if is_one_table else softmax(shifted, left)
