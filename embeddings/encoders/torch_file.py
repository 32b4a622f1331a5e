"""Read `pytorch_model.bin` without PyTorch, for models that have no safetensors (BERTimbau, for
one).

The file is a pickle, so it is opened with a reader that can build tensors and nothing else.
"""

import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

_TYPES = {
    "FloatStorage": "<f4",
    "HalfStorage": "<f2",
    "DoubleStorage": "<f8",
    "LongStorage": "<i8",
}


def bfloat16() -> Any:
    """Teach NumPy this type. The import is slow, and few models need it."""
    import ml_dtypes

    return ml_dtypes.bfloat16


class _Tensor(NamedTuple):
    storage: str
    offset: int
    shape: tuple[int, ...]


def _tensor(
    storage: str, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: Any
) -> Any:
    return _Tensor(storage, offset, shape), strides


class _Reader(pickle.Unpickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.types: dict[str, str] = {}

    def find_class(self, module: str, name: str) -> Any:
        if module == "torch" and name in _TYPES:
            return _TYPES[name]
        if (module, name) == ("torch", "BFloat16Storage"):
            return bfloat16()
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return _tensor
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        raise ValueError(f"it holds {module}.{name}, which is not a plain tensor")

    def persistent_load(self, reference: Any) -> str:
        _, kind, storage, *_ = reference
        self.types[storage] = kind
        return storage


def read_torch_file(path: Path) -> dict[str, np.ndarray]:
    """Raises ValueError for a file that is damaged or holds more than tensors."""
    try:
        tensors, storages = _zipped(path) if zipfile.is_zipfile(path) else _legacy(path)
        return {
            name: _view(storages[tensor.storage], tensor, steps)
            for name, (tensor, steps) in tensors.items()
        }
    except (
        pickle.UnpicklingError,
        zipfile.BadZipFile,
        EOFError,
        LookupError,
        TypeError,
        AttributeError,
    ) as error:
        raise ValueError(f"it is not a whole PyTorch file: {error}") from None


def _view(storage: np.ndarray, tensor: _Tensor, steps: tuple[int, ...]) -> np.ndarray:
    size = storage.itemsize  # the constructor, unlike as_strided, checks the bounds
    return np.ndarray(
        tensor.shape,
        storage.dtype,
        storage.view(np.uint8),
        tensor.offset * size,
        [s * size for s in steps],
    )


def _zipped(path: Path) -> tuple[Any, dict[str, np.ndarray]]:
    with zipfile.ZipFile(path) as archive:
        root = archive.namelist()[0].split("/")[0]
        reader = _Reader(archive.open(f"{root}/data.pkl"))
        tensors = reader.load()
        return tensors, {
            k: np.frombuffer(archive.read(f"{root}/data/{k}"), t) for k, t in reader.types.items()
        }


def _legacy(path: Path) -> tuple[Any, dict[str, np.ndarray]]:
    """Before PyTorch 1.6: three pickled headers, the tensors, the storages' names, and
    their bytes.
    """
    with path.open("rb") as file:
        for _ in range(3):
            _Reader(file).load()
        reader = _Reader(file)
        tensors, storages = reader.load(), {}
        for key in _Reader(file).load():
            kind = np.dtype(reader.types[key])
            size = min(int.from_bytes(file.read(8), "little") * kind.itemsize, path.stat().st_size)
            storages[key] = np.frombuffer(file.read(size), kind)
        return tensors, storages
