"""The fitted parts as JSON and named arrays. The type annotations say what is read back."""

from dataclasses import is_dataclass
from functools import cache
from hashlib import sha256
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
from scipy.sparse import csc_array, csr_array, sparray

from assin_sts.data import FOLDER
from assin_sts.matching.model.shipped import MANIFEST, NETWORKS, SHIPPED

# Raise it when a stored part changes its meaning, as it does with other tokens or other hashes.
_PARTS_VERSION = 2
_SPARSE_PARTS = ("data", "indices", "indptr")
Arrays = dict[str, np.ndarray]


@cache
def fingerprint() -> str:
    """Of the format and of the shipped weights. Parts with another one are fitted again."""
    files = [SHIPPED / MANIFEST, SHIPPED / NETWORKS, FOLDER / "default" / "model.json"]
    return f"{_PARTS_VERSION}-{sha256(b''.join(path.read_bytes() for path in files)).hexdigest()}"


def _fields(kind: Any) -> dict[str, Any]:
    return get_type_hints(kind) if is_dataclass(kind) or hasattr(kind, "_fields") else {}


def encoded(value: Any, name: str, arrays: Arrays) -> Any:
    """The arrays go into `arrays`, under names such as "model.text.blocker.share.words"."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        arrays[name] = np.ascontiguousarray(value)
        return name
    if isinstance(value, sparray):
        parts = {part: getattr(value, part) for part in _SPARSE_PARTS}
        return encoded(parts | {"shape": value.shape, "format": value.format}, name, arrays)
    if fields := _fields(type(value)):
        return encoded({field: getattr(value, field) for field in fields}, name, arrays)
    if isinstance(value, dict):
        return {key: encoded(one, f"{name}.{key}", arrays) for key, one in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [
            one if isinstance(one, str) else encoded(one, f"{name}.{n}", arrays)
            for n, one in enumerate(value)
        ]
    return value.item() if isinstance(value, np.generic) else value


def decoded(value: Any, kind: Any, arrays: Arrays) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if value is None or kind == list[str]:
        return value
    if origin is UnionType:
        return decoded(value, next(one for one in arguments if one is not NoneType), arrays)
    if kind is np.ndarray:
        return arrays[value] if isinstance(value, str) else np.array(value, dtype=object)
    if kind is sparray:
        return (csr_array if value["format"] == "csr" else csc_array)(
            tuple(arrays[value[part]] for part in _SPARSE_PARTS), tuple(value["shape"])
        )
    if origin is dict:
        return {key: decoded(one, arguments[1], arrays) for key, one in value.items()}
    if origin in (list, tuple):
        return origin(decoded(one, arguments[0], arrays) for one in value)
    if fields := _fields(kind):
        return kind(**{field: decoded(value[field], own, arrays) for field, own in fields.items()})
    return value
