"""Find how a text file is encoded, from all of its bytes."""

import codecs
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.runtime.notices import notice, warn

_BLOCK = 1 << 20
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
# What Excel writes as "CSV", "CSV (Macintosh)" and "CSV (MS-DOS)" in Brazil and Portugal.
_LEGACY = {"cp1252": "Windows-1252", "mac_roman": "Mac Roman", "cp850": "code page 850"}
_PORTUGUESE = re.compile("[áàâãçéêíóôõúºª]|(?<![a-z])[ÁÀÂÃÇÉÊÍÓÔÕÚ“]|[”’–]")
_UTF8_ACCENT = re.compile(b"\xc3[\xa0-\xbc\x80-\x8f]")
_TWICE_ENCODED = re.compile("Ã[¡£§©ª³µº\xad]")


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(_BLOCK), b"")


def _decoded(path: Path, name: str) -> Iterator[tuple[int, str]]:
    """The text in pieces, each with the row that it starts on. An error's `reason` is its row."""
    decoder, row = codecs.getincrementaldecoder(name)(), 1
    for block in chain(_blocks(path), [b""]):
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            error.reason = str(row + error.object[: error.start].decode(name, "replace").count("\n"))
            raise
        yield row, text
        row += text.count("\n")


def lines_of(path: Path, encoding: str) -> Iterator[str]:
    """With their ends, and without a byte-order mark."""
    with path.open(encoding=encoding, newline="") as file:
        yield file.readline().lstrip("\ufeff")
        yield from file


def find_encoding(path: Path, given: str | None) -> tuple[str, bool]:
    """An encoding that reads the whole file, and whether that is plain UTF-8 with no byte-order mark."""
    with path.open("rb") as file:
        start = file.read(4096)
    marked = next((name for mark, name in _MARKS if start.startswith(mark)), None)
    name, warned = given or marked or _unmarked(path, start), False
    try:
        b"\0\0\0\0".decode(name, "replace")  # refuses a codec that is not for text
        for row, text in _decoded(path, name):
            if "\0" in text:
                raise AssinError("not_a_text_file", path=path)
            if not warned and (garbled := _TWICE_ENCODED.search(text)):
                warned, place = True, row + text.count("\n", 0, garbled.start())
                warn("garbled_accent", path=path, place=place, text=garbled[0])
    except LookupError:
        raise AssinError("unknown_encoding", name=name) from None
    except UnicodeError as error:
        raise AssinError(
            "wrong_encoding", path=path, row=error.reason if isinstance(error, UnicodeDecodeError) else 1, name=name
        ) from None
    return name, not marked and codecs.lookup(name).name == "utf-8"


def _unmarked(path: Path, start: bytes) -> str:
    if start[1::2].count(0) > len(start) / 4:
        return "utf-16-le"
    if start[0::2].count(0) > len(start) / 4:
        return "utf-16-be"
    try:
        deque(_decoded(path, "utf-8"), maxlen=0)
    except UnicodeDecodeError as error:
        if any(b"\0" in block for block in _blocks(path)):
            return "latin-1"  # decodes anything, so that the caller can say that this is not text
        if any(map(_UTF8_ACCENT.search, _blocks(path))):
            raise AssinError("mixed_encodings", path=path, row=error.reason) from None
        sample = b"".join(islice((block for block in _blocks(path) if not block.isascii()), 4))
        best = max(_LEGACY, key=lambda name: len(_PORTUGUESE.findall(sample.decode(name, "replace"))))
        notice("encoding_chosen", path=path, encoding=_LEGACY[best])
        return best
    return "utf-8"
