"""Several runs of one architecture, side by side: `train --seeds`."""

from collections.abc import Sequence

import numpy as np

from assin_sts.embeddings.provider import EmbeddingProvider
from assin_sts.models.architectures import network_class
from assin_sts.models.architectures.network import Network
from assin_sts.runtime.weights import Weights, runs_of
from assin_sts.text.pairs import Pairs


def open_network(
    name: str, weights: Weights, provider: EmbeddingProvider, directed: bool
) -> Network:
    runs = [network_class(name)(run, provider, directed) for run in runs_of(weights)]
    return Averaged(runs, weights) if runs else network_class(name)(weights, provider, directed)


class Averaged(Network):
    """Its words, their vectors and their spelling are those of the first run."""

    def __init__(self, runs: list[Network], weights: Weights) -> None:
        super().__init__(weights, runs[0].provider, runs[0].directed)
        self._runs = runs
        for trait in ("name", "needs", "chunk", "reads_together"):
            setattr(self, trait, getattr(runs[0], trait))

    def comparison(self, pairs: Pairs) -> np.ndarray:
        return np.hstack([run.comparison(pairs) for run in self._runs])

    def both_vectors(self, pairs: Pairs) -> np.ndarray:
        return np.hstack([run.both_vectors(pairs) for run in self._runs])

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        return np.hstack([run.vectors(texts) for run in self._runs]) / len(self._runs) ** 0.5

    def word_vectors(self, text: str) -> tuple[list[str], np.ndarray]:
        return self._runs[0].word_vectors(text)

    def known_words(self, text: str) -> dict[str, bool] | None:
        return self._runs[0].known_words(text)

    def spelled(self, text: str) -> str:
        return self._runs[0].spelled(text)
