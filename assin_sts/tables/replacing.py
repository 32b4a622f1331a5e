"""Replace a user's output file.

Only a file that this program wrote, and nobody changed, gets no copy.

The cache has a record of each output. Without that record, the file counts as the user's own.
"""

import filecmp
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from assin_sts.resources.home import digest, home, sha256
from assin_sts.runtime.atomic import free_path, staged
from assin_sts.runtime.notices import notice


@dataclass(frozen=True)
class Written:
    """What this program last wrote to a path."""

    checksum: str
    own_columns: list[str]
    users_columns: list[str]  # those that a user had added to the earlier file


def _record_of(path: Path) -> Path:
    return home() / "outputs" / digest(str(path.resolve()))


def last_written(path: Path) -> Written | None:
    with suppress(OSError, ValueError, TypeError):
        return Written(**json.loads(_record_of(path).read_bytes()))
    return None


def is_unchanged(path: Path, users_columns: Sequence[str] = ()) -> bool:
    """Whether the file holds no work of a user, apart from these columns."""
    written = last_written(path)
    if not written or not set(written.users_columns) <= set(users_columns):
        return False
    return written.checksum == sha256(path)


def keep_copy(path: Path, note: str = "old") -> None:
    """Copy the file to a name such as `matches.old-1.csv`, unless such a copy exists already."""
    copies = [
        other
        for other in path.parent.iterdir()
        if other.name.startswith((f"{path.stem}.old-", f"{path.stem}.marks-"))
    ]
    if any(filecmp.cmp(path, other, shallow=False) for other in copies):
        return
    copy = free_path(path, note)
    with staged(copy, like=path) as draft:
        shutil.copyfile(path, draft)
    notice("earlier_file_kept", path=path, copy=copy)


@contextmanager
def replacing(
    path: Path, own_columns: Sequence[str] = (), users_columns: Sequence[str] = ()
) -> Iterator[Path]:
    """As `staged`, for a file that a user may have edited."""
    with staged(path) as draft:
        yield draft
        written = Written(sha256(draft), list(own_columns), list(users_columns))
        is_lost = path.is_file() and path.stat().st_size and not is_unchanged(path, users_columns)
        if is_lost and sha256(path) != written.checksum:
            keep_copy(path)
    # A cache that cannot be written only costs a copy in the next run.
    with suppress(OSError), staged(_record_of(path), private=True) as record:
        record.write_text(json.dumps(asdict(written)), encoding="ascii")
