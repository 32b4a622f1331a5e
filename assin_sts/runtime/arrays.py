"""Steps on arrays whose values belong to groups.

`groups` has each value's group, and is sorted unless stated.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges from each start, of each length, one after another."""
    return np.arange(lengths.sum()) + (starts - lengths.cumsum() + lengths).repeat(lengths)


def rolled(values: np.ndarray, steps: int) -> np.ndarray:
    """As `np.roll`, which takes ten times as long on a few values."""
    return np.concatenate([values[-steps:], values[:-steps]])


def opens_group(groups: np.ndarray) -> np.ndarray:
    opens = np.ones(len(groups), dtype=bool)
    opens[1:] = groups[1:] != groups[:-1]
    return opens


def distinct(values: np.ndarray) -> np.ndarray:
    """As `np.unique`, which is far slower on millions of integers."""
    ordered = np.sort(values)
    return ordered[opens_group(ordered)]


def numbered(keys: Iterable[object]) -> np.ndarray:
    """Give equal keys one number."""
    numbers: defaultdict[object, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, keys), np.int32)


def codes_of(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """One number for each pair, in the order of the pairs."""
    return np.asarray(left.astype(np.int64) << 32 | right)


def pairs_of(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return codes >> 32, codes & 0xFFFFFFFF


def rank_in_group(groups: np.ndarray) -> np.ndarray:
    places = np.arange(len(groups))
    return places - np.maximum.accumulate(places * opens_group(groups))


def group_sum(groups: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """The groups need not be sorted."""
    return np.bincount(groups, values, size).astype(float, copy=False)


def group_max(groups: np.ndarray, values: np.ndarray, size: int, empty: float = 0) -> np.ndarray:
    """No result is under `empty`. The groups need not be sorted."""
    greatest = np.full(size, empty, dtype=np.result_type(values, np.int8))
    np.maximum.at(greatest, groups, values.astype(greatest.dtype, copy=False))
    return greatest


def group_any(groups: np.ndarray, size: int) -> np.ndarray:
    """Which groups occur. They need not be sorted."""
    found = np.zeros(size, dtype=bool)
    found[groups] = True
    return found


def look_up(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The first place of each wanted value in the sorted `keys`, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    places = keys[:-1].searchsorted(wanted)
    return np.where(keys[places] == wanted, places, -1)


def cross(groups_a: np.ndarray, groups_b: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Every place in `groups_a` with every place in `groups_b` that has the same group."""
    counts = np.bincount(groups_b, minlength=size)
    starts, partners = counts.cumsum() - counts, counts[groups_a]
    return np.repeat(np.arange(len(groups_a)), partners), ranges(starts[groups_a], partners)
