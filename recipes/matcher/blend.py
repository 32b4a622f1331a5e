"""Fit the linear models that blend the text's evidence, on tables that the networks have
not seen.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from assin_sts.matching.model.prior import as_prior, table_prior
from assin_sts.matching.model.shipped import Coefficients, mode_name
from assin_sts.matching.pairs import softmax
from assin_sts.runtime.arrays import distinct, group_sum, opens_group

_SLIPS = 0.02  # a list's answer may be wrong, so no one list costs much
_PENALTY = 5e-4  # it spreads the weight over inputs that say nearly the same
_ROUNDS = 3  # the estimated shares depend on the weights


class Rated(NamedTuple):
    """One table's candidates."""

    inputs: dict[str, np.ndarray]
    left: np.ndarray
    is_partner: np.ndarray
    is_one_table: bool
    weight: float  # of each list


def fit_blend(
    name: str, tables: Sequence[Rated], against: Collection[str] = ()
) -> dict[str, Coefficients]:
    """For both modes. `against` names the inputs that may only lower the odds."""
    return {
        mode_name(name, is_one_table): _fit(
            [one for one in tables if one.is_one_table == is_one_table], against
        )
        for is_one_table in (False, True)
    }


def _fit(tables: Sequence[Rated], against: Collection[str]) -> Coefficients:
    """First with each table's true share of partners. Then with the estimated one."""
    names, is_one_table = list(tables[0].inputs), tables[0].is_one_table
    matrices = [np.column_stack(list(one.inputs.values())) for one in tables]
    sizes = [len(one.left) for one in tables]
    opens = np.concatenate([opens_group(one.left) | is_one_table for one in tables])
    lists = opens.cumsum() - 1
    is_partner = np.concatenate([one.is_partner for one in tables])
    has_none = group_sum(lists, is_partner, opens.sum()) == 0
    importance = np.repeat([one.weight for one in tables], sizes)[opens]
    importance /= sum(one.weight * len(distinct(one.left)) for one in tables)

    features = np.vstack(matrices)
    bounds = [
        (None, None) if name == "bias" else (None, 0) if name in against else (0, None)
        for name in names
    ]

    def fitted(offset: np.ndarray) -> np.ndarray:
        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            probability = softmax(offset + features @ weights, lists)
            none = 1 - group_sum(lists, probability, len(has_none))
            likelihood = group_sum(lists, probability * is_partner, len(has_none)) + none * has_none
            slope = (
                probability
                * (is_partner - likelihood[lists])
                * (importance / (likelihood + _SLIPS))[lists]
            )
            value = _PENALTY * weights @ weights / 2 - importance @ np.log(likelihood + _SLIPS)
            return value, _PENALTY * weights - slope @ features

        return np.asarray(minimize(loss, np.zeros(features.shape[1]), jac=True, bounds=bounds).x)

    true = [
        as_prior(len(distinct(one.left[one.is_partner])), len(distinct(one.left))) for one in tables
    ]
    weights = fitted(np.repeat(true, sizes))
    for _ in range(_ROUNDS):
        estimated = [
            table_prior(matrix @ weights, one.left, is_one_table)
            for matrix, one in zip(matrices, tables, strict=True)
        ]
        weights = fitted(np.repeat(estimated, sizes))
    return dict(zip(names, weights.round(4).tolist(), strict=True))
