"""Files and folders that appear whole or not at all."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from assin_sts.errors import AssinError

PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700


def _draft_of(target: Path) -> Path:
    return target.with_name(f".partial-{secrets.token_hex(4)}-{target.name}")


@contextmanager
def staged(target: Path, like: Path | None = None, private: bool = False) -> Iterator[Path]:
    """Yield an unused path beside `target`, and rename it to `target` if the block succeeds.

    The block may make a file or a folder there. A folder replaces only an empty folder.
    The result has the permissions of what it replaces, or else those of `like`. If neither exists,
    `private` makes a file that only its owner can read.
    """
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(target)
    model = target if target.exists() else like
    try:
        if private or (model and model.is_file()):
            draft.touch(PRIVATE_FILE)  # so that no one can read it while it is written
        yield draft
        _flush(draft)
        if model and model.exists():
            _copy_permissions(model, draft)
        _rename(draft, target)
    except OSError as error:
        if error.filename is None or str(error.filename).startswith(str(draft)):
            error.filename = str(target)
        raise
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        elif draft.exists():
            draft.unlink()


def check_writable(target: Path) -> None:
    """Fail now, and not after the work, if nothing can be written there."""
    folder = next(parent for parent in target.absolute().parents if parent.exists())
    probe = _draft_of(folder / "probe")
    try:
        # On Windows, `tempfile` takes a refusal for a name that is in use, and tries for hours.
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise AssinError("cannot_write", path=target, cause=error.strerror) from None


def write_json(target: Path, value: Any) -> None:
    with staged(target) as draft:
        draft.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def _copy_permissions(source: Path, target: Path) -> None:
    if hasattr(os, "chown"):
        status = source.stat()
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(target, owner, group)
    shutil.copymode(source, target)


def _rename(draft: Path, target: Path) -> None:
    """Windows refuses to replace a file that Excel has open.

    The finished work then gets another name.
    """
    try:
        if draft.is_dir() and target.is_dir():
            target.rmdir()
        draft.replace(target)
    except OSError as error:
        draft.replace(kept := free_path(target, "new"))
        raise AssinError(
            "kept_under_other_name", path=target, cause=error.strerror, kept=kept
        ) from None


def _flush(path: Path) -> None:
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            with file.open("r+b") as handle:
                os.fsync(handle.fileno())


def free_path(path: Path, note: str) -> Path:
    """An unused name beside `path`, such as `matches.marks-1.xlsx`."""
    names = (path.with_name(f"{path.stem}.{note}-{number}{path.suffix}") for number in count(1))
    return next(name for name in names if not name.exists())


def is_same_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()
