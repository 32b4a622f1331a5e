"""An encoder's files: from the catalogue, from the Hugging Face hub, or from a folder."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.messages import Message
from assin_sts.resources.catalogue import Entry, File, catalogue
from assin_sts.resources.home import checksum, digest, home
from assin_sts.resources.locate import HUB, hub_address, hub_is_off, obtain
from assin_sts.runtime.atomic import write_json

DEFAULT_ENCODER = "minilm"
# In each row, the first name that the model has is the one that is used.
_REQUIRED = (("config.json",), ("model.safetensors", "pytorch_model.bin"), ("tokenizer.json", "vocab.txt"))
_OPTIONAL = (("tokenizer_config.json",), ("sentence_bert_config.json",), ("1_Pooling/config.json",))


@dataclass(frozen=True)
class EncoderFiles:
    name: str
    paths: dict[str, Path]
    repository: str | None = None  # None for a folder
    revision: str | None = None

    def settings(self, name: str) -> dict[str, Any]:
        return json.loads(self.paths[name].read_text(encoding="utf-8")) if name in self.paths else {}

    def describe(self) -> dict[str, Any]:
        """What a model folder records, and `recorded_encoder` reads."""
        files = {name: checksum(path) for name, path in self.paths.items()}
        return {"name": self.name, "repository": self.repository, "revision": self.revision, "files": files}


def _origin(entry: Entry) -> tuple[str, str]:
    repository, revision = entry.source.removeprefix(f"{HUB}/").rstrip("/").split("/resolve/")
    return repository, revision


def _hub_entry(repository: str, revision: str, files: dict[str, str | None]) -> Entry:
    for entry in catalogue().values():
        if entry.kind == "encoder" and _origin(entry) == (repository, revision):
            return entry
    source, folder = (f"{HUB}/{repository}/resolve/{revision}/", f"{repository.replace('/', '--')}-{revision[:12]}")
    wanted = [File(name, sha256=sha256) for name, sha256 in files.items()]
    return Entry(repository, "encoder", source, folder, wanted, offline=Message("encoder_from_folder"))


def _obtained(entry: Entry) -> EncoderFiles:
    paths = {file.name: path for file, path in zip(entry.files, obtain(entry), strict=True)}
    return EncoderFiles(entry.name, paths, *_origin(entry))


def recorded_encoder(record: dict[str, Any], stored: Path) -> EncoderFiles:
    if record["repository"] is None:
        return EncoderFiles(record["name"], {name: stored / name for name in record["files"]})
    return _obtained(_hub_entry(record["repository"], record["revision"], record["files"]))


def find_encoder(name: str) -> EncoderFiles:
    """`name` is a catalogue entry, a folder, or `owner/model` on the hub, with an optional `@revision`."""
    for entry in catalogue().values():
        if entry.kind == "encoder" and name in (entry.name, _origin(entry)[0], _origin(entry)[0].split("/")[1]):
            return _obtained(entry)
    folder = Path(name)
    if folder.is_dir():
        files = _choose(name, lambda file: (folder / file).is_file())
        return EncoderFiles(f"folder:{folder.resolve().name}", {file: folder / file for file in files})
    found = re.fullmatch(r"(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w.-]*))?", name)
    if not found:
        raise AssinError("no_encoder", name=name)
    # The first answer is kept, so that later runs use the same revision and need no network.
    note = home() / "downloads" / "hub" / f"{digest(name)}.json"
    if not note.exists():
        write_json(note, _ask_hub(found[1], found[2] or "main"))
    revision, files = json.loads(note.read_text(encoding="utf-8"))
    return _obtained(_hub_entry(found[1], revision, dict.fromkeys(files)))


def _choose(name: str, exists: Any) -> list[str]:
    chosen = []
    for options in (*_REQUIRED, *_OPTIONAL):
        if file := next(filter(exists, options), None):
            chosen.append(file)
        elif options in _REQUIRED:
            raise AssinError("encoder_lacks_file", name=name, files=" or ".join(options))
    return chosen


def _ask_hub(repository: str, revision: str) -> tuple[str, list[str]]:
    """The commit that `revision` names, and the files to fetch."""
    import requests

    def head(file: str) -> Any:
        try:
            if not hub_is_off():
                return requests.head(f"{hub_address()}/{repository}/resolve/{revision}/{file}", timeout=(4, 60))
        except requests.RequestException:
            pass
        raise AssinError("hub_unreachable", hub=hub_address(), repository=repository)

    answer = head("config.json")
    if not answer.ok:
        raise AssinError("hub_refused", repository=repository, status=answer.status_code)
    return answer.headers.get("X-Repo-Commit", revision), _choose(repository, lambda file: head(file).ok)
