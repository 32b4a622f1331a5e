"""A loaded model."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from assin_sts.api.frames import as_frame, as_table, is_frame
from assin_sts.corpora.pair_files import within_limit
from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.features.registry import Features
from assin_sts.models.handle import ModelHandle
from assin_sts.models.threshold.selection import Target
from assin_sts.text.normalisation import normalise

Folder: TypeAlias = str | os.PathLike[str]


class Scorer:
    """A loaded model, from `load` or `train`. Threads may share one."""

    def __init__(self, handle: ModelHandle) -> None:
        self._handle = handle

    @property
    def folder(self) -> Path | None:
        """None for the default scorer."""
        return self._handle.folder

    @property
    def mode(self) -> str:
        """`regression`, `threshold` or `entailment`."""
        return self._handle.model.mode

    @property
    def scale(self) -> tuple[float, float]:
        """The lowest and the highest score."""
        return self._handle.model.scale

    def encode(self, sentences: str | Iterable[Any], **_: Any) -> np.ndarray:
        """A vector of length 1 for each text, or of zeros for an empty one.

        MTEB also passes batches of the form `{"text": [...]}`, and options that do not apply here.
        """
        if isinstance(sentences, str):
            return np.asarray(self.encode([sentences])[0])
        flat = sentences if is_frame(sentences) or hasattr(sentences, "to_pylist") else _without_batches(sentences)
        table = as_table(as_frame(flat, "sentences", ["text"]), "sentences")
        texts = np.array(list(map(normalise, within_limit(table, table.cells(0)))), dtype=object)
        distinct, place = np.unique(np.append(texts, "a"), return_inverse=True)  # so that even no text has a width
        vectors = unit_rows(self._handle.model.network.vectors([text or "a" for text in distinct]))
        return np.asarray(vectors[place[:-1]] * (texts != "")[:, None], dtype=np.float32)

    def __repr__(self) -> str:
        return f"<Scorer {self.folder or 'default'}: {self.mode}, from {self.scale[0]:g} to {self.scale[1]:g}>"


def _without_batches(sentences: Iterable[Any]) -> list[Any]:
    return [text for one in sentences for text in (one["text"] if isinstance(one, Mapping) else [one])]


ModelLike: TypeAlias = Scorer | Folder | None


def optional_path(path: Folder | None) -> Path | None:
    return None if path is None else Path(path)


def load(
    folder: Folder | None = None,
    *,
    max_false_match_rate: float | None = None,
    min_precision: float | None = None,
    features: Features = (),
) -> Scorer:
    """The model in `folder`, or the default scorer. A target moves a threshold model's threshold.

    A folder holds no code, so `features` gives any groups of your own that the model was trained with.
    """
    target = Target(max_false_match_rate=max_false_match_rate, min_precision=min_precision)
    return Scorer(ModelHandle(optional_path(folder), target, features))


_default = cache(load)


def handle_of(model: ModelLike) -> ModelHandle:
    return (model if isinstance(model, Scorer) else _default() if model is None else load(model))._handle
