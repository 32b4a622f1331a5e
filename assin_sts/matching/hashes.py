"""Stable numbers for words and rows, and values that are looked up by them.

What the matcher has fitted is kept under these numbers, so it holds for rows that it has not seen.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from assin_sts.runtime.arrays import group_sum, look_up


def hashes(texts: Iterable[str]) -> np.ndarray:
    digests, fresh = bytearray(), blake2b(digest_size=8).copy
    for text in texts:
        hashed = fresh()
        hashed.update(text.encode("utf-8", "surrogatepass"))
        digests += hashed.digest()
    return np.frombuffer(digests, "<i8").astype(np.int64)


def combined(first: np.ndarray, second: np.ndarray | int) -> np.ndarray:
    """One hash for each ordered pair of numbers."""
    mixed = (first.astype(np.int64) * 0x2545F4914F6CDD1D + second) * 0x1E3779B97F4A7C15
    return np.asarray(mixed ^ (mixed >> 31))


@dataclass(frozen=True, eq=False)
class Totals:
    """A number for each key. A key that is not here has 0."""

    keys: np.ndarray
    values: np.ndarray  # one more than the keys

    @classmethod
    def of(cls, keys: np.ndarray, weights: np.ndarray) -> "Totals":
        distinct, places = np.unique(keys, return_inverse=True)
        return cls(distinct, group_sum(places, weights, len(distinct) + 1))

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        return np.asarray(self.values[look_up(self.keys, keys)])
