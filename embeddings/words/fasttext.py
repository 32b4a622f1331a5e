"""fastText's own `.bin` files, in which a word's vector is the mean of its row and its n-grams'
rows.
"""

import io
import shutil
import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from assin_sts.errors import AssinError

MAGIC = struct.pack("<i", 793712314)


def _unpack(file: io.BufferedReader, layout: str) -> tuple[int, ...]:
    data = file.read(struct.calcsize(layout))
    if len(data) < struct.calcsize(layout):
        raise EOFError
    return struct.unpack(layout, data)


def _word(file: io.BufferedReader) -> bytes:
    word = bytearray()
    while (byte := file.read(1)) != b"\0":
        if not byte:
            raise EOFError
        word += byte
    _unpack(file, "<qb")  # its count and type
    return bytes(word)


def read_binary(
    path: Path, file: io.BufferedReader, scratch: Path
) -> Iterator[tuple[bytes, np.ndarray]]:
    from gensim.models.fasttext import ft_ngram_hashes

    _, _, dimensions, *_, buckets, shortest, longest, _, _ = _unpack(file, "<14id")
    entries, size, _, _, pruned = _unpack(file, "<3i2q")
    keys = [_word(file) for _ in range(entries)][:size]
    if pruned > 0 or _unpack(file, "<?2q")[0]:
        raise AssinError("quantised_fasttext", path=path)
    # The rows are read out of order, which a compressed stream cannot do.
    with tempfile.TemporaryFile(dir=scratch, buffering=0) as matrix:
        shutil.copyfileobj(file, matrix)
        width = 4 * dimensions
        if matrix.tell() < (size + buckets) * width:
            raise EOFError
        for row, key in enumerate(keys):
            word = key.decode("utf-8", "replace")
            grams = ft_ngram_hashes(word, shortest, longest, buckets) if buckets and longest else []
            parts = []
            for place in [row, *(size + gram for gram in grams)]:
                matrix.seek(place * width)
                parts.append(matrix.read(width))
            yield key, np.frombuffer(b"".join(parts), "<f4").reshape(-1, dimensions).mean(axis=0)
