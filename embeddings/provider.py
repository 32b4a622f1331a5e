"""The word vectors and the encoder that feature groups and a network share, loaded on first use."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from assin_sts.embeddings.words.vectors import WordVectors

if TYPE_CHECKING:
    from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder

# The catalogue's name for NILC's vectors, and the names under which NILC published its files.
_NILC = re.compile(r"nilc|file:(cbow|skip|glove)_s\d+\..*")


class EmbeddingProvider:
    def __init__(
        self,
        vectors: Callable[[], WordVectors],
        encoder: Callable[[], "SentenceEncoder"],
        lookup_version: int,
        cross_encoder: Callable[[], "SentenceEncoder"] | None = None,
    ) -> None:
        self._load_vectors = vectors
        self._load_encoder = encoder
        self._load_cross_encoder = cross_encoder
        self.lookup_version = lookup_version

    @cached_property
    def vectors(self) -> WordVectors:
        vectors = self._load_vectors()
        return replace(
            vectors, zero_digits=self.lookup_version > 1 and bool(_NILC.fullmatch(vectors.name))
        )

    @cached_property
    def encoder(self) -> "SentenceEncoder":
        """The encoder without any tuning."""
        return self._load_encoder()

    @cached_property
    def cross_encoder(self) -> "SentenceEncoder":
        """What an ensemble's cross-encoder starts from."""
        return self._load_cross_encoder() if self._load_cross_encoder else self.encoder

    @property
    def learns_from_texts(self) -> bool:
        """True if the vectors were trained on the training texts, which so get other values than
        new texts.
        """
        return False

    def refitted(self, texts: Sequence[str]) -> "EmbeddingProvider":
        """The provider as it would be if `texts` were all the training texts."""
        return self

    def checksums(self, needs: Collection[str]) -> dict[str, str]:
        """Give the checksums of `vectors`, `encoder` or `cross_encoder`. This loads them."""
        return {need: getattr(self, need).checksum for need in sorted(needs)}
