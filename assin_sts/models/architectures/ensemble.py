"""A tuned bi-encoder and a tuned cross-encoder, under one head."""

from collections.abc import Callable
from functools import cached_property
from typing import ClassVar

import numpy as np

from assin_sts.embeddings.encoders.cross_encoder import CrossEncoder
from assin_sts.embeddings.encoders.joined_encoder import JoinedEncoder
from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder
from assin_sts.models.architectures.encoder import TUNING, Encoder
from assin_sts.models.architectures.network import SURFACE_GROUPS
from assin_sts.runtime.weights import under
from assin_sts.text.pairs import Pairs

_DEFAULTS = TUNING._replace(epochs=2, features=f"{SURFACE_GROUPS},contextual")


class Ensemble(Encoder):
    name = "ensemble"
    needs = ("encoder", "cross_encoder")
    trainer = "assin_sts.training.ensemble"
    defaults: ClassVar = {"regression": _DEFAULTS, "entailment": _DEFAULTS.for_entailment()}
    tune_choices = (True,)
    reads_together = "cross_encoder"
    seconds_per_word = 1.2e-2

    @cached_property
    def encoder(self) -> SentenceEncoder:
        return self.provider.encoder.tuned(under("apart", self.weights))

    @cached_property
    def _read_together(self) -> Callable[[Pairs, bool], np.ndarray]:
        base = self.provider.cross_encoder
        if joined := under("together", self.weights):
            return JoinedEncoder(base.transformer, base.ignore_case, joined, base.int8).similarities
        return CrossEncoder(base, under("cross", self.weights)).signals

    def comparison(self, pairs: Pairs) -> np.ndarray:
        return np.hstack([super().comparison(pairs), self._read_together(pairs, self.directed)])
