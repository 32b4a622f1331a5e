"""An encoder's files: from the catalogue, from the Hugging Face hub, or from a folder."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assin_sts.data import FOLDER
from assin_sts.embeddings.encoders.layout import choose_files, read_settings
from assin_sts.embeddings.lookup import LOOKUP_VERSION
from assin_sts.errors import AssinError
from assin_sts.messages import Message
from assin_sts.resources.catalogue import Entry, File, catalogue
from assin_sts.resources.download import DownloadError
from assin_sts.resources.home import checksum, digest, home
from assin_sts.resources.hub import Origin, commit_with, origin_of
from assin_sts.resources.locate import obtain
from assin_sts.runtime.atomic import write_json
from assin_sts.runtime.notices import warn

DEFAULT_ENCODER, DEFAULT_CROSS_ENCODER, SMALL = "minilm", "mdeberta", "small"
_SMALL_FOLDER = FOLDER / "default" / "encoder"  # a model that uses it gets a copy, as of any folder


@dataclass(frozen=True)
class EncoderFiles:
    name: str
    paths: dict[str, Path]
    lookup_version: int
    repository: str | None = None  # None for a folder
    revision: str | None = None

    def settings(self, name: str) -> Any:
        return read_settings(self.name, self.paths[name]) if name in self.paths else {}

    def describe(self) -> dict[str, Any]:
        """What a model folder records, and `recorded_encoder` reads."""
        files = {name: checksum(path) for name, path in self.paths.items()}
        return {
            "name": self.name,
            "repository": self.repository,
            "revision": self.revision,
            "files": files,
        }


def _in_catalogue() -> dict[Origin, Entry]:
    return {
        o: entry
        for entry in catalogue().values()
        if entry.kind == "encoder" and (o := origin_of(entry.source))
    }


def _from_hub(origin: Origin, files: dict[str, str | None], version: int) -> EncoderFiles:
    """`files` has each file's checksum, if that is known."""
    folder = f"{origin.repository.replace('/', '--')}-{origin.revision[:12]}"
    wanted = [File(name, sha256=sha256) for name, sha256 in files.items()]
    own = Entry(
        origin.repository,
        "encoder",
        origin.source,
        folder,
        wanted,
        offline=Message("encoder_from_folder"),
    )
    entry = _in_catalogue().get(origin, own)
    paths = {file.name: path for file, path in zip(entry.files, obtain(entry), strict=True)}
    return EncoderFiles(entry.name, paths, version, *origin)


def recorded_encoder(record: dict[str, Any], stored: Path, version: int) -> EncoderFiles:
    if record["repository"] is None:
        return EncoderFiles(
            record["name"], {name: stored / name for name in record["files"]}, version
        )
    return _from_hub(Origin(record["repository"], record["revision"]), record["files"], version)


def find_encoder(name: str, version: int = LOOKUP_VERSION) -> EncoderFiles:
    """`name` is a catalogue entry, a folder, `small`, or `owner/model` on the hub, with an optional
    `@revision`.
    """
    for origin, entry in _in_catalogue().items():
        if name in (entry.name, origin.repository, origin.repository.split("/")[1]):
            return _from_hub(origin, {}, version)
    is_small = name == SMALL and not Path(name).is_dir()
    if (folder := _SMALL_FOLDER if is_small else Path(name)).is_dir():
        files = choose_files(name, lambda file: (folder / file).is_file(), folder.joinpath, version)
        shown = SMALL if is_small else f"folder:{folder.resolve().name}"
        return EncoderFiles(shown, {file: folder / file for file in files}, version)
    found = re.fullmatch(r"(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w.-]*))?", name)
    if not found:
        raise AssinError("no_encoder", name=name)
    revision, files = _pinned(name, Origin(found[1], found[2] or "main"), version)
    return _from_hub(Origin(found[1], revision), dict.fromkeys(files), version)


def _pinned(name: str, origin: Origin, version: int) -> tuple[str, list[str]]:
    """The hub's first whole answer is kept, so that later runs use the same revision and need no
    network.
    """
    first, later = (
        home() / "downloads" / "hub" / f"{key}.json" for key in (digest(name), digest(name, 2))
    )
    note = first if version == 1 else later  # every later version needs the same files
    if not note.exists():
        earlier = json.loads(first.read_text(encoding="utf-8")) if first.exists() else None
        try:
            write_json(
                note, _ask_hub(origin._replace(revision=earlier[0]) if earlier else origin, version)
            )
        except DownloadError as error:
            if not earlier:
                raise AssinError(
                    "hub_failed", repository=origin.repository, cause=str(error)
                ) from None
            warn("encoder_parts_unknown", repository=origin.repository, cause=str(error))
            note = first
    revision, files = json.loads(note.read_text(encoding="utf-8"))
    return revision, files


def _ask_hub(origin: Origin, version: int) -> tuple[str, list[str]]:
    """The commit that the revision names, and the files to fetch."""
    commit = commit_with(origin, "config.json")
    if commit is None:
        raise DownloadError("the hub answered 404 for config.json")
    pinned = origin._replace(revision=commit)

    def fetch(file: str) -> Path:
        return _from_hub(pinned, {file: None}, version).paths[file]

    if pinned in _in_catalogue():
        return commit, []
    return commit, choose_files(
        origin.repository, lambda file: bool(commit_with(origin, file)), fetch, version
    )
