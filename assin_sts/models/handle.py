"""A handle on a model.

It is sent to a worker as the path of its folder, and the worker loads the model.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.features.registry import Features, split_features
from assin_sts.models.folder import DEFAULT_SCORER, MANIFEST, SHIPPED, load_model
from assin_sts.models.model import Model
from assin_sts.models.threshold.selection import Target
from assin_sts.resources.home import sha256


def model_folder(given: Path | None) -> Path | None:
    """None is the default scorer.

    A user's own folder wins over a shipped model of the same name.
    """
    if given is None or given.is_dir() or str(given) not in SHIPPED:
        return given
    return None if str(given) == "default" else SHIPPED[str(given)]


class ModelHandle:
    def __init__(
        self, folder: Path | None = None, target: Target | None = None, features: Features = ()
    ) -> None:
        """`features` has the user's own groups, if the model was trained with any."""
        folder = model_folder(folder)
        self._target, self._given = target or Target(), split_features(features or ())
        self._model: Model | None = load_model(folder, self._given).aimed_at(self._target)
        self.folder = folder and folder.resolve()
        self.checksum = sha256((folder or DEFAULT_SCORER) / MANIFEST)

    @classmethod
    def for_task(
        cls,
        task: str | None,
        folder: Path | None,
        target: Target | None = None,
        features: Features = (),
    ) -> "ModelHandle":
        """With no folder, the model that ships for the task."""
        handle = cls(
            folder or (SHIPPED["entailment"] if task == "entailment" else None), target, features
        )
        handle.model.check_task(task)
        return handle

    def aimed_at(self, min_precision: float | None) -> "ModelHandle":
        """A handle whose threshold also meets this precision."""
        if min_precision is None:
            return self
        return ModelHandle(
            self.folder, replace(self._target, min_precision=min_precision), self._given
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_model": None}

    @property
    def model(self) -> Model:
        if self._model is None:
            manifest = (self.folder or DEFAULT_SCORER) / MANIFEST
            if not manifest.is_file() or sha256(manifest) != self.checksum:
                raise AssinError("worker_lacks_model", folder=manifest.parent)
            self._model = load_model(self.folder, self._given).aimed_at(self._target)
        return self._model
