"""Where a table's bytes are: a file, a compressed file, or standard input."""

import bz2
import gzip
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

from assin_sts.errors import AssinError

STANDARD_INPUT = Path("-")
MAX_UNPACKED = 1 << 30
_OPENERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class Source(NamedTuple):
    path: Path  # as the user knows it
    file: Path  # the plain bytes, with the extension of their format

    def start(self, size: int = 8) -> bytes:
        with self.file.open("rb") as file:
            return file.read(size)


@contextmanager
def opened(path: Path) -> Iterator[Source]:
    if path != STANDARD_INPUT and not path.is_file():
        raise AssinError("table_is_folder" if path.is_dir() else "table_missing", path=path)
    source = Source(path, path)
    with TemporaryDirectory() as folder:
        if path == STANDARD_INPUT:
            source = _copied(path, sys.stdin.buffer, Path(folder, "input"))
        opener = next(
            (opener for start, opener in _OPENERS.items() if source.start().startswith(start)), None
        )
        try:
            if opener:
                with opener(source.file) as packed:
                    source = _copied(path, packed, Path(folder, "table" + Path(path.stem).suffix))
            elif path.suffix.lower() == ".zip":
                source = _only_member(path, Path(folder))
        except (
            OSError,
            EOFError,
            RuntimeError,
            zlib.error,
            lzma.LZMAError,
            zipfile.BadZipFile,
        ) as error:
            raise AssinError("damaged_archive", path=path, error=error) from None
        yield source


def _only_member(path: Path, folder: Path) -> Source:
    with zipfile.ZipFile(path) as archive:
        names = [
            name
            for name in archive.namelist()
            if not name.endswith("/") and not name.startswith("__MACOSX")
        ]
        if len(names) != 1:
            raise AssinError("several_in_archive", path=path, files=len(names))
        with archive.open(names[0]) as member:
            return _copied(path, member, folder / f"table{Path(names[0]).suffix}")


def _copied(path: Path, stream: IO[bytes], file: Path) -> Source:
    with file.open("wb") as copy:
        while block := stream.read(1 << 20):
            if copy.write(block) and copy.tell() > MAX_UNPACKED:
                raise AssinError("unpacks_too_large", path=path)
    return Source(path, file)
