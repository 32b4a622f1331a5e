"""Write and read the folder of a saved matcher."""

import json
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock
from safetensors.numpy import load, save

from assin_sts import __version__
from assin_sts.errors import AssinError
from assin_sts.matching.candidates.index import Index
from assin_sts.matching.labels.labels import Label
from assin_sts.matching.labels.placing import Labels
from assin_sts.matching.matcher import Matcher
from assin_sts.matching.model.model import Model
from assin_sts.matching.saving.parts import Arrays, decoded, encoded, fingerprint
from assin_sts.matching.saving.tables import table_as_json, table_from_json
from assin_sts.runtime.atomic import PRIVATE_FOLDER, check_writable, staged
from assin_sts.tables import Table

FORMAT_VERSION = 2
MANIFEST = "matcher.json"
_LOCK = ".lock"
_SOURCES = ("right.json", "left.json", "labels.json")
_FITTED = ("fitted.json", "fitted.safetensors")
# Since version 2, a file's name has the start of its checksum, so a new file never replaces an old
# one.
_OWN_FILE = re.compile(
    r"(right|left|labels|fitted)(-[0-9a-f]{12})?\.(json|safetensors)|\.partial-.*"
)


class Saved(NamedTuple):
    right: Table
    sample: Table
    labels: list[Label]
    about: dict[str, Any]  # what was given to `write`
    matcher: Matcher | None  # None if this release cannot use the fitted parts


def _stored_name(name: str, manifest: dict[str, Any]) -> str:
    if manifest["format_version"] == 1:
        return name
    return name.replace(".", f"-{manifest['checksums'][name][:12]}.")


def check_destination(folder: Path) -> None:
    """An earlier matcher may be replaced, and nothing else."""
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    others = [name for name in names - {MANIFEST, _LOCK} if not _OWN_FILE.fullmatch(name)]
    if folder.is_file() or others or (names and MANIFEST not in names):
        raise AssinError("matcher_folder_taken", path=folder)
    check_writable(folder / MANIFEST)


def holds_another_table(folder: Path, right: Table) -> bool:
    """The order of the rows does not count. A matcher that cannot be read counts as another one."""
    if not (folder / MANIFEST).exists():
        return False
    try:
        stored = table_from_json(json.loads(_content(folder, _manifest(folder), "right.json")))
    except AssinError:
        return True

    def rows(table: Table) -> list[tuple[str, ...]]:
        return sorted(zip(*map(table.cells, range(len(table.header))), strict=True))

    return stored.header != right.header or rows(stored) != rows(right)


def write(matcher: Matcher, about: dict[str, Any], folder: Path) -> None:
    """At every moment, the folder holds one whole matcher: the old one, and then the new one."""
    check_destination(folder)
    arrays = Arrays()
    labels = matcher.labels
    values = {
        "right.json": table_as_json(matcher.right),
        "left.json": table_as_json(matcher.sample),
        "labels.json": [one.as_json() for one in labels.labels],
        "fitted.json": {
            "index": encoded(matcher.index, "index", arrays),
            "model": encoded(matcher.model, "model", arrays),
            "placed": [labels.texts, labels.partners, labels.namesakes],
        },
    }
    # They are ASCII, because a cell can hold a lone surrogate.
    files = {name: json.dumps(value).encode() for name, value in values.items()}
    files["fitted.safetensors"] = save(arrays)
    manifest = {
        "format_version": FORMAT_VERSION,
        "release": __version__,
        "fingerprint": fingerprint(),
        **about,
        "checksums": {name: sha256(content).hexdigest() for name, content in files.items()},
    }
    if (folder / MANIFEST).exists():
        with FileLock(folder / _LOCK):
            _write_files(folder, files, manifest)
        with suppress(OSError):
            (folder / _LOCK).unlink()
    else:
        with staged(folder) as draft:
            draft.mkdir(PRIVATE_FOLDER)
            _write_files(draft, files, manifest)


def _write_files(folder: Path, files: dict[str, bytes], manifest: dict[str, Any]) -> None:
    """The new files go beside the old ones, and the manifest then turns to them in one step."""
    contents = {_stored_name(name, manifest): content for name, content in files.items()}
    contents[MANIFEST] = json.dumps(manifest, indent=1).encode()
    for name, content in contents.items():
        with staged(folder / name, like=folder / MANIFEST, private=True) as draft:
            draft.write_bytes(content)
    for path in folder.iterdir():
        if path.name not in contents and _OWN_FILE.fullmatch(path.name):
            path.unlink()


def _manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise AssinError("not_a_matcher", path=folder)
    try:
        manifest = dict(json.loads((folder / MANIFEST).read_bytes()))
        if manifest["format_version"] > FORMAT_VERSION:
            raise AssinError(
                "job_from_later_release", path=folder, version=manifest["format_version"]
            )
        for name in (*_SOURCES, *_FITTED):
            bytes.fromhex(manifest["checksums"][name])
    except (ValueError, LookupError, TypeError):
        raise AssinError("matcher_damaged", path=folder / MANIFEST) from None
    return manifest


def _content(folder: Path, manifest: dict[str, Any], name: str) -> bytes:
    path = folder / _stored_name(name, manifest)
    content = path.read_bytes() if path.is_file() else b""
    if sha256(content).hexdigest() != manifest["checksums"][name]:
        raise AssinError("matcher_damaged", path=path)
    return content


def read(folder: Path) -> Saved:
    manifest = _manifest(folder)
    right, sample, labels = (json.loads(_content(folder, manifest, name)) for name in _SOURCES)
    saved = Saved(
        right=table_from_json(right),
        sample=table_from_json(sample),
        labels=list(map(Label.from_json, labels)),
        about=manifest,
        matcher=None,
    )
    if manifest.get("fingerprint") != fingerprint():
        return saved
    try:
        fitted = json.loads(_content(folder, manifest, "fitted.json"))
        arrays = load(_content(folder, manifest, "fitted.safetensors"))
    except AssinError:  # they can be fitted again
        return saved
    index, model = decoded(fitted["index"], Index, arrays), decoded(fitted["model"], Model, arrays)
    placed = Labels(saved.labels, *fitted["placed"])
    return saved._replace(matcher=Matcher(saved.right, saved.sample, index, model, placed))
