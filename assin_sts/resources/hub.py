"""The Hugging Face hub, through its own client, which follows renamed repositories and sends
HF_TOKEN.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from assin_sts.resources.download import DownloadError

HUB = "https://huggingface.co"


class Origin(NamedTuple):
    repository: str
    revision: str

    @property
    def source(self) -> str:
        return f"{HUB}/{self.repository}/resolve/{self.revision}/"


def origin_of(source: str) -> Origin | None:
    found = re.fullmatch(rf"{re.escape(HUB)}/([^/]+/[^/]+)/resolve/([^/]+)/?", source)
    return Origin(*found.groups()) if found else None


def _endpoint() -> str:
    """The client reads these settings only when it is imported, and a program may change them
    later.
    """
    for setting in ("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"):
        if os.environ.get(setting, "").upper() in ("1", "ON", "YES", "TRUE"):
            raise DownloadError(f"{setting} is set")
    return os.environ.get("HF_ENDPOINT", HUB).rstrip("/")


@contextmanager
def _asking(name: str) -> Iterator[str]:
    endpoint = _endpoint()
    try:
        yield endpoint
    # The client's HTTP library, and so its errors, differ between its releases.
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise
        answers = (getattr(one, "response", None) for one in (error, error.__cause__))
        status = next((answer.status_code for answer in answers if answer is not None), None)
        cause = (
            f"{endpoint} answered {status} for {name}"
            if status
            else f"{endpoint} cannot be reached"
        )
        raise DownloadError(cause, status) from error


def commit_with(origin: Origin, name: str, is_patient: bool = False) -> str | None:
    """The commit that the revision names, or None if it has no such file.

    Any other failure is an error.

    The client waits and tries again only after a busy hub has answered, so a machine with no
    network fails at once.
    """
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        with _asking(name) as endpoint:
            address = hf_hub_url(
                origin.repository, name, revision=origin.revision, endpoint=endpoint
            )
            about = get_hf_file_metadata(
                address, timeout=20, endpoint=endpoint, retry_on_errors=is_patient
            )
            return about.commit_hash or origin.revision
    except DownloadError as error:
        if error.status == 404:
            return None
        if not is_patient and error.status and (error.status == 429 or error.status >= 500):
            return commit_with(origin, name, is_patient=True)
        raise


@contextmanager
def downloaded(origin: Origin, name: str, beside: Path) -> Iterator[Path]:
    """The file, in a scratch folder next to `beside`."""
    from huggingface_hub import hf_hub_download

    scratch = beside.with_name(f".partial-{beside.name}")
    try:
        with _asking(name) as endpoint:
            path = hf_hub_download(
                origin.repository,
                name,
                revision=origin.revision,
                local_dir=scratch,
                endpoint=endpoint,
            )
        yield Path(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
