"""Find a resource in the user's folders or the cache, or else bring it into the cache."""

import os
import re
import shutil
import zipfile
import zlib
from importlib.util import find_spec
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.resources import hub
from assin_sts.resources.catalogue import Entry, File
from assin_sts.resources.download import DownloadError, download, keep_if_whole
from assin_sts.resources.home import checksum, folders_in, home, locked, sha256
from assin_sts.runtime.atomic import staged
from assin_sts.runtime.notices import notice, warn

_MAX_UNPACKED = 256 << 20  # for one member of an archive; the largest has 24 MB


def cache_folder(entry: Entry) -> Path:
    return home() / "downloads" / entry.folder


def _folders(entry: Entry) -> list[Path]:
    roots = folders_in("ASSIN_STS_DATA")
    if entry.kind == "wordnet":
        roots += [*folders_in("NLTK_DATA"), Path.home() / "nltk_data"]
    folders = [folder for root in roots for folder in (root / entry.folder, root / entry.name)]
    if entry.kind == "parser" and (
        package := find_spec(entry.name)
    ):  # `spacy download` installs it
        folders += map(Path, package.submodule_search_locations or ())
    # Names such as vocab.txt are too common to tell one source from another in a shared folder.
    if (entry.kind in ("corpus", "wordnet") or len(entry.files) == 1) and not entry.files[
        0
    ].published:
        folders += roots
    return [*folders, cache_folder(entry)]


def _first(name: str, folders: list[Path]) -> Path | None:
    return next((folder / name for folder in folders if (folder / name).is_file()), None)


def _held(file: File, folders: list[Path]) -> Path | None:
    return _first(file.name, folders) or _first(file.published or file.name, folders)


def find(entry: Entry) -> list[Path] | None:
    """The entry's files in the catalogue's order, or its one older file. Nothing is written."""
    folders = _folders(entry)
    found = [path for file in entry.files if (path := _held(file, folders))]
    if len(found) == len(entry.files):
        return found
    older = [
        path
        for name in entry.older
        if (path := _first(name, folders + folders_in("ASSIN_STS_DATA")))
    ]
    return older[:1] or None


def obtain(entry: Entry, source: str | None = None) -> list[Path]:
    """As `find`, but fetch what is missing. `source` is an address or a folder to use instead."""
    paths = find(entry)
    if paths is None:
        with locked(cache_folder(entry)):
            paths = find(entry) or _fetch(
                entry, source or os.environ.get(source_variable(entry)) or entry.source
            )
    for file, path in zip(entry.files, paths, strict=False):
        if file.sha256 and checksum(path) != file.sha256:
            if entry.kind != "corpus":
                raise AssinError("wrong_checksum", path=path)
            warn("corpus_differs", path=path)
    return paths


def source_variable(entry: Entry) -> str:
    return "ASSIN_STS_SOURCE_" + re.sub(r"\W", "_", entry.name.upper())


def _fetch(entry: Entry, source: str) -> list[Path]:
    folders, cache = _folders(entry), cache_folder(entry)
    try:
        for file in entry.files:
            if _held(file, folders):
                continue
            if not file.archive:
                _bring(source, file.published or file.name, cache, file.sha256)
                continue
            archive = _first(file.archive, folders) or _bring(
                source, file.archive, cache, entry.archives.get(file.archive)
            )
            try:
                _unpack(archive, file, cache / file.name)
            except DownloadError:
                (cache / file.archive).unlink(missing_ok=True)
                raise
    except DownloadError as error:
        raise AssinError(
            "cannot_get",
            name=entry.name,
            error=error,
            files=entry.published_names,
            source=entry.source,
            cache=cache,
            folder=entry.folder,
            variable=source_variable(entry),
            alternative=entry.offline,
        ) from None
    return [path for file in entry.files if (path := _held(file, folders))]


def _bring(source: str, name: str, cache: Path, expected_sha256: str | None) -> Path:
    target = cache / name
    if origin := hub.origin_of(source):
        notice("downloading", url=source + name)
        with hub.downloaded(origin, name, cache) as partial:
            keep_if_whole(partial, target, source + name, expected_sha256)
        return target
    if source.startswith(("http://", "https://")):
        url = source if source.endswith("/" + name) else f"{source.rstrip('/')}/{name}"
        notice("downloading", url=url)
        download(url, target, expected_sha256)
        return target
    original = Path(source) if Path(source).name == name else Path(source) / name
    if not original.is_file():
        raise DownloadError(f"{original} does not exist")
    if expected_sha256 and sha256(original) != expected_sha256:
        raise DownloadError(f"{original} has the wrong checksum")
    with staged(target) as draft:
        shutil.copyfile(original, draft)
    return target


def _unpack(archive: Path, file: File, target: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as bundle:
            members = [
                info for info in bundle.infolist() if f"/{info.filename}".endswith(f"/{file.name}")
            ]
            if not members or members[0].file_size > _MAX_UNPACKED:
                raise DownloadError(f"{archive} does not hold the published {file.name}")
            with staged(target) as draft:
                draft.write_bytes(bundle.read(members[0]))
                if file.sha256 and sha256(draft) != file.sha256:
                    raise DownloadError(f"{file.name} in {archive} has the wrong checksum")
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise DownloadError(f"{archive} is not a whole zip archive") from None
