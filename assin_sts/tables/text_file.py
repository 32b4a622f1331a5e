"""A text file's lines."""

import codecs
import re
from collections.abc import Iterator

import chardet

from assin_sts.errors import AssinError
from assin_sts.runtime.notices import notice, warn
from assin_sts.tables.source import Source

# The last three are what Excel writes as "CSV", "CSV (Macintosh)" and "CSV (MS-DOS)" in Brazil and
# Portugal.
_ENCODINGS = [
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "mac_roman",
    "cp850",
]
_SAMPLE = 32 << 20  # bytes from which the encoding is detected
_GARBLED = re.compile("Ã[¡£§©ª³µº\xad]|[√├][°£ß©™≠≥µ∫úº®¬í]")
_SUSPECT = re.compile("[Ã√├\udc80-\udcff]")


def _detected(source: Source) -> str | None:
    found = chardet.detect(
        source.start(min(source.file.stat().st_size, _SAMPLE)),
        max_bytes=_SAMPLE,
        include_encodings=_ENCODINGS,
    )["encoding"]
    return "utf-8" if found == "ascii" else found


class TextFile:
    def __init__(self, source: Source, encoding: str | None) -> None:
        self._source, self.path = source, source.path
        found = encoding or _detected(source)
        if not found:
            raise AssinError("not_a_text_file", path=self.path)
        try:
            self._encoding = codecs.lookup(found).name
            b"\0\0\0\0".decode(found, "replace")  # refuses a codec that is not for text
        except LookupError:
            raise AssinError("unknown_encoding", name=found) from None
        # Excel needs a byte-order mark to read UTF-8, so a file without one was not made for Excel.
        self.is_plain = self._encoding == "utf-8" and not source.start().startswith(codecs.BOM_UTF8)
        self._warned = False
        if not encoding and not self._encoding.startswith("utf"):
            self._show_a_word(found)

    def _show_a_word(self, encoding: str) -> None:
        """The choice may rest on one letter, so the user sees how the first accented word
        was read.
        """
        for row, line in enumerate(self.lines(), start=1):
            if not line.isascii() and (
                word := re.search(r"\w{0,20}[^\0-\x7f][^\s,;|]{0,20}", line)
            ):
                notice("encoding_chosen", path=self.path, encoding=encoding, word=word[0], row=row)
                return

    def lines(self) -> Iterator[str]:
        """With their ends, and without a byte-order mark."""
        with self._source.file.open(
            encoding=self._encoding, errors="surrogateescape", newline=""
        ) as file:
            number = 0
            try:
                for number, line in enumerate(file, start=1):
                    if "\0" in line or (not line.isascii() and _SUSPECT.search(line)):
                        self._check(line, number)
                    yield line.lstrip("\ufeff") if number == 1 else line
            except UnicodeError:
                raise AssinError(
                    "wrong_encoding", path=self.path, row=number + 1, name=self._encoding
                ) from None

    def _check(self, line: str, number: int) -> None:
        if "\0" in line:
            raise AssinError("not_a_text_file", path=self.path)
        if re.search("[\udc80-\udcff]", line):
            raise AssinError("wrong_encoding", path=self.path, row=number, name=self._encoding)
        if not self._warned and (garbled := _GARBLED.search(line)):
            self._warned = True
            warn("garbled_accent", path=self.path, place=number, text=garbled[0])
