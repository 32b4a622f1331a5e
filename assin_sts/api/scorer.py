"""A loaded model."""

import asyncio
import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from assin_sts.api.frames import as_frame, as_table, is_frame
from assin_sts.corpora.datasets import TASKS
from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.errors import unknown_name
from assin_sts.features.registry import Features
from assin_sts.messages import Message
from assin_sts.models.export import export_encoder
from assin_sts.models.handle import ModelHandle
from assin_sts.models.threshold.selection import Target
from assin_sts.text.normalisation import MAX_CHARACTERS, normalise

Folder: TypeAlias = str | os.PathLike[str]
Task: TypeAlias = Literal["similarity", "entailment"]
# Options of sentence-transformers that would change the answer, with the values that do not.
_NEUTRAL_OPTIONS: dict[str, tuple[Any, ...]] = {
    "convert_to_tensor": (False,),
    "convert_to_numpy": (True,),
    "normalize_embeddings": (True,),
    "output_value": ("sentence_embedding",),
    "precision": (None, "float32"),
    "prompt": (None, ""),
    "prompt_name": (None,),
    "truncate_dim": (None,),
}


class Scorer:
    """A loaded model, from `load` or `train`. Threads may share one."""

    def __init__(self, handle: ModelHandle) -> None:
        self._handle = handle
        # LangChain's vector stores check the type of their embeddings.
        if find_spec("langchain_core"):
            import_module("langchain_core.embeddings").Embeddings.register(Scorer)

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

    def encode(self, sentences: str | Iterable[Any], **options: Any) -> np.ndarray:
        """A vector of length 1 for each text, or of zeros for an empty one.

        MTEB also passes batches of the form `{"text": [...]}`, and options that do not apply here.
        """
        for name in (name for name in _NEUTRAL_OPTIONS if name in options):
            if options[name] not in _NEUTRAL_OPTIONS[name]:
                warnings.warn(
                    str(Message("encode_ignores", name=name, value=repr(options[name]))),
                    stacklevel=2,
                )
        if isinstance(sentences, str):
            return np.asarray(self.encode([sentences])[0])
        flat = (
            sentences
            if is_frame(sentences) or hasattr(sentences, "to_pylist")
            else _without_batches(sentences)
        )
        table = as_table(as_frame(flat, "sentences", ["text"]), "sentences")
        # A text past the limit of a pair is read in pieces. A longer piece counts more.
        pieces = [
            (row, text[start : start + MAX_CHARACTERS])
            for row, text in enumerate(map(normalise, table.cells(0)))
            for start in range(0, len(text), MAX_CHARACTERS)
        ]
        # With one more text, so that even no text has a width.
        distinct, places = np.unique(
            np.array([*(piece for _, piece in pieces), "a"], object), return_inverse=True
        )
        vectors = unit_rows(self._handle.model.network.vectors(distinct.tolist()))
        sums = np.zeros((len(table.rows), vectors.shape[1]), dtype=np.float32)
        for (row, piece), place in zip(pieces, places, strict=False):
            sums[row] += len(piece) * vectors[place]
        return unit_rows(sums)

    def export(self, folder: Folder) -> None:
        """Write the encoder as a folder that `SentenceTransformer` loads.

        The features and the head stay behind.
        """
        export_encoder(self._handle.model, Path(folder))

    # MTEB's interface. It needs `encode` too.

    def similarity(self, embeddings1: Any, embeddings2: Any) -> np.ndarray:
        """The cosine of each vector of the first list with each one of the second.

        Two single vectors give one number.
        """
        cosines = np.asarray(_unit(embeddings1) @ _unit(embeddings2).T)
        return cosines.reshape(()) if np.ndim(embeddings1) == np.ndim(embeddings2) == 1 else cosines

    def similarity_pairwise(self, embeddings1: Any, embeddings2: Any) -> np.ndarray:
        return np.asarray(np.vecdot(_unit(embeddings1), _unit(embeddings2)))

    @property
    def mteb_model_meta(self) -> Any:
        """MTEB keeps results under this name and revision. None if MTEB is not in use."""
        if "mteb" not in sys.modules:
            return None
        about = {
            "name": f"assin-sts/{self.folder.name if self.folder else 'default'}",
            "languages": ["por-Latn"],
        }
        cosine = import_module("mteb.models.model_meta").ScoringFunction.COSINE
        about |= {"revision": self._handle.checksum[:12], "similarity_fn_name": cosine}
        return import_module("mteb.models").ModelMeta.create_empty(about)

    # LangChain's interface.

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return list(self.encode(texts).tolist())

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]

    async def aembed_documents(self, texts: list[str]) -> list[list[float]]:
        return await asyncio.to_thread(self.embed_documents, texts)

    async def aembed_query(self, text: str) -> list[float]:
        return await asyncio.to_thread(self.embed_query, text)

    def __repr__(self) -> str:
        return (
            f"<Scorer {self.folder or 'default'}: {self.mode}, from "
            f"{self.scale[0]:g} to {self.scale[1]:g}>"
        )


def _unit(vectors: Any) -> np.ndarray:
    return unit_rows(np.atleast_2d(np.asarray(vectors, dtype=np.float32)))


def _without_batches(sentences: Iterable[Any]) -> list[Any]:
    return [
        text for one in sentences for text in (one["text"] if isinstance(one, Mapping) else [one])
    ]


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

    A folder holds no code, so `features` gives any groups of your own that the model was trained
    with.
    """
    target = Target(max_false_match_rate=max_false_match_rate, min_precision=min_precision)
    return Scorer(ModelHandle(optional_path(folder), target, features))


@cache
def _shipped(task: str) -> ModelHandle:
    return ModelHandle.for_task(task, None)


def handle_of(model: ModelLike, task: str | None = None) -> ModelHandle:
    if task not in (None, *TASKS):
        raise unknown_name("unknown_choice", task, TASKS)
    if model is None:
        return _shipped(task or "similarity")
    handle = (model if isinstance(model, Scorer) else load(model))._handle
    handle.model.check_task(task)
    return handle
