"""Read vector files one word at a time. gensim's readers hold the whole matrix, so they are not
used.
"""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
from safetensors import SafetensorError, safe_open

from assin_sts.embeddings.words import fasttext
from assin_sts.errors import AssinError
from assin_sts.resources.download import looks_like_web_page

KeyedVectors = Iterator[tuple[bytes, np.ndarray]]

_DECOMPRESSORS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_LONGEST_LINE = 1 << 20
_LARGEST_MEMBER = 32 << 30


def read_vectors(paths: list[Path], scratch: Path) -> KeyedVectors:
    """Each key, undecoded, with its vector.

    `scratch` is a folder for what must be unpacked first.
    """
    path = paths[0]
    try:
        if path.suffix == ".safetensors":
            yield from _safetensors(
                path, paths[1] if len(paths) > 1 else path.with_name("vocab.txt")
            )
            return
        with _unpacked(path) as file:
            yield from _by_content(path, file, scratch)
    except (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError):
        raise AssinError("vectors_damaged", path=path) from None


@contextmanager
def _unpacked(path: Path) -> Iterator[io.BufferedReader]:
    with ExitStack() as stack:
        file: Any = stack.enter_context(path.open("rb"))
        start = file.peek(8)
        if start.startswith(b"PK\x03\x04"):
            archive = stack.enter_context(zipfile.ZipFile(file))
            member = archive.getinfo(_member(path, archive))
            if member.file_size > _LARGEST_MEMBER:
                raise AssinError("vectors_too_large", path=path, gigabytes=_LARGEST_MEMBER >> 30)
            file = io.BufferedReader(stack.enter_context(archive.open(member)), 1 << 20)
        elif opener := next(
            (f for mark, f in _DECOMPRESSORS.items() if start.startswith(mark)), None
        ):
            file = io.BufferedReader(stack.enter_context(opener(file)), 1 << 20)
        yield file


def _member(path: Path, archive: zipfile.ZipFile) -> str:
    names = [
        info.filename
        for info in archive.infolist()
        if not info.is_dir()
        and not re.search(r"(?i)__MACOSX|readme|licen[cs]e|\.json$|^LIST$", info.filename)
    ]
    # NLPL's archives hold the same model twice, and the binary one reads faster.
    for usual in ("model.bin", "model.txt"):
        if found := [name for name in names if Path(name).name == usual]:
            return found[0]
    if len(names) != 1:
        raise AssinError("several_vector_files", path=path, files=", ".join(names[:8]) or "none")
    return names[0]


def _by_content(path: Path, file: io.BufferedReader, scratch: Path) -> KeyedVectors:
    start = file.peek(512)
    if looks_like_web_page(start):
        raise AssinError("web_page_vectors", path=path)
    if start.startswith(fasttext.MAGIC):
        return fasttext.read_binary(path, file, scratch)
    if re.match(b"\x80[\x02-\x05]", start):
        raise AssinError("pickled_vectors", path=path)
    lines = iter(lambda: file.readline(_LONGEST_LINE), b"")
    first = file.readline(_LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
    if header := re.fullmatch(rb"\s*(\d+)[ \t]+(\d+)\s*", first):
        size, dimensions = map(int, header.groups())
        if not 0 < dimensions <= 10_000:
            raise AssinError("vector_dimensions", path=path, dimensions=dimensions)
        second = file.readline(_LONGEST_LINE)
        if re.search(rb"[ \t][-+.,\deE]+[ \t\r]*\n?\Z", second) and len(second) > 2 * dimensions:
            return _text(path, chain([second], lines), 2, dimensions, size)
        return _binary(path, second, file, dimensions, size)
    # With no header, the shortest early line gives the size: a key may have spaces, or be a number.
    early = [first, *(file.readline(_LONGEST_LINE) for _ in range(20))]
    widths = sorted(len(line.split()) - 1 for line in early if line.strip())
    if not widths or widths[len(widths) // 2] < 2:
        raise AssinError("not_vectors", path=path)
    return _text(path, chain(early, lines), 1, max(widths, key=widths.count), None)


def _text(
    path: Path, lines: Iterator[bytes], first_row: int, dimensions: int, size: int | None
) -> KeyedVectors:
    seen = 0
    for row, line in enumerate(lines, start=first_row):
        parts = line.rsplit(None, dimensions)
        if not parts:
            continue
        try:
            if len(parts) < dimensions or (len(parts) == dimensions and not line[:1].isspace()):
                raise ValueError
            vector = np.array(parts[-dimensions:], dtype="<f4")
        except ValueError:
            raise AssinError("vector_row", path=path, row=row, dimensions=dimensions) from None
        seen += 1
        yield (parts[0].strip() if len(parts) > dimensions else b""), vector
    if size is not None and seen < size:
        raise AssinError("vectors_cut_off", path=path, seen=seen, size=size)


def _binary(path: Path, buffer: bytes, file: IO[bytes], dimensions: int, size: int) -> KeyedVectors:
    width, place = 4 * dimensions, 0
    for _ in range(size):
        while (space := buffer.find(b" ", place)) < 0 or len(buffer) <= space + width:
            more = file.read(1 << 20)
            if not more or len(buffer) - place > _LONGEST_LINE + width:
                raise EOFError
            buffer, place = buffer[place:] + more, 0
        yield buffer[place:space].lstrip(b"\n"), np.frombuffer(buffer, "<f4", dimensions, space + 1)
        place = space + 1 + width
    if (buffer[place:] + file.read(1 << 10)).strip():
        raise AssinError("vector_header", path=path, size=size, dimensions=dimensions)


def _safetensors(path: Path, vocabulary: Path) -> KeyedVectors:
    if not vocabulary.is_file():
        raise AssinError("vocabulary_missing", path=path, vocabulary=vocabulary)
    try:
        matrix = safe_open(path, "numpy").get_slice("embeddings")
        size, _ = matrix.get_shape()
    except (SafetensorError, ValueError):
        raise AssinError("matrix_missing", path=path) from None
    with vocabulary.open("rb") as keys:
        if (lines := sum(1 for _ in keys)) != size:
            raise AssinError("vocabulary_size", vocabulary=vocabulary, lines=lines, size=size)
        keys.seek(0)
        rows = (
            row
            for start in range(0, size, 4096)
            for row in matrix[start : min(start + 4096, size)].astype("<f4")
        )
        yield from zip((key.rstrip(b"\r\n") for key in keys), rows, strict=True)
