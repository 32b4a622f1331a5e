"""A model that tells whether the second text of a pair follows from the first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from assin_sts.corpora.classes import is_contradiction, place_in, strength
from assin_sts.errors import AssinError
from assin_sts.models.model import Model
from assin_sts.text.pairs import Pairs

_CERTAIN = 1e3  # a head's output that gives the other classes a probability of 0
_PRIOR_ERRORS = 1.0  # a few validation pairs may all be right, which would make every probability 1


def softmax(values: np.ndarray) -> np.ndarray:
    odds = np.exp(values - values.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def fit_sharpness(outputs: np.ndarray, labels: np.ndarray) -> float:
    """Temperature scaling (Guo et al. 2017): the factor that turns a head's outputs into calibrated
    probabilities.
    """
    from scipy.optimize import minimize_scalar

    def loss(log_factor: float) -> float:
        losses = -np.log(softmax(np.exp(log_factor) * outputs) + 1e-12)
        return float(
            losses[np.arange(len(labels)), labels.astype(int)].sum() + _PRIOR_ERRORS * losses.mean()
        )

    return float(np.exp(minimize_scalar(loss, bounds=(-2, 4), method="bounded").x))


def entailing(classes: Sequence[str], probabilities: np.ndarray) -> np.ndarray:
    """The probability of an entailment or a paraphrase.

    If no class has such a name, it is that of the last class.
    """
    places = [place for place, name in enumerate(classes) if strength(name)] or [len(classes) - 1]
    return np.asarray(probabilities[..., places].sum(axis=-1))


@dataclass
class EntailmentModel(Model):
    """Its `score` is the probability that the second text follows from the first."""

    mode: ClassVar[str] = "entailment"

    def _probabilities(self, raw: np.ndarray) -> np.ndarray:
        return softmax(self.weights["calibration/sharpness"][0] * raw)

    def probabilities(self, pairs: Pairs) -> np.ndarray:
        """A column for each class. Identical texts get the strongest class, which is the last."""
        return self._probabilities(self.raw_scores(pairs, _CERTAIN * np.eye(len(self.classes))[-1]))

    def on_scale(self, raw: np.ndarray) -> np.ndarray:
        return entailing(self.classes, self._probabilities(raw))

    def score(self, pairs: Pairs) -> np.ndarray:
        return entailing(self.classes, self.probabilities(pairs))

    def columns(self, pairs: Pairs, classes: Sequence[str] = ()) -> dict[str, np.ndarray]:
        """With `classes`, each of the model's own counts as the one of them that it stands for."""
        probabilities = self.probabilities(pairs)
        if classes:
            probabilities = probabilities @ np.equal.outer(
                np.array([place_in(classes, name) for name in self.classes]), range(len(classes))
            )
        names = np.array(classes or self.classes, dtype=object)[probabilities.argmax(axis=1)]
        names[~pairs.whole()] = None
        return {"entailment": names, "probability": probabilities.max(axis=1)}

    def shared_classes(self, theirs: Sequence[str]) -> tuple[str, ...]:
        """Its own classes.

        A corpus with no class for paraphrases, such as ASSIN 2, counts them as entailments. One
        with no class for contradictions counts them as `None`.
        """
        classes = self.classes
        for is_finer in (lambda name: strength(name) == 2, is_contradiction):
            rest = tuple(name for name in classes if not is_finer(name))
            can_merge = all(place_in(rest, name) is not None for name in classes)
            if can_merge and not any(map(is_finer, theirs)):
                classes = rest
        return classes

    def default_cutoffs(self) -> tuple[float, float]:
        raise AssinError("entailment_cannot_match")
