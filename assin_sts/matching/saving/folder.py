"""Write and read the folder of a saved matcher."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from safetensors.numpy import load_file, save

from assin_sts import __version__
from assin_sts.errors import AssinError
from assin_sts.matching.matcher import Matcher
from assin_sts.matching.review.labels import Label
from assin_sts.matching.review.placing import Labels
from assin_sts.matching.saving.parts import Arrays, decoded, encoded, fingerprint
from assin_sts.matching.saving.tables import table_as_json, table_from_json
from assin_sts.resources.home import sha256
from assin_sts.runtime.atomic import check_writable, staged
from assin_sts.tables import Table

FORMAT_VERSION = 1
MANIFEST = "matcher.json"
_SOURCES, _FITTED = ("right.json", "left.json", "labels.json"), ("fitted.json", "fitted.safetensors")


class Saved(NamedTuple):
    right: Table
    sample: Table
    labels: list[Label]
    about: dict[str, Any]  # what was given to `write`
    matcher: Matcher | None  # None if this release cannot use the fitted parts


def check_destination(folder: Path) -> None:
    """An earlier matcher may be replaced, and nothing else."""
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if folder.is_file() or (names and (MANIFEST not in names or names - {MANIFEST, *_SOURCES, *_FITTED})):
        raise AssinError("matcher_folder_taken", path=folder)
    check_writable(folder)


def write(matcher: Matcher, about: dict[str, Any], folder: Path) -> None:
    check_destination(folder)
    arrays, labels = Arrays(), matcher.labels
    fitted = {
        "parts": encoded([matcher.index, matcher.model], arrays),
        "placed": [labels.texts, labels.partners, labels.namesakes],
    }
    contents = (
        table_as_json(matcher.right),
        table_as_json(matcher.sample),
        [one.as_json() for one in labels.labels],
        fitted,
    )
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=".replaced-") as earlier, staged(folder) as draft:
        draft.mkdir()
        for name, content in zip((*_SOURCES, _FITTED[0]), contents, strict=True):
            (draft / name).write_text(json.dumps(content), encoding="ascii")  # a cell can hold a lone surrogate
        (draft / _FITTED[1]).write_bytes(save(arrays))
        checksums = {name: sha256(draft / name) for name in (*_SOURCES, *_FITTED)}
        manifest = {"format_version": FORMAT_VERSION, "release": __version__, "fingerprint": fingerprint()}
        (draft / MANIFEST).write_text(
            json.dumps(manifest | about | {"checksums": checksums}, indent=1), encoding="ascii"
        )
        if folder.exists():
            shutil.move(folder.resolve(), earlier)


def read(folder: Path) -> Saved:
    if not (folder / MANIFEST).is_file():
        raise AssinError("not_a_matcher", path=folder)
    try:
        about = json.loads((folder / MANIFEST).read_bytes())
        if about["format_version"] > FORMAT_VERSION:
            raise AssinError("job_from_later_release", path=folder, version=about["format_version"])
        damaged = [
            n
            for n in (*_SOURCES, *_FITTED)
            if not (folder / n).is_file() or sha256(folder / n) != about["checksums"][n]
        ]
        is_usable = not damaged and about["fingerprint"] == fingerprint()
    except (ValueError, LookupError, TypeError):
        raise AssinError("matcher_damaged", path=folder / MANIFEST) from None
    if damaged and damaged[0] in _SOURCES:
        raise AssinError("matcher_damaged", path=folder / damaged[0])
    right, sample, labels = (json.loads((folder / name).read_bytes()) for name in _SOURCES)
    saved = Saved(table_from_json(right), table_from_json(sample), list(map(Label.from_json, labels)), about, None)
    if not is_usable:
        return saved
    fitted = json.loads((folder / _FITTED[0]).read_bytes())
    index, model = decoded(fitted["parts"], load_file(folder / _FITTED[1]))
    return saved._replace(
        matcher=Matcher(saved.right, saved.sample, index, model, Labels(saved.labels, *fitted["placed"]))
    )
