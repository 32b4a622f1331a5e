"""Download one file: show progress, resume, check, and only then rename."""

import re
import zipfile
from pathlib import Path
from typing import Any

from assin_sts.resources.home import sha256
from assin_sts.runtime.notices import progress

_TIMEOUT = (4, 60)  # seconds to connect, and between two packets
_ATTEMPTS = 3


class DownloadError(Exception):
    """A failed download. It holds only the cause, and the caller adds the cure."""

    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.status = status


def download(url: str, target: Path, expected_sha256: str | None) -> None:
    """The caller holds a lock on `target`'s folder."""
    import requests

    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(target.name + ".partial")
    version = target.with_name(target.name + ".partial.version")
    for attempt in range(_ATTEMPTS):
        had = _size(partial)
        try:
            _transfer(url, partial, version, pinned=expected_sha256 is not None)
            break
        except requests.RequestException as error:
            if _size(partial) == had:
                raise DownloadError(f"{url} cannot be reached") from error
            if attempt == _ATTEMPTS - 1:
                raise DownloadError(
                    f"{url} keeps breaking off (a new try goes on from there)"
                ) from error
    version.unlink(missing_ok=True)
    keep_if_whole(partial, target, url, expected_sha256)


def keep_if_whole(partial: Path, target: Path, url: str, expected_sha256: str | None) -> None:
    if fault := _fault(partial, target.suffix, expected_sha256):
        partial.unlink()
        raise DownloadError(f"{url} {fault}")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial.replace(target)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _transfer(url: str, partial: Path, version: Path, pinned: bool) -> None:
    import requests

    headers = {"Accept-Encoding": "identity"}
    # Two parts may be joined only if the server or the checksum can tell that they are of one file.
    known = version.read_text() if version.exists() else ""
    start = _size(partial) if known or pinned else 0
    if start:
        headers |= {"Range": f"bytes={start}-"} | ({"If-Range": known} if known else {})
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT) as response:
        if response.status_code == 416 and start:
            partial.unlink()
            return _transfer(url, partial, version, pinned)
        if not response.ok:
            raise DownloadError(f"{url} answered {response.status_code} {response.reason}".strip())
        version.write_text(
            response.headers.get("ETag") or response.headers.get("Last-Modified") or ""
        )
        _save(response, partial, start if response.status_code == 206 else 0)


def _save(response: Any, partial: Path, start: int) -> None:
    length = response.headers.get("Content-Length")
    total = start + int(length) if length else None
    with (
        partial.open("ab" if start else "wb") as file,
        progress(None, partial.stem, total=total, initial=start, unit="B", unit_scale=True) as bar,
    ):
        for block in response.iter_content(1 << 16):
            bar.update(file.write(block))


def looks_like_web_page(start: bytes) -> bool:
    return bool(
        re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body)", start, re.IGNORECASE)
    )


def _fault(path: Path, suffix: str, expected_sha256: str | None) -> str | None:
    with path.open("rb") as file:
        if looks_like_web_page(file.read(512)):
            return "sent a web page in place of the file"
    if expected_sha256 and sha256(path) != expected_sha256:
        return "sent a file with the wrong checksum"
    if suffix == ".zip" and not zipfile.is_zipfile(path):
        return "sent something that is not a whole zip archive"
    return None
