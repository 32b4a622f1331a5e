"""A handle on a model, which can be sent to a worker."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.features.registry import Features, split_features
from assin_sts.models.folder import DEFAULT_SCORER, MANIFEST, SHIPPED, load_model
from assin_sts.models.threshold.selection import Target
from assin_sts.resources.home import received, sha256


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
        self.model = load_model(folder, self._given).aimed_at(self._target)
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

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker has its own shipped models. Any other model goes with its files."""
        folder, files = self.folder or DEFAULT_SCORER, {}
        if folder.resolve() not in (one.resolve() for one in SHIPPED.values()):
            names = [MANIFEST, *json.loads((folder / MANIFEST).read_bytes())["files"]]
            files = {name: (folder / name).read_bytes() for name in names}
        return _on_worker, (folder, files, self.checksum, self._target, self._given)


def _on_worker(
    folder: Path, files: dict[str, bytes], checksum: str, target: Target, features: Features
) -> ModelHandle:
    if not files:
        folder = SHIPPED[folder.name]
    elif not (folder / MANIFEST).is_file() or sha256(folder / MANIFEST) != checksum:
        folder = received(files, checksum)
    if (handle := ModelHandle(folder, target, features)).checksum != checksum:
        raise AssinError("worker_lacks_model", name=folder.name)
    return handle
