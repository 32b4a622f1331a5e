"""Find the amounts that add up to another. All amounts are whole cents."""

from typing import NamedTuple

import numpy as np

from assin_sts.runtime.arrays import ranges

MOST_PARTS = 12
MOST_TRIED = 200_000  # partial sums of one size; with 200 amounts, that allows sums of three
# Cents on each side of the total; and the highest risk that a sum is one by chance.
_NEAR, _COINCIDENCE = 500, 0.02


class Sums(NamedTuple):
    sets: list[list[int]]  # at most two, as places among the amounts; the smallest first
    is_sure: bool  # whether there is one set, and other totals so near to this one seldom have any


def find_sums(amounts: np.ndarray, low: int, high: int) -> Sums:
    """Sets of two or more amounts whose sum is from `low` to `high`.

    Of equal amounts, the first ones are taken.
    """
    order = np.argsort(amounts, kind="stable")
    order = order[(amounts[order] > 0) & (amounts[order] <= high)]
    values, found, near = amounts[order], list[list[int]](), 0
    is_new = np.diff(values, prepend=0) > 0
    news, sets = np.flatnonzero(is_new), np.flatnonzero(is_new)[:, None]
    totals = values[news]
    for _ in range(MOST_PARTS - 1 if values.sum() >= low else 0):
        hits = _extended(sets, totals, values, news, low, high)
        found += [sorted(order[one].tolist()) for one in hits[0][:2]] if hits else []
        nearby = _extended(sets, totals, values, news, low - _NEAR, high + _NEAR)
        near += len(nearby[0]) - len(hits[0]) if nearby and hits else MOST_TRIED
        if (
            len(found) > 1
            or not (longer := _extended(sets, totals, values, news, 0, low - 1))
            or not len(longer[0])
        ):
            break
        sets, totals = longer
    return Sums(found[:2], len(found) == 1 and near * (high - low + 1) <= _COINCIDENCE * 2 * _NEAR)


def _extended(
    sets: np.ndarray, totals: np.ndarray, values: np.ndarray, news: np.ndarray, low: int, high: int
) -> tuple[np.ndarray, np.ndarray] | None:
    """Each set with one more of the sorted values, if the sum is in range.

    None if there are too many.

    `news` has the first place of each distinct value. A later copy may only follow the copy before
    it.
    """
    last, distinct = sets[:, -1], values[news]
    starts = np.maximum(
        np.searchsorted(distinct, low - totals), np.searchsorted(news, last, "right")
    )
    counts = (np.searchsorted(distinct, high - totals, "right") - starts).clip(0)
    if counts.sum() > MOST_TRIED:
        return None
    again = totals + values[last]
    copies = np.flatnonzero(
        (np.append(values, -1)[last + 1] == values[last]) & (again >= low) & (again <= high)
    )
    owners = np.append(np.repeat(np.arange(len(sets)), counts), copies)
    added = np.append(news[ranges(starts, counts)], last[copies] + 1)
    return np.column_stack([sets[owners], added]), totals[owners] + values[added]
