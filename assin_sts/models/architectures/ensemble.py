"""A tuned bi-encoder and a tuned cross-encoder, under one head."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from assin_sts.embeddings.encoders.cross_encoder import CrossEncoder
from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder
from assin_sts.models.architectures.encoder import TUNING, Encoder
from assin_sts.models.architectures.network import SURFACE_GROUPS
from assin_sts.runtime.weights import under
from assin_sts.text.pairs import Pairs

_DEFAULTS = TUNING._replace(features=f"{SURFACE_GROUPS},contextual")


class Ensemble(Encoder):
    name = "ensemble"
    trainer = "assin_sts.training.ensemble"
    defaults: ClassVar = {"regression": _DEFAULTS, "entailment": _DEFAULTS.for_entailment()}
    tune_choices = (True,)
    seconds_per_word = 5e-3

    @cached_property
    def encoder(self) -> SentenceEncoder:
        base = self.provider.encoder
        return SentenceEncoder(base.bert, base.ignore_case, under("apart", self.weights), base.int8)

    @cached_property
    def _cross_encoder(self) -> CrossEncoder:
        base = self.provider.encoder
        return CrossEncoder(base.bert, base.ignore_case, under("together", self.weights), base.int8)

    def comparison(self, pairs: Pairs) -> np.ndarray:
        return np.hstack(
            [one.similarities(pairs, self.directed) for one in (self.encoder, self._cross_encoder)]
        )
