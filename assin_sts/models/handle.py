"""A handle on a model. It is sent to a worker as the path of its folder, and the worker loads the model."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.features.registry import Features, split_features
from assin_sts.models.folder import DEFAULT_SCORER, MANIFEST, SHIPPED, load_model
from assin_sts.models.model import Model
from assin_sts.models.threshold.selection import Target
from assin_sts.resources.home import sha256


class ModelHandle:
    def __init__(self, folder: Path | None = None, target: Target | None = None, features: Features = ()) -> None:
        """`features` has the user's own groups, if the model was trained with any."""
        # A user's folder called default or fast wins over the shipped scorer of that name.
        name = str(folder) if str(folder) in SHIPPED and folder and not folder.is_dir() else ""
        if name:
            folder = None if name == "default" else SHIPPED[name]
        self._target, self._given = target or Target(), split_features(features or ())
        self._model: Model | None = load_model(folder, self._given).aimed_at(self._target)
        self.folder = folder and folder.resolve()
        self._checksum = sha256((folder or DEFAULT_SCORER) / MANIFEST)

    def aimed_at(self, min_precision: float | None) -> "ModelHandle":
        """A handle whose threshold also meets this precision."""
        if min_precision is None:
            return self
        return ModelHandle(self.folder, replace(self._target, min_precision=min_precision), self._given)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_model": None}

    @property
    def model(self) -> Model:
        if self._model is None:
            manifest = (self.folder or DEFAULT_SCORER) / MANIFEST
            if not manifest.is_file() or sha256(manifest) != self._checksum:
                raise AssinError("worker_lacks_model", folder=manifest.parent)
            self._model = load_model(self.folder, self._given).aimed_at(self._target)
        return self._model
