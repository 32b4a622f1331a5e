"""Files and folders that appear whole or not at all."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from assin_sts.errors import AssinError


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield an unused path beside `target`, and rename it to `target` if the block succeeds.

    The block may make a file or a folder there. A folder replaces only an empty folder.
    """
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".partial-{secrets.token_hex(4)}-{target.name}")
    try:
        yield draft
        _flush(draft)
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
    try:
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise AssinError("cannot_write", path=target, cause=error.strerror) from None


def write_json(target: Path, value: Any) -> None:
    with staged(target) as draft:
        draft.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def _rename(draft: Path, target: Path) -> None:
    """Windows refuses to replace a file that Excel has open. The finished work then gets another name."""
    try:
        if draft.is_dir() and target.is_dir():
            target.rmdir()
        draft.replace(target)
    except OSError as error:
        draft.replace(kept := free_path(target, "new"))
        raise AssinError("kept_under_other_name", path=target, cause=error.strerror, kept=kept) from None


def _flush(path: Path) -> None:
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            with file.open("r+b") as handle:
                os.fsync(handle.fileno())


def free_path(path: Path, note: str) -> Path:
    """An unused name beside `path`, such as `matches.marks-1.xlsx`."""
    names = (path.with_name(f"{path.stem}.{note}-{number}{path.suffix}") for number in count(1))
    return next(name for name in names if not name.exists())
