"""The study folder, which every later release must open: see docs/formats.md."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from assin_sts import __version__
from assin_sts.corpora.datasets import Dataset
from assin_sts.embeddings.lookup import LOOKUP_VERSION
from assin_sts.errors import AssinError
from assin_sts.resources.home import digest, home, is_locked, locked
from assin_sts.runtime.atomic import staged, write_json

FORMAT = "assin-sts study"
FORMAT_VERSION = 1
MANIFEST = "study.json"
REPORT = "report.html"
_FEATURES = "features.json"
_LONGEST_NAME = 232  # a file's name has 255 bytes at most, and that of its draft is longer
JsonObject = dict[str, Any]


def data_key(dataset: Dataset) -> str:
    return digest([pairs.fingerprint() for pairs in dataset.splits.values()], dataset.scale)


class Study:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = _read(folder / MANIFEST, "study_damaged")
        if self.manifest.get("format") != FORMAT:
            raise AssinError("not_a_study_manifest", path=folder / MANIFEST)
        self.lookup_version: int = self.manifest.get("lookup_version", 1)
        if self.manifest["format_version"] > FORMAT_VERSION or self.lookup_version > LOOKUP_VERSION:
            raise AssinError("newer_release", folder=folder, version=__version__)

    def check(self, section: str, values: JsonObject) -> None:
        """Record `values`, or stop if the cells that are there were made with others."""
        known = self.manifest.setdefault(section, {})
        for key, value in json.loads(json.dumps(values)).items():
            if known.setdefault(key, value) != value:
                raise AssinError(
                    "study_differs",
                    folder=self.folder,
                    section=section,
                    key=key,
                    was=known[key],
                    value=value,
                )
        write_json(self.folder / MANIFEST, self.manifest)

    @property
    def features(self) -> dict[str, list[float]]:
        """Each column's values for the test pairs. A study of an earlier release has none."""
        path = self.folder / _FEATURES
        return _read(path, "cell_damaged") if path.exists() else {}

    def keep_features(self, values: dict[str, list[float]]) -> None:
        text = json.dumps(self.features | values)
        with staged(self.folder / _FEATURES) as draft:
            draft.write_text(text, encoding="utf-8")

    def _path(self, cell: str) -> Path:
        name = quote(cell, safe="+")
        return (
            self.folder / "cells" / f"{name if len(name) <= _LONGEST_NAME else digest(cell)}.json"
        )

    def __contains__(self, cell: str) -> bool:
        return self._path(cell).exists()

    def __getitem__(self, cell: str) -> JsonObject:
        return _read(self._path(cell), "cell_damaged")

    def __setitem__(self, cell: str, record: JsonObject) -> None:
        with staged(self._path(cell)) as draft:
            draft.write_text(json.dumps({"written_by": __version__, **record}), encoding="utf-8")


def _read(path: Path, if_damaged: str) -> JsonObject:
    try:
        return dict(json.loads(path.read_text(encoding="utf-8")))
    except (ValueError, TypeError):
        raise AssinError(if_damaged, path=path) from None


def _lock_path(folder: Path) -> Path:
    return home() / "studies" / digest(str(folder.resolve()))


@contextmanager
def open_study(folder: Path, settings: JsonObject) -> Iterator[Study]:
    """Start a study, or go on with the one that is there. A second command waits for the first."""
    with locked(_lock_path(folder)):
        existed = folder.exists()
        if not (folder / MANIFEST).is_file():
            if existed and (
                not folder.is_dir() or any(p.name[:9] != ".partial-" for p in folder.iterdir())
            ):
                raise AssinError("not_a_study", folder=folder)
            about = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__}
            write_json(
                folder / MANIFEST, about | {"lookup_version": LOOKUP_VERSION, "settings": settings}
            )
        study = Study(folder)
        study.check("settings", settings)
        try:
            yield study
        finally:
            # An empty study would block a run with other settings.
            if [path.name for path in folder.iterdir()] == [MANIFEST]:
                (folder / MANIFEST).unlink()
                if not existed:
                    folder.rmdir()


def unfinished_beside(folder: Path, settings: JsonObject) -> Path:
    """Find an interrupted study with these settings beside the new `folder`.

    If there is none, give `folder`.
    """
    for manifest in sorted(folder.parent.glob(f"*/{MANIFEST}"), reverse=True):
        with suppress(AssinError, OSError):
            same = Study(manifest.parent).manifest.get("settings") == json.loads(
                json.dumps(settings)
            )
            if (
                same
                and not manifest.with_name(REPORT).exists()
                and not is_locked(_lock_path(manifest.parent))
            ):
                return manifest.parent
    return folder
