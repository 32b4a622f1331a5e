"""Word vectors and encoders by name or by path. One source is never used in place of another."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from assin_sts.embeddings.encoders.bert import Bert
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
) -> EmbeddingProvider:
    """Only the self-trained vectors use `texts` and `seed`."""
    source = embeddings or SELF_TRAINED
    names = [SELF_TRAINED, DISTILLED, *published_names()]
    if source not in names and not Path(source).is_file():
        raise unknown_name("unknown_vectors", source, names)

    located = _located(source, names), _located(encoder or DEFAULT_ENCODER, [DEFAULT_ENCODER])
    return _NamedProvider(*located, ignore_case, texts, seed, lookup_version)


def _located(name: str, reserved: Sequence[str]) -> str:
    """Make a path absolute, because a worker has another current folder."""
    return str(Path(name).absolute()) if name not in reserved and Path(name).exists() else name


class _NamedProvider(EmbeddingProvider):
    """Pickled as its names, so that a worker opens its own."""

    def __init__(
        self,
        source: str,
        encoder: str,
        ignore_case: bool,
        texts: Sequence[str],
        seed: int,
        version: int = 1,
    ) -> None:
        def vectors() -> WordVectors:
            if source == SELF_TRAINED:
                return self_trained(texts, seed)
            if source == DISTILLED:
                return distilled(self.encoder, DISTILLED)
            if source in published_names():
                return published(source)
            return converted([Path(source)], f"file:{Path(source).name}")

        super().__init__(
            vectors,
            lambda: SentenceEncoder(Bert(find_encoder(encoder, version)), ignore_case),
            version,
        )
        self._arguments = source, encoder, ignore_case, texts, seed, version

    @property
    def learns_from_texts(self) -> bool:
        return self._arguments[0] == SELF_TRAINED

    def refitted(self, texts: Sequence[str]) -> EmbeddingProvider:
        source, encoder, ignore_case, _, seed, version = self._arguments
        return (
            _NamedProvider(source, encoder, ignore_case, texts, seed, version)
            if self.learns_from_texts
            else self
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _NamedProvider, self._arguments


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
