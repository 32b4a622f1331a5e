"""A pre-trained sentence encoder with a low-rank adapter."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder
from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.models.architectures.network import SURFACE_GROUPS, Defaults, Network
from assin_sts.text.normalisation import word_spans
from assin_sts.text.pairs import Pairs

# The units are the adapter's rank.
TUNING = Defaults(SURFACE_GROUPS, 3, learning_rate=6e-4, batch_size=16, units=16)


class Encoder(Network):
    name = "encoder"
    needs: ClassVar[tuple[str, ...]] = ("encoder",)
    trainer = "assin_sts.training.encoder"
    defaults: ClassVar = {
        "regression": TUNING,
        "entailment": TUNING.for_entailment(),
        "threshold": Defaults(
            f"{SURFACE_GROUPS},contextual",
            100,
            patience=8,
            tune=False,
            learning_rate=0.005,
            batch_size=512,
            units=50,
        ),
    }
    seconds_per_word = 2.5e-3
    chunk = 512

    @cached_property
    def encoder(self) -> SentenceEncoder:
        return self.provider.encoder.tuned(self.weights)

    @property
    def token_encoder(self) -> SentenceEncoder:
        return self.encoder

    def spelled(self, text: str) -> str:
        return self.encoder.spelled(text)

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        return unit_rows(self.encoder.vectors(texts))

    def comparison(self, pairs: Pairs) -> np.ndarray:
        return self.encoder.similarities(pairs, self.directed)

    def word_vectors(self, text: str) -> tuple[list[str], np.ndarray]:
        spelled = self.spelled(text)
        starts, ends = np.array(self.encoder.tokenise([text])[0].spans).T
        spans = word_spans(spelled)
        inside = np.array([(starts < end) & (ends > start) for start, end in spans]).reshape(
            -1, len(starts)
        )
        # The top layer blurs each word into its sentence, and the lowest misses synonyms.
        tokens = np.hstack(list(self.encoder.encode([text])[0].tokens[1:]))
        return [spelled[start:end] for start, end in spans], unit_rows(inside @ tokens)

    def known_words(self, text: str) -> None:
        """The encoder can build any word from pieces, so it has no list of known words."""
