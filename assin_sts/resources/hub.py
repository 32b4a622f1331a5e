"""The Hugging Face hub, through its own client, which follows renamed repositories and sends HF_TOKEN."""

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
    """The client reads these settings only when it is imported, and a program may change them later."""
    if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE"):
        raise DownloadError("HF_HUB_OFFLINE is set")
    return os.environ.get("HF_ENDPOINT", HUB).rstrip("/")


@contextmanager
def _asking(name: str) -> Iterator[str]:
    endpoint = _endpoint()
    try:
        yield endpoint
    except Exception as error:  # the client's HTTP library, and so its errors, differ between its releases
        if isinstance(error, OSError) and error.filename:
            raise
        answers = (getattr(one, "response", None) for one in (error, error.__cause__))
        status = next((answer.status_code for answer in answers if answer is not None), None)
        cause = f"{endpoint} answered {status} for {name}" if status else f"{endpoint} cannot be reached"
        raise DownloadError(cause, status) from error


def commit_with(origin: Origin, name: str) -> str | None:
    """The commit that the revision names, or None if it has no such file. Any other failure is an error."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        with _asking(name) as endpoint:
            address = hf_hub_url(origin.repository, name, revision=origin.revision, endpoint=endpoint)
            return get_hf_file_metadata(address, timeout=20, endpoint=endpoint).commit_hash or origin.revision
    except DownloadError as error:
        if error.status == 404:
            return None
        raise


@contextmanager
def downloaded(origin: Origin, name: str, beside: Path) -> Iterator[Path]:
    """The file, in a scratch folder next to `beside`. After a failure, that folder keeps what can be resumed."""
    from huggingface_hub import hf_hub_download

    scratch = beside.with_name(f".partial-{beside.name}")
    with _asking(name) as endpoint:
        path = hf_hub_download(origin.repository, name, revision=origin.revision, local_dir=scratch, endpoint=endpoint)
    try:
        yield Path(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
