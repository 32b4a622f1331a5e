"""Feature groups that a user gives with no package: a class, an instance, a function, or one of
them in a file.
"""

import copy
import inspect
import re
import runpy
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from assin_sts.embeddings.provider import EmbeddingProvider
from assin_sts.errors import AssinError, unknown_name
from assin_sts.features.base import FeatureGroup
from assin_sts.resources.home import digest, received, sha256
from assin_sts.runtime.watching import Cancelled
from assin_sts.text.pairs import Pairs

IN_FILE = re.compile(r"(.+\.py)(?::(\w*))?", re.IGNORECASE)
_NAME = re.compile(r"\w[\w-]*")
_PROBE = "Um homem toca 2 violões na praça.", "A Maria não está tocando violão."


class GivenGroup(str):
    """A group's name that also holds the group, so it goes wherever a name goes.

    Only the name is ever stored.
    """

    source: Any  # what the user gave; a file has its absolute path
    _item: Any
    columns: tuple[str, ...]

    def __new__(cls, source: Any) -> Self:
        found = IN_FILE.fullmatch(source) if isinstance(source, str) else None
        item = from_file(Path(found[1]).expanduser(), found[2] or "") if found else source
        name, columns = _describe(item)
        self = super().__new__(cls, name)
        self.source = f"{Path(found[1]).expanduser().absolute()}:{found[2]}" if found else source
        self._item, self.columns = item, columns
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """A group in a file goes with that file, which a worker may lack."""
        if not isinstance(self.source, str):
            return GivenGroup, (self.source,)
        path, _, name = self.source.rpartition(":")
        return _from_sent_file, (Path(path), Path(path).read_bytes(), name)

    def __deepcopy__(self, _: object) -> Self:
        return self

    def make(self, provider: EmbeddingProvider) -> FeatureGroup:
        """A new copy each time, because copies are fitted on different folds."""
        item = self._item
        with blamed_on(self):
            if isinstance(item, type):
                parameters = list(inspect.signature(item).parameters.values())
                group = (
                    item(provider)
                    if parameters and parameters[0].name in ("provider", "supply")
                    else item()
                )
            else:
                group = (
                    copy.deepcopy(item) if isinstance(item, FeatureGroup) else _FunctionGroup(item)
                )
        vars(group).update(name=self, columns=self.columns, _provider=provider)
        return group


def _from_sent_file(path: Path, code: bytes, name: str) -> GivenGroup:
    if not path.is_file() or path.read_bytes() != code:
        path = received({path.name: code}, digest(path.name, code.hex())) / path.name
    return GivenGroup(f"{path}:{name}")


class _FunctionGroup(FeatureGroup):
    def __init__(self, function: Callable[[str, str], Any]) -> None:
        self._function = function
        vars(self)["description"] = (inspect.getdoc(function) or "").partition("\n")[0]

    def transform(self, pairs: Pairs) -> np.ndarray:
        rows = (self._function(*pair) for pair in pairs)
        values = [
            [row[key] for key in self.columns] if isinstance(row, Mapping) else np.ravel(row)
            for row in rows
        ]
        return np.array(values, dtype=float)


@contextmanager
def blamed_on(name: str) -> Iterator[None]:
    """Turn an error in a user's code into one message, with its file and its line."""
    try:
        yield
    except (AssinError, Cancelled, MemoryError):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [
            f
            for f in frames
            if not re.search(r"site-packages|lib/python|<frozen", f.filename.replace("\\", "/"))
        ]
        own = [
            frame for frame in own if Path(frame.filename).parent != Path(__file__).parent
        ] or list(frames)
        place = f"{own[-1].filename}, line {own[-1].lineno}"
        place = (
            f"{error.filename}, line {error.lineno}" if isinstance(error, SyntaxError) else place
        )
        raise AssinError(
            "group_failed", name=name, place=place, error=f"{type(error).__name__} ({error})"
        ) from error


@lru_cache(maxsize=8)
def _run(path: Path, _checksum: str) -> dict[str, Any]:
    with blamed_on(path.name):
        return runpy.run_path(str(path), run_name=f"assin_sts_given_{path.stem}")


def from_file(path: Path, name: str) -> Any:
    if not path.is_file():
        raise AssinError("group_file_missing", path=path)
    module = _run(path.absolute(), sha256(path))
    if name not in module:
        own = [
            key
            for key, item in module.items()
            if getattr(item, "__module__", "") == module["__name__"]
        ]
        raise unknown_name("group_not_in_file", name, own, path=path)
    return module[name]


def _describe(item: Any) -> tuple[str, tuple[str, ...]]:
    """A group's name and its columns.

    A function shows its columns by what it gives for one pair.
    """
    is_group = isinstance(item, FeatureGroup) or (
        isinstance(item, type) and issubclass(item, FeatureGroup)
    )
    if not is_group and (isinstance(item, type) or not callable(item)):
        raise AssinError("not_a_given_group", item=repr(item)[:80])
    own_name = getattr(item, "__name__", None) or getattr(
        getattr(item, "func", None), "__name__", type(item).__name__
    )
    name = getattr(item, "name", own_name.lower()) if is_group else own_name.strip("<>")
    if not _NAME.fullmatch(name):
        raise AssinError("bad_group_name", name=name)
    if is_group:
        columns = getattr(item, "columns", (name,))
        return name, (columns,) if isinstance(columns, str) else tuple(columns)
    with blamed_on(name):
        values = item(*_PROBE)
    if isinstance(values, Mapping):
        return name, tuple(map(str, values))
    return name, tuple(f"{name}_{i}" for i in range(1, np.size(values) + 1)) if np.size(
        values
    ) > 1 else (name,)
