"""A model in threshold mode: it gives a distance, a verdict, and two kinds of confidence."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from assin_sts.models.model import Model
from assin_sts.models.threshold.calibration import probability
from assin_sts.models.threshold.selection import (
    Target,
    accuracy_tables,
    read_accuracy,
    threshold_for,
)
from assin_sts.text.pairs import Pairs

_MATCH_PROBABILITY, _REVIEW_PROBABILITY = 0.75, 0.25  # odds of 3 to 1 in each direction


@dataclass
class ThresholdModel(Model):
    """Its `score` is the probability that the pair is similar."""

    mode: ClassVar[str] = "threshold"
    graded: ClassVar[bool] = False

    @property
    def threshold(self) -> float:
        return float(self.weights["threshold/distance"][0])

    @property
    def has_target(self) -> bool:
        return bool(self.weights["threshold/from_target"][0])

    def signals(self, pairs: Pairs) -> np.ndarray:
        return self.network.both_vectors(pairs)

    def distances(self, pairs: Pairs) -> np.ndarray:
        return self.raw_scores(pairs, if_identical=0)

    def on_scale(self, raw: np.ndarray) -> np.ndarray:
        return probability(self.weights["calibration/coefficients"], raw)

    def score(self, pairs: Pairs) -> np.ndarray:
        return self.on_scale(self.distances(pairs))

    def columns(self, pairs: Pairs) -> dict[str, np.ndarray]:
        distances = self.distances(pairs)
        return {
            "distance": distances,
            "similar": np.where(np.isnan(distances), np.nan, distances < self.threshold),
            "accuracy": read_accuracy(
                self.weights["threshold/accuracy_tables"], self.threshold, distances
            ),
            "probability": self.on_scale(distances),
        }

    def recorded(self, part: str) -> tuple[np.ndarray, np.ndarray]:
        """The distances of the `training` or the `held_out` pairs, and which are similar."""
        return self.weights[f"{part}/distances"], self.weights[f"{part}/similar"]

    def at(self, threshold: float, from_target: bool = False) -> Self:
        moved = {
            "threshold/distance": np.array([threshold]),
            "threshold/from_target": np.array([from_target]),
            "threshold/accuracy_tables": accuracy_tables(*self.recorded("training"), threshold),
        }
        return replace(self, weights=self.weights | moved)

    def aimed_at(self, target: Target) -> Self:
        return (
            self.at(threshold_for(target, *self.recorded("held_out")), from_target=True)
            if target
            else self
        )

    def default_cutoffs(self) -> tuple[float, float]:
        """The review band is widened to include the threshold.

        With a target, the threshold alone decides a match.
        """
        at_threshold = float(self.on_scale(np.array([self.threshold]))[0])
        match_at = at_threshold if self.has_target else max(at_threshold, _MATCH_PROBABILITY)
        return match_at, min(at_threshold, _REVIEW_PROBABILITY)
