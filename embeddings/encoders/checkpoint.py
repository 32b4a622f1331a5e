"""A model's stored tensors. Those in safetensors files are read only when they are used."""

from collections.abc import Iterable
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from assin_sts.embeddings.encoders.torch_file import bfloat16, read_torch_file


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
        tensors |= {name: file.get_slice(name) for name in file.keys()}  # noqa: SIM118 (it is no dict)
        if any(file.get_slice(name).get_dtype() == "BF16" for name in file.keys()):  # noqa: SIM118
            bfloat16()
    return tensors


def as_floats(tensor: Any) -> np.ndarray:
    return np.asarray(tensor[:], dtype=np.float32)


class RowsOnDemand:
    """A large matrix of which few rows are read: four fifths of a multilingual model are the vectors of words."""

    def __init__(self, tensor: Any) -> None:
        self._tensor, self._lock = tensor, Lock()
        height, self.width = tensor.shape if isinstance(tensor, np.ndarray) else tensor.get_shape()
        self._place, self._used = np.full(height, -1), 0
        self._rows = np.empty((height, self.width), np.float32)  # it takes memory only where it is written

    def take(self, numbers: np.ndarray) -> np.ndarray:
        with self._lock:
            for number in np.unique(numbers[self._place[numbers] < 0]).tolist():
                self._rows[self._used] = self._tensor[number : number + 1]
                self._place[number], self._used = self._used, self._used + 1
        return np.asarray(self._rows[self._place[numbers]])
