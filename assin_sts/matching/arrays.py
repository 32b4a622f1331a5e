"""Named tuples of arrays that have one value for each pair. They may be nested, and hold sparse matrices."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import issparse, vstack

Arrays = TypeVar("Arrays")


def take(arrays: Arrays, rows: np.ndarray | slice) -> Arrays:
    found: Any = arrays
    if isinstance(found, tuple):
        return type(found)(*(take(one, rows) for one in found))  # type: ignore[return-value]
    return arrays if found is None else found[rows]


def joined(parts: Sequence[Arrays]) -> Arrays:
    every: Any = parts
    if len(every) == 1 or every[0] is None:
        return parts[0]
    if isinstance(every[0], tuple):
        return type(every[0])(*map(joined, zip(*every, strict=True)))  # type: ignore[return-value]
    return vstack(every, format="csr") if issparse(every[0]) else np.concatenate(every)  # type: ignore[return-value]
