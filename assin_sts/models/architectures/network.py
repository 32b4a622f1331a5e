"""The part of a model that reads texts. Each architecture is one file with one subclass."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from assin_sts.embeddings.encoders.files import DEFAULT_ENCODER
from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder
from assin_sts.embeddings.provider import EmbeddingProvider
from assin_sts.embeddings.sources import SELF_TRAINED
from assin_sts.runtime.weights import Weights
from assin_sts.text.pairs import Pairs

SURFACE_GROUPS = "negation,numbers,names,overlap"


class Defaults(NamedTuple):
    """The training settings that apply when the user gives none."""

    features: str
    epochs: int
    patience: int = 0
    tune: bool = True
    embeddings: str = SELF_TRAINED
    learning_rate: float = 1e-3
    batch_size: int = 32
    units: int = 300
    dropout: float = 0.0
    encoder: str = DEFAULT_ENCODER

    def for_entailment(self, groups: str = "direction") -> "Defaults":
        return self._replace(features=f"{self.features},{groups}")


class Network(ABC):
    """An architecture: its name, its defaults, its trainer, and how it reads texts."""

    name: ClassVar[str]
    needs: ClassVar[tuple[str, ...]]  # the parts of the provider that it reads
    # The module whose `train(setup)` gives the weights; only it may import a framework.
    trainer: ClassVar[str]
    defaults: ClassVar[dict[str, Defaults]]  # for each mode that the architecture has
    tune_choices: ClassVar[tuple[bool, ...]] = (True, False)
    unused_options: ClassVar[tuple[str, ...]] = ()
    reads_together: ClassVar[str] = ""  # the part of the provider that it runs as a cross-encoder
    takes_teacher: ClassVar[bool] = False
    pretrained: ClassVar[bool] = True  # False if training starts from random weights
    # Of one epoch on one laptop core, for a study's expected time.
    seconds_per_word: ClassVar[float] = 1e-3
    chunk: ClassVar[int] = 4096  # the number of pairs or texts in one task

    def __init__(
        self, weights: Weights, provider: EmbeddingProvider, directed: bool = False
    ) -> None:
        """If `directed`, the signals tell the first text from the second, as entailment needs."""
        self.weights, self.provider, self.directed = weights, provider, directed

    @classmethod
    def untrained_weights(cls, provider: EmbeddingProvider, seed: int) -> Weights:
        """The weights before any training, which a quick study holds fixed."""
        return {}

    @abstractmethod
    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """A vector for each text."""

    @abstractmethod
    def word_vectors(self, text: str) -> tuple[list[str], np.ndarray]:
        """The text's words and a unit vector for each, to align them."""

    @abstractmethod
    def known_words(self, text: str) -> dict[str, bool] | None:
        """The words that the network looks up in `text`, and whether it knows each."""

    def spelled(self, text: str) -> str:
        """The text as the network reads it.

        Two texts with one spelling are identical to the network.
        """
        return text

    def identical(self, pairs: Pairs) -> np.ndarray:
        spelled = [self.spelled(text) for text in pairs.texts]
        return np.array([spelled[i] == spelled[j] for i, j in pairs.indices()], dtype=bool)

    def both_vectors(self, pairs: Pairs) -> np.ndarray:
        vectors = self.vectors(pairs.texts)
        return np.hstack([vectors[pairs.a], vectors[pairs.b]])

    def comparison(self, pairs: Pairs) -> np.ndarray:
        """What a regression head reads: a row for each pair."""
        return self.both_vectors(pairs)

    def head_only_signals(self, parts: Sequence[Pairs]) -> list[np.ndarray]:
        """What a quick study's head reads for each of `parts`, standardised on the first."""
        signals = [self.comparison(pairs).astype(np.float32) for pairs in parts]
        mean, gain = signals[0].mean(axis=0), 1 / (signals[0].std(axis=0) + 1e-4)
        return [(x - mean) * gain for x in signals]

    @property
    def token_encoder(self) -> SentenceEncoder | None:
        """The encoder that gives a vector for each token in its context, if the architecture has
        one.
        """
        return None
