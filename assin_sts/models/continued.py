"""A model that was continued from another one.

It keeps that model whole, and corrects its score.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.models.correction import Points, corrected
from assin_sts.models.model import Model
from assin_sts.runtime.weights import under
from assin_sts.text.pairs import Pairs


@dataclass
class ContinuedModel(Model):
    """Its signals are the network's, and then the vectors of both texts."""

    stored_mode: ClassVar[str] = "continued"

    @property
    def corrections(self) -> int:
        """One for each time that it was continued."""
        return len({name.partition("/")[0] for name in under("corrections", self.weights)})

    def signals(self, pairs: Pairs) -> np.ndarray:
        own, vectors = self.network.comparison(pairs), unit_rows(self.network.vectors(pairs.texts))
        return np.hstack([own, vectors[pairs.a], vectors[pairs.b]])

    def points(self, signals: np.ndarray, features: np.ndarray) -> Points:
        first, second = np.split(signals[:, self.weights["continued/signals"][0] :], 2, axis=1)
        return Points(first, second, features)

    def raw_output(self, signals: np.ndarray, features: np.ndarray) -> np.ndarray:
        raw = super().raw_output(signals[:, : self.weights["continued/signals"][0]], features)
        for number in range(self.corrections):
            raw = corrected(
                under(f"corrections/{number}", self.weights), raw, self.points(signals, features)
            )
        return raw
