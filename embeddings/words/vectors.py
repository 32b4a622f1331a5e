"""Word vectors, in memory or memory-mapped. Words are found by hash, so no vocabulary is loaded."""

import hashlib
import json
import shutil
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from assin_sts.text.normalisation import normalise
from assin_sts.text.sequences import Sequences

_ZERO_DIGITS = str.maketrans("123456789", "0" * 9)
FILES = ("vectors.f32", "hashes.npy", "rows.npy", "vectors.json")


def _hash(word: str) -> int:
    return int.from_bytes(hashlib.blake2b(word.encode(), digest_size=8).digest(), "little")


class KeyIndex:
    """Gathers the keys of a vector file in 9 bytes each."""

    def __init__(self) -> None:
        self._hashes = array("Q")
        self._altered = array("B")

    def add(self, key: str) -> None:
        word = normalise(key).lower()
        self._hashes.append(_hash(word))
        self._altered.append(word != key)

    def index(self) -> tuple[np.ndarray, np.ndarray]:
        """Sorted hashes and their rows.

        Of `Casa` and `casa`, the lower-case one wins, or else the first.
        """
        hashes = np.frombuffer(self._hashes, dtype=np.uint64)
        order = np.lexsort((np.frombuffer(self._altered, dtype=np.uint8), hashes))
        distinct, first = np.unique(hashes[order], return_index=True)
        return distinct, order[first].astype(np.uint32)


@dataclass(frozen=True, eq=False)
class WordVectors:
    name: str
    checksum: str  # of the keys and values, whatever file they came in
    matrix: np.ndarray
    hashes: np.ndarray
    rows: np.ndarray
    folder: Path | None = field(default=None)
    zero_digits: bool = False  # True if the vectors were trained with every digit replaced by 0

    @classmethod
    def of(cls, name: str, keys: Iterable[str], matrix: np.ndarray) -> "WordVectors":
        keys_read = KeyIndex()
        for key in keys:
            keys_read.add(key)
        hashes, rows = keys_read.index()
        matrix = np.ascontiguousarray(matrix, dtype="<f4")
        checksum = hashlib.sha256(matrix.tobytes() + hashes.tobytes() + rows.tobytes()).hexdigest()
        return cls(name, checksum, matrix, hashes, rows)

    @classmethod
    def load(cls, folder: Path, name: str) -> "WordVectors":
        about = json.loads((folder / "vectors.json").read_text(encoding="utf-8"))
        matrix = np.memmap(
            folder / "vectors.f32", dtype="<f4", mode="r", shape=tuple(about["shape"])
        )
        hashes, rows = (
            np.load(folder / file, mmap_mode="r") for file in ("hashes.npy", "rows.npy")
        )
        return cls(name, about["checksum"], matrix, hashes, rows, folder)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        if self.folder:
            for file in FILES:
                shutil.copyfile(self.folder / file, folder / file)
        else:
            (folder / "vectors.f32").write_bytes(self.matrix.tobytes())
            write_index(folder, self.hashes, self.rows, self.matrix.shape, self.checksum)

    def __len__(self) -> int:
        return len(self.hashes)

    @property
    def dimensions(self) -> int:
        return self.matrix.shape[1]

    def find(self, words: Sequence[str]) -> np.ndarray:
        """Each lower-case word's row, or -1."""
        if self.zero_digits:
            words = [word.translate(_ZERO_DIGITS) for word in words]
        wanted = np.fromiter(map(_hash, words), dtype=np.uint64, count=len(words))
        places = np.searchsorted(self.hashes, wanted).clip(max=len(self) - 1)
        return np.where(self.hashes[places] == wanted, self.rows[places].astype(np.int64), -1)

    def knows(self, words: Sequence[str]) -> dict[str, bool]:
        return dict(zip(words, (self.find(words) >= 0).tolist(), strict=True))

    def lookup(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The words' vectors, with zeros for unknown words, and which words are known."""
        rows = self.find(words)
        known = rows >= 0
        vectors = np.zeros((len(words), self.dimensions), dtype=np.float32)
        vectors[known] = self.matrix[rows[known]]
        return vectors, known

    def directions(self, words: Sequence[str]) -> np.ndarray:
        """Unit vectors.

        An unknown word gets one from its spelling, so that it still matches itself.
        """
        vectors, known = self.lookup(words)
        for row in np.flatnonzero(~known).tolist():
            vectors[row] = spelling_vector(words[row], self.dimensions)
        return unit_rows(vectors)


def write_index(
    folder: Path, hashes: np.ndarray, rows: np.ndarray, shape: Sequence[int], checksum: str
) -> None:
    np.save(folder / "hashes.npy", hashes)
    np.save(folder / "rows.npy", rows)
    (folder / "vectors.json").write_text(json.dumps({"shape": list(shape), "checksum": checksum}))


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


@lru_cache(maxsize=1 << 15)
def spelling_vector(word: str, dimensions: int) -> np.ndarray:
    """A unit vector of hashed character trigrams: words that are spelled alike get close ones."""
    padded = f"<{word}>"
    grams = [padded[i : i + 3] for i in range(len(word))] or [padded]
    noise = b"".join(hashlib.shake_128(gram.encode()).digest(dimensions) for gram in grams)
    values = np.frombuffer(noise, dtype=np.uint8).reshape(len(grams), dimensions).astype(np.float32)
    return unit_rows((values - 127.5).sum(axis=0))


def number_tokens(token_lists: Iterable[Sequence[str]]) -> tuple[list[str], list[np.ndarray]]:
    """The distinct tokens, and each list as their numbers."""
    read = Sequences.of(token_lists)
    return read.vocabulary, np.split(read.ids.astype(int), read.starts[1:])[:-1]
