"""Counts of the n-grams of many texts at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from assin_sts.text.pairs import Pairs
from assin_sts.text.sequences import Sequences


class Matches(NamedTuple):
    """Numbers of n-grams, for each pair. A repeated n-gram is shared as often as both have it."""

    shared: np.ndarray
    in_a: np.ndarray
    in_b: np.ndarray


def ngram_matches(texts: Sequences, pairs: Pairs, longest: int) -> Iterator[Matches]:
    """For each n, from 1 to `longest`."""
    starts, grams = np.arange(len(texts.ids)), np.zeros(len(texts.ids), dtype=np.int64)
    for size in range(1, longest + 1):
        fits = starts + size <= texts.starts[1:][texts.owners[starts]]
        starts = starts[fits]
        # An n-gram is the shorter one that starts at its place, and one more token.
        keys = grams[fits] * len(texts.vocabulary) + texts.ids[starts + size - 1]
        distinct, grams = np.unique(keys, return_inverse=True)
        totals = np.maximum(texts.lengths - size + 1, 0)
        counts = Sequences(
            list(range(len(distinct) + 1)), grams, np.append(0, totals.cumsum())
        ).counts()
        shared = counts[pairs.a].minimum(counts[pairs.b]).sum(axis=1, dtype=float)
        yield Matches(shared, totals[pairs.a], totals[pairs.b])
