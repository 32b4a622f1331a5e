"""The model folder, which every later release must open: see docs/formats.md."""

import json
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save

from assin_sts import __version__
from assin_sts.data import FOLDER
from assin_sts.embeddings.encoders.bert import Bert, open_transformer
from assin_sts.embeddings.encoders.files import recorded_encoder
from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder
from assin_sts.embeddings.lookup import LOOKUP_VERSION
from assin_sts.embeddings.provider import EmbeddingProvider
from assin_sts.embeddings.sources import published, published_names
from assin_sts.embeddings.words.vectors import WordVectors
from assin_sts.errors import AssinError
from assin_sts.features.feature_set import FeatureSet
from assin_sts.features.registry import recorded_groups
from assin_sts.models.architectures import LOADABLE
from assin_sts.models.architectures.averaged import open_network
from assin_sts.models.continued import ContinuedModel
from assin_sts.models.entailment import EntailmentModel
from assin_sts.models.heads import HEADS
from assin_sts.models.model import Model
from assin_sts.models.threshold.model import ThresholdModel
from assin_sts.resources.home import checksum, sha256
from assin_sts.runtime.atomic import staged, write_json
from assin_sts.runtime.weights import prefixed, under
from assin_sts.text import normalisation

FORMAT = "assin-sts model"
FORMAT_VERSION = 2
SHIPPED = {name: FOLDER / name for name in ("default", "best", "large", "fast", "entailment")}
DEFAULT_SCORER = SHIPPED["default"]
MANIFEST = "model.json"
MODES: dict[str, type[Model]] = {
    kind.mode: kind for kind in (Model, ThresholdModel, EntailmentModel)
}
_STORED_MODES = MODES | {ContinuedModel.stored_mode: ContinuedModel}
_ENCODER_ROLES = ("encoder", "cross_encoder")
LARGEST_STORED = 100 << 20  # bytes; catalogue vectors above this are named, not copied


def check_destination(folder: Path) -> None:
    """Check before training that the folder can be written."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise AssinError("folder_exists", folder=folder)
    if folder.resolve() == Path.cwd():
        raise AssinError("model_in_current_folder")
    try:
        with staged(folder.with_name(f".{folder.name}.probe")) as draft:
            draft.touch()
        folder.with_name(f".{folder.name}.probe").unlink()
    except OSError as error:
        raise AssinError("cannot_write_folder", folder=folder, cause=error.strerror) from None


def save_model(model: Model, folder: Path, add_files: Callable[[Path], None] | None = None) -> None:
    """`add_files` writes files for people, such as plots, which the manifest does not list."""
    provider = model.features.provider
    arrays = (
        prefixed("network", model.network.weights)
        | prefixed("features", model.features.state())
        | model.weights
    )
    with staged(folder) as draft:
        draft.mkdir()
        (draft / "weights.safetensors").write_bytes(
            save({k: np.asarray(v, order="C") for k, v in arrays.items()})
        )
        manifest = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "written_by": __version__,
            "mode": model.stored_mode or model.mode,
            "architecture": model.network.name,
            "head": model.head,
            "label_scale": list(model.scale),
            **({"classes": list(model.classes)} if model.classes else {}),
            "text_version": normalisation.VERSION,
            "lookup_version": provider.lookup_version,
            "features": model.features.layout(),
            "vectors": _save_vectors(provider.vectors, draft) if "vectors" in model.needs else None,
            **_save_encoders(model, draft),
            "training": model.training,
        }
        files = sorted(path for path in draft.rglob("*") if path.is_file())
        manifest["files"] = {path.relative_to(draft).as_posix(): sha256(path) for path in files}
        write_json(draft / MANIFEST, manifest)
        if add_files:
            add_files(draft)


def _save_vectors(vectors: WordVectors, folder: Path) -> dict[str, Any]:
    stored = vectors.name not in published_names() or vectors.matrix.nbytes <= LARGEST_STORED
    if stored:
        vectors.save(folder / "vectors")
    return {"name": vectors.name, "checksum": vectors.checksum, "stored": stored}


def _save_encoders(model: Model, folder: Path) -> dict[str, Any]:
    """The manifest's records. A cross-encoder that starts from the encoder gets none of its own."""
    provider, records = model.features.provider, dict[str, Any](encoder=None)
    together = model.network.reads_together and getattr(provider, model.network.reads_together)
    for role in (role for role in _ENCODER_ROLES if role in model.needs):
        encoder: SentenceEncoder = getattr(provider, role)
        if role != "encoder" and encoder is provider.encoder:
            continue
        files = encoder.transformer.files
        if files.repository is None:
            for name, path in files.paths.items():
                (folder / role / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / role / name)
        is_joined = any(name.startswith("together/") for name in model.network.weights)
        if not isinstance(encoder.transformer, Bert) or (encoder is together and not is_joined):
            (folder / f"{role}.onnx").write_bytes(encoder.transformer.graph)
        records[role] = {**files.describe(), "ignore_case": encoder.ignore_case}
    return records


def load_model(
    folder: Path | None = None, given: Sequence[str] = (), int8: bool | None = None
) -> Model:
    """The model in `folder`, or the default scorer. `given` has the user's own feature groups."""
    folder = folder or DEFAULT_SCORER
    if int8 is None:  # a model that a user trained keeps the scores that it was measured with
        int8 = folder in SHIPPED.values()
    if not (folder / MANIFEST).is_file():
        raise AssinError("no_manifest" if folder.is_dir() else "model_not_a_folder", folder=folder)
    try:
        return _load(
            folder, json.loads((folder / MANIFEST).read_text(encoding="utf-8")), given, int8
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise AssinError("manifest_damaged", path=folder / MANIFEST, error=repr(error)) from None


def _load(folder: Path, manifest: dict[str, Any], given: Sequence[str], int8: bool) -> Model:
    if manifest["format"] != FORMAT:
        raise ValueError("it is not the manifest of an assin-sts model")
    if (
        manifest["format_version"] > FORMAT_VERSION
        or manifest["text_version"] > normalisation.VERSION
        or manifest.get("lookup_version", 1) > LOOKUP_VERSION
        or manifest["architecture"] not in LOADABLE
        or manifest["mode"] not in _STORED_MODES
        or manifest["head"] not in HEADS
    ):
        raise AssinError("newer_release", folder=folder, version=__version__)
    for name, expected in manifest["files"].items():
        if not (folder / name).is_file() or checksum(folder / name) != expected:
            raise AssinError("model_file_changed", path=folder / name)

    version = manifest.get("lookup_version", 1)

    def load_encoder(role: str) -> SentenceEncoder:
        files = recorded_encoder(manifest[role], folder / role, version)
        graph = folder / f"{role}.onnx" if f"{role}.onnx" in manifest["files"] else None
        return SentenceEncoder(
            open_transformer(files, graph), manifest[role]["ignore_case"], int8=int8
        )

    provider = EmbeddingProvider(
        partial(_load_vectors, folder, manifest["vectors"]),
        partial(load_encoder, "encoder"),
        version,
        partial(load_encoder, "cross_encoder") if "cross_encoder" in manifest else None,
    )
    features = FeatureSet(recorded_groups(manifest["features"], given, folder), provider)
    if features.layout() != manifest["features"]:
        raise AssinError("feature_columns_changed", folder=folder)
    classes = tuple(manifest.get("classes", ()))
    arrays = load_file(folder / "weights.safetensors")
    features.restore(under("features", arrays))
    network = open_network(
        manifest["architecture"], under("network", arrays), provider, bool(classes)
    )
    weights = {
        key: array for key, array in arrays.items() if not key.startswith(("network/", "features/"))
    }
    low, high = manifest["label_scale"]
    kind = _STORED_MODES[manifest["mode"]]
    return kind(
        network, features, manifest["head"], weights, (low, high), manifest["training"], classes
    )


def _load_vectors(folder: Path, record: dict[str, Any]) -> WordVectors:
    if record["stored"]:
        return WordVectors.load(folder / "vectors", record["name"])
    vectors = published(record["name"])
    if vectors.checksum != record["checksum"]:
        raise AssinError("vectors_changed", folder=folder, name=record["name"])
    return vectors
