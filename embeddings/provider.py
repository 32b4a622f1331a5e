"""The word vectors and the encoder that feature groups and a network share, loaded on first use."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import TYPE_CHECKING

from assin_sts.embeddings.words.vectors import WordVectors

if TYPE_CHECKING:
    from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder


class EmbeddingProvider:
    def __init__(self, vectors: Callable[[], WordVectors], encoder: Callable[[], "SentenceEncoder"]) -> None:
        self._load_vectors = vectors
        self._load_encoder = encoder

    @cached_property
    def vectors(self) -> WordVectors:
        return self._load_vectors()

    @cached_property
    def encoder(self) -> "SentenceEncoder":
        """The encoder without any tuning."""
        return self._load_encoder()

    def checksums(self, needs: Collection[str]) -> dict[str, str]:
        """Give the checksums of `vectors`, of `encoder`, or of both. This loads them."""
        return {need: getattr(self, need).checksum for need in sorted(needs)}
