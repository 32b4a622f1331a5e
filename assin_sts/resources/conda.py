"""A resource's second source: a package of conda-forge, through the user's own conda client."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.resources.catalogue import Entry
from assin_sts.resources.home import locked
from assin_sts.resources.locate import cache_folder, find
from assin_sts.runtime.atomic import staged
from assin_sts.runtime.notices import notice


def fetch_from_conda(entry: Entry) -> None:
    if not entry.conda:
        raise AssinError("not_on_conda", name=entry.name)
    cache = cache_folder(entry)
    with locked(cache), tempfile.TemporaryDirectory(dir=cache.parent) as scratch:
        if find(entry):
            return
        prefix = _install(entry.conda, Path(scratch))
        for file in entry.files:
            original = next(prefix.glob(f"**/{file.name}"), None)
            if original is None:
                raise AssinError("conda_lacks_file", package=entry.conda, file=file.name)
            with staged(cache / file.name) as draft:
                shutil.copyfile(original, draft)


def _install(package: str, scratch: Path) -> Path:
    client = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if client is None:
        raise AssinError("conda_missing")
    notice("conda_installing", package=package)
    prefix = scratch / "environment"
    arguments = [
        "create",
        "--yes",
        "--quiet",
        "--no-deps",
        "--override-channels",
        "--channel",
        "conda-forge",
    ]
    result = subprocess.run(
        [client, *arguments, "--prefix", str(prefix), package],
        env={**os.environ, "CONDA_PKGS_DIRS": str(scratch / "packages")},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if result.returncode:
        said = (result.stderr or result.stdout).strip()[-400:]
        raise AssinError("conda_failed", client=client, package=package, said=said)
    return prefix
