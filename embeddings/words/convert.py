"""Convert a vector file once, streaming, into the memory-mapped form that the cache keeps."""

import hashlib
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np

from assin_sts.embeddings.words.formats import read_vectors
from assin_sts.embeddings.words.vectors import KeyIndex, WordVectors, write_index
from assin_sts.errors import AssinError
from assin_sts.resources.home import checksum, digest, home, locked
from assin_sts.runtime.atomic import staged
from assin_sts.runtime.notices import notice, progress


def converted(paths: list[Path], name: str) -> WordVectors:
    folder = home() / "vectors" / digest("file", 1, [checksum(path) for path in paths])
    if not folder.exists():
        with locked(folder):
            if not folder.exists():
                notice("converting", path=paths[0])
                with staged(folder) as draft:
                    _convert(paths, draft)
    return WordVectors.load(folder, name)


def _convert(paths: list[Path], folder: Path) -> None:
    folder.mkdir()
    records = iter(progress(read_vectors(paths, folder), "Converting", unit=" words"))
    keys_read, content, skipped = KeyIndex(), hashlib.sha256(), Counter[str]()
    size = dimensions = 0
    with (folder / "vectors.f32").open("wb") as file:
        while chunk := list(islice(records, 4096)):
            block = np.stack([vector for _, vector in chunk])
            keep = np.isfinite(block).all(axis=1)
            skipped["with values that are not numbers"] += int((~keep).sum())
            for row in np.flatnonzero(keep):
                try:
                    key, fault = chunk[row][0].decode(), "with no key"
                except UnicodeDecodeError:
                    key, fault = "", "whose key is not whole UTF-8"
                if key:
                    keys_read.add(key)
                else:
                    keep[row] = False
                    skipped[fault] += 1
            content.update(values := block[keep].tobytes())
            file.write(values)
            size, dimensions = size + int(keep.sum()), block.shape[1]
    if not size:
        raise AssinError("no_usable_vectors", path=paths[0])
    hashes, rows = keys_read.index()
    content.update(hashes.tobytes() + rows.tobytes())
    write_index(folder, hashes, rows, (size, dimensions), content.hexdigest())
    skipped["whose key repeats another, capitals aside"] = size - len(hashes)
    for fault, number in (+skipped).items():
        notice("vectors_left_out", path=paths[0], vectors=number, fault=fault)
