"""Pairs of texts as padded rows of words, so that a group compares every two words of many pairs at
once.
"""

from collections.abc import Iterator

import numpy as np

from assin_sts.text.pairs import Pairs
from assin_sts.text.plain import batches_of_one_length
from assin_sts.text.sequences import Sequences

# Each place's number among all the tokens, and whether the place is real.
Side = tuple[np.ndarray, np.ndarray]


def grids(read: Sequences, pairs: Pairs) -> Iterator[tuple[np.ndarray, Side, Side]]:
    """Some rows with their two sides.

    The sides are in alphabetical order, so no value depends on the pair's order.
    """
    swapped = np.array([pairs.texts[i] > pairs.texts[j] for i, j in pairs.indices()], dtype=bool)
    first, second = np.where(swapped, [pairs.b, pairs.a], [pairs.a, pairs.b])
    for rows in batches_of_one_length(np.maximum(read.lengths[first], read.lengths[second])):
        yield rows, read.places(first[rows]), read.places(second[rows])


def equal_keys(keys: np.ndarray, a: Side, b: Side) -> np.ndarray:
    """(pairs, words of a, words of b), from each token's key."""
    return np.asarray(
        np.where(a[1], keys[a[0]], -1)[:, :, None] == np.where(b[1], keys[b[0]], -2)[:, None, :]
    )


def bigram_dice(equal: np.ndarray, a: Side, b: Side) -> np.ndarray:
    both = equal[:, 1:, 1:] & equal[:, :-1, :-1]
    found = both.any(axis=2).sum(axis=1) + both.any(axis=1).sum(axis=1)
    return np.asarray(found / np.maximum(a[1].sum(axis=1) + b[1].sum(axis=1) - 2, 1))
