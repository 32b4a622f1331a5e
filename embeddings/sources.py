"""Word vectors and encoders by name or by path. One source is never used in place of another."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from assin_sts.embeddings.encoders.bert import open_transformer
from assin_sts.embeddings.encoders.files import DEFAULT_ENCODER, find_encoder
from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder
from assin_sts.embeddings.lookup import LOOKUP_VERSION
from assin_sts.embeddings.provider import EmbeddingProvider
from assin_sts.embeddings.words.convert import converted
from assin_sts.embeddings.words.distil import distilled
from assin_sts.embeddings.words.vectors import WordVectors
from assin_sts.embeddings.words.word2vec import self_trained
from assin_sts.errors import AssinError, unknown_name
from assin_sts.resources.catalogue import catalogue
from assin_sts.resources.locate import cache_folder, find, obtain

SELF_TRAINED = "assin"
DISTILLED = "distilled"


def published_names() -> list[str]:
    return [name for name, entry in catalogue().items() if entry.kind == "vectors"]


def open_provider(
    embeddings: str | None,
    encoder: str | None = None,
    ignore_case: bool = False,
    texts: Sequence[str] = (),
    seed: int = 0,
    lookup_version: int = LOOKUP_VERSION,
    cross_encoder: str | None = None,
) -> EmbeddingProvider:
    """Only the self-trained vectors use `texts` and `seed`."""
    source = embeddings or SELF_TRAINED
    names = [SELF_TRAINED, DISTILLED, *published_names()]
    if source not in names and not Path(source).is_file():
        raise unknown_name("unknown_vectors", source, names)
    chosen = _Names(
        _located(source, names),
        _located(encoder or DEFAULT_ENCODER, catalogue()),
        cross_encoder and _located(cross_encoder, catalogue()),
        ignore_case,
        texts,
        seed,
        lookup_version,
    )
    return _NamedProvider(chosen)


def _located(name: str, reserved: Collection[str]) -> str:
    """Make a path absolute, because a worker has another current folder."""
    return str(Path(name).absolute()) if name not in reserved and Path(name).exists() else name


class _Names(NamedTuple):
    vectors: str
    encoder: str
    cross_encoder: str | None
    ignore_case: bool
    texts: Sequence[str]
    seed: int
    version: int


class _NamedProvider(EmbeddingProvider):
    """Pickled as its names, so that a worker opens its own."""

    def __init__(self, names: _Names) -> None:
        self._names = names
        other = partial(self._encoder, names.cross_encoder) if names.cross_encoder else None
        super().__init__(self._vectors, partial(self._encoder, names.encoder), names.version, other)

    def _vectors(self) -> WordVectors:
        source = self._names.vectors
        if source == SELF_TRAINED:
            return self_trained(self._names.texts, self._names.seed)
        if source == DISTILLED:
            return distilled(self.encoder, DISTILLED)
        if source in published_names():
            return published(source)
        return converted([Path(source)], f"file:{Path(source).name}")

    def _encoder(self, name: str) -> SentenceEncoder:
        files = find_encoder(name, self.lookup_version)
        return SentenceEncoder(open_transformer(files), self._names.ignore_case)

    @property
    def learns_from_texts(self) -> bool:
        return self._names.vectors == SELF_TRAINED

    def refitted(self, texts: Sequence[str]) -> EmbeddingProvider:
        return _NamedProvider(self._names._replace(texts=texts)) if self.learns_from_texts else self

    def __reduce__(self) -> tuple[Any, ...]:
        return _NamedProvider, (self._names,)


def published(name: str, source: str | None = None) -> WordVectors:
    entry = catalogue()[name]
    was_there = find(entry) is not None
    paths = obtain(entry, source)
    try:
        return converted(paths, name)
    except AssinError:
        # These downloads have no known checksum, so only reading them shows that they are bad.
        for path in paths:
            if not was_there and path.parent == cache_folder(entry):
                path.unlink()
        raise
