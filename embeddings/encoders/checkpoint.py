"""A model's stored tensors. Those in safetensors files are read only when they are used."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from assin_sts.embeddings.encoders.torch_file import bfloat16, read_torch_file

_ROWS_AT_ONCE = 64
_STEPS = ".steps"  # after the name of an int8 matrix: the value of one level, for each row


@dataclass(frozen=True)
class _Stored:
    """A tensor in a safetensors file.

    An open file is mapped, and what was read counts as memory until it closes.
    """

    path: Path
    name: str
    shape: list[int]
    has_steps: bool

    def __getitem__(self, rows: slice) -> np.ndarray:
        return self.slices([rows])[0]

    def slices(self, wanted: list[slice]) -> list[np.ndarray]:
        with safe_open(self.path, "numpy") as file:
            tensor = file.get_slice(self.name)
            if not self.has_steps:
                return [tensor[rows] for rows in wanted]
            steps = file.get_slice(self.name + _STEPS)
            return [tensor[rows] * steps[rows] for rows in wanted]


def in_int8(tensors: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A checkpoint of a quarter of the size, which `stored_tensors` reads back as floats."""
    packed = dict(tensors)
    for name, matrix in tensors.items():
        if matrix.ndim == 2:
            steps = np.maximum(abs(matrix).max(axis=1, keepdims=True), 1e-12) / 127
            packed |= {name: np.round(matrix / steps).astype(np.int8), name + _STEPS: steps}
    return packed


def stored_tensors(paths: Iterable[Path]) -> dict[str, Any]:
    """Each value gives an array when it is sliced. Raises ValueError for a damaged file."""
    tensors: dict[str, Any] = {}
    for path in paths:
        if path.suffix != ".safetensors":
            tensors |= read_torch_file(path)
            continue
        try:
            file = safe_open(path, "numpy")
        except SafetensorError as error:
            raise ValueError(f"{path.name}: {error}") from None
        parts = {name: file.get_slice(name) for name in file.keys()}  # noqa: SIM118 (it is no dict)
        tensors |= {
            name: _Stored(path.absolute(), name, part.get_shape(), name + _STEPS in parts)
            for name, part in parts.items()
            if not name.endswith(_STEPS)
        }
        if any(part.get_dtype() == "BF16" for part in parts.values()):
            bfloat16()
    return tensors


def as_floats(tensor: Any) -> np.ndarray:
    return np.asarray(tensor[:], dtype=np.float32)


class RowsOnDemand:
    """A large matrix of which few rows are read: four fifths of a multilingual model are the
    vectors of words.
    """

    def __init__(self, tensor: Any) -> None:
        self._tensor, self._lock = tensor, Lock()
        height, self.width = tensor.shape
        self._place, self._used = np.full(height, -1), 0
        # It takes memory only where it is written.
        self._rows = np.empty((height, self.width), np.float32)

    def take(self, numbers: np.ndarray) -> np.ndarray:
        if isinstance(self._tensor, np.ndarray):
            return as_floats(self._tensor[numbers])
        with self._lock:
            new = np.unique(numbers[self._place[numbers] < 0]).tolist()
            for start in range(0, len(new), _ROWS_AT_ONCE):
                some = new[start : start + _ROWS_AT_ONCE]
                places = self._used + np.arange(len(some))
                self._rows[places] = np.vstack(
                    self._tensor.slices([slice(row, row + 1) for row in some])
                )
                self._place[some], self._used = places, self._used + len(some)
        return np.asarray(self._rows[self._place[numbers]])
