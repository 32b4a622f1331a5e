"""The folders that the product reads from and writes to."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.runtime.atomic import PRIVATE_FOLDER, staged
from assin_sts.runtime.notices import notice


def home() -> Path:
    import platformdirs

    return Path(
        os.environ.get("ASSIN_STS_HOME") or platformdirs.user_cache_dir("assin-sts")
    ).expanduser()


def jobs_home() -> Path:
    """Where the page keeps its jobs.

    They hold a person's work, so they are not in a cache that may be cleared.
    """
    import platformdirs

    return (
        Path(
            os.environ.get("ASSIN_STS_HOME") or platformdirs.user_data_dir("assin-sts")
        ).expanduser()
        / "jobs"
    )


def folders_in(variable: str) -> list[Path]:
    return [
        Path(part).expanduser() for part in os.environ.get(variable, "").split(os.pathsep) if part
    ]


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Let one process at a time make `path`, which is in the cache."""
    from filelock import FileLock, Timeout

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{path}.lock")
        try:
            lock.acquire(timeout=1)
        except Timeout:
            notice("waiting_for_lock", path=path)
            lock.acquire()
    except OSError as error:
        raise AssinError("cannot_write_cache", folder=path.parent, cause=error.strerror) from None
    try:
        yield
    finally:
        lock.release()


def is_locked(path: Path) -> bool:
    from filelock import FileLock, Timeout

    try:
        with FileLock(f"{path}.lock", blocking=False):
            return False
    except Timeout:
        return True


def digest(*parts: object) -> str:
    """A short key for settings and content."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def received(files: dict[str, bytes], key: str) -> Path:
    """A folder of the cache, with files that another machine has sent."""
    with locked(folder := home() / "received" / key):
        if not folder.exists():
            with staged(folder) as draft:
                draft.mkdir(PRIVATE_FOLDER)
                for name, content in files.items():
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).write_bytes(content)
    return folder


def checksum(path: Path) -> str:
    """SHA-256, remembered for a large file until that file changes."""
    status = path.stat()
    if status.st_size < 32 << 20:
        return sha256(path)
    key = digest(str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    note = home() / "checksums" / key
    with suppress(OSError):
        return note.read_text()
    value = sha256(path)
    with suppress(OSError), staged(note) as draft:  # a read-only cache only costs time
        draft.write_text(value)
    return value
