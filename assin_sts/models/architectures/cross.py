"""A cross-encoder with a low-rank adapter."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from assin_sts.embeddings.encoders.cross_encoder import CrossEncoder
from assin_sts.embeddings.encoders.files import DEFAULT_CROSS_ENCODER
from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder
from assin_sts.models.architectures.encoder import TUNING, Encoder
from assin_sts.text.pairs import Pairs

_DEFAULTS = TUNING._replace(epochs=2, encoder=DEFAULT_CROSS_ENCODER)


class Cross(Encoder):
    """A cross-encoder has no vector for a text alone, so the untuned encoder gives those."""

    name = "cross"
    trainer = "assin_sts.training.cross"
    defaults: ClassVar = {"regression": _DEFAULTS, "entailment": _DEFAULTS.for_entailment()}
    tune_choices = (True,)
    reads_together = "encoder"
    seconds_per_word = 1e-2
    token_encoder = None  # type: ignore[assignment]

    @cached_property
    def encoder(self) -> SentenceEncoder:
        return self.provider.encoder

    @cached_property
    def _cross_encoder(self) -> CrossEncoder:
        return CrossEncoder(self.encoder, self.weights)

    def comparison(self, pairs: Pairs) -> np.ndarray:
        return self._cross_encoder.signals(pairs, self.directed)
