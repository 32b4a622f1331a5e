"""Large dictionaries of words, kept in the cache in a form that needs no parsing.

Reading the lemmatiser's and wordfreq's own files takes far longer than scoring a pair.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from zlib import crc32

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from assin_sts.resources.home import home
from assin_sts.runtime.atomic import staged

_BUCKETS = 1 << 16


class KeptDictionary:
    """A hash table with a line for each word.

    `name` must change whenever `entries` would give something else.
    """

    def __init__(self, name: str, entries: Callable[[], Iterable[tuple[str, object]]]) -> None:
        path = home() / "dictionaries" / f"{name}.safetensors"
        try:
            arrays = load_file(path)
        except (OSError, SafetensorError):
            arrays = _hashed(entries())
            with suppress(OSError), staged(path) as draft:  # a read-only cache only costs time
                draft.write_bytes(save(arrays))
        self._lines, self._starts = arrays["lines"].tobytes(), arrays["starts"].tolist()

    def get(self, word: str) -> str | None:
        key = word.encode(errors="surrogatepass")
        bucket, opening = crc32(key) % _BUCKETS, b"\n%b\t" % key
        start = self._lines.find(opening, self._starts[bucket], self._starts[bucket + 1])
        return (
            None
            if start < 0
            else self._lines[start + len(opening) : self._lines.index(b"\n", start + 1)].decode()
        )


def _hashed(entries: Iterable[tuple[str, object]]) -> dict[str, np.ndarray]:
    buckets = [bytearray() for _ in range(_BUCKETS)]
    for word, value in entries:
        buckets[crc32(word.encode()) % _BUCKETS] += f"\n{word}\t{value}".encode()
    lines = np.frombuffer(b"".join([*buckets, b"\n"]), np.uint8)
    return {"lines": lines, "starts": np.cumsum([0, *map(len, buckets)])}
