"""A trained model: a network and a feature set under a head."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from assin_sts.corpora.datasets import Scale
from assin_sts.errors import AssinError
from assin_sts.features.feature_set import FeatureSet
from assin_sts.messages import Option
from assin_sts.models.architectures.network import Network
from assin_sts.models.heads import head_output
from assin_sts.models.threshold.selection import Target
from assin_sts.runtime.notices import progress
from assin_sts.runtime.weights import Weights, under
from assin_sts.tables import Cell, as_cells
from assin_sts.text.pairs import Pairs

# As shares of the label scale. On ASSIN's scale, these are the lowest scores that round to 5 and to
# 4.
_MATCH_SHARE, _REVIEW_SHARE = 0.875, 0.625
_DIGITS = {"similar": None, "accuracy": 2, "distance": 6}
_JUST_UNDER_TOP = 0.9975  # as a share of the scale
_BACKGROUND_PAIRS = 32
_MAX_DEVIATIONS = 6.0  # standard deviations; beyond them a feature would only mislead the head


def fit_standardiser(features: np.ndarray) -> Weights:
    """A column that never varied in training is switched off: nothing was learned about it."""
    spread = features.std(axis=0)
    return {"mean": features.mean(axis=0), "gain": (spread > 1e-9) / np.maximum(spread, 1e-9)}


def standardise(standardiser: Weights, features: np.ndarray) -> np.ndarray:
    return ((features - standardiser["mean"]) * standardiser["gain"]).clip(
        -_MAX_DEVIATIONS, _MAX_DEVIATIONS
    )


def background_rows(labels: np.ndarray) -> np.ndarray:
    """The pairs that explanations compare with, spread evenly over the labels."""
    return np.argsort(labels, kind="stable")[
        np.linspace(0, len(labels) - 1, _BACKGROUND_PAIRS).astype(int)
    ]


@dataclass
class Model:
    mode: ClassVar[str] = "regression"
    # Its folder's name for the mode, if earlier releases must not open that folder.
    stored_mode: ClassVar[str] = ""
    # A graded score says how alike two texts are in general. It has not learned which differences
    # make two things.
    graded: ClassVar[bool] = True

    network: Network
    features: FeatureSet
    head: str
    # Under `head`, `standardiser`, `background` (inputs that explanations compare with) and `seen`.
    weights: Weights
    scale: Scale
    training: dict[str, Any] = field(default_factory=dict)  # how it was made
    classes: tuple[str, ...] = ()  # those of an entailment model

    @property
    def needs(self) -> set[str]:
        return {*self.network.needs, *self.features.needs}

    @property
    def task(self) -> str:
        return "entailment" if self.classes else "similarity"

    def check_task(self, task: str | None, name: str | Option = Option("model")) -> None:  # noqa: B008
        if task not in (None, self.task):
            raise AssinError("task_of_other_model", name=name, task=self.task)

    def signals(self, pairs: Pairs) -> np.ndarray:
        return self.network.comparison(pairs)

    def inputs(self, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
        """What the head reads: the network's signals, and the standardised features."""
        features = standardise(
            under("standardiser", self.weights), self.features.transform(pairs, self.network.chunk)
        )
        return self.signals(pairs), features

    def raw_output(self, signals: np.ndarray, features: np.ndarray) -> np.ndarray:
        return head_output(self.head, under("head", self.weights), signals, features)

    def on_scale(self, raw: np.ndarray) -> np.ndarray:
        low, high = self.scale
        return low + (high - low) * raw.clip(0, 1)

    def raw_scores(self, pairs: Pairs, if_identical: float | np.ndarray) -> np.ndarray:
        raw = np.full((len(pairs), *np.shape(if_identical)), np.nan)
        whole = pairs.whole()
        same = whole & self.network.identical(pairs)
        raw[same] = if_identical
        rest = np.flatnonzero(whole & ~same)
        with progress(None, "Scoring", total=len(rest), unit=" pairs") as bar:
            for start in range(0, len(rest), self.network.chunk):
                rows = rest[start : start + self.network.chunk]
                raw[rows] = self.raw_output(*self.inputs(pairs.take(rows)))
                bar.update(len(rows))
        return raw

    def score(self, pairs: Pairs) -> np.ndarray:
        """NaN for a pair with an empty text, and the top of the scale for a text against itself."""
        raw = self.raw_scores(pairs, if_identical=np.inf)
        # The mean over a long text hides one different word, so two long texts that differ stay
        # under the top score.
        rows = np.flatnonzero(np.isfinite(raw) & (raw > _JUST_UNDER_TOP))
        top = pairs.take(rows)
        long = self.long_texts(top.texts)
        raw[rows[long[top.a] | long[top.b]]] = _JUST_UNDER_TOP
        return self.on_scale(raw)

    def long_texts(self, texts: Sequence[str]) -> np.ndarray:
        """Which texts the encoder reads in more than one window."""
        return (
            self.features.provider.encoder.long(texts)
            if "encoder" in self.needs
            else np.zeros(len(texts), dtype=bool)
        )

    def columns(self, pairs: Pairs) -> dict[str, np.ndarray]:
        """The columns that `score` adds to a table of pairs."""
        return {"score": self.score(pairs)}

    def default_cutoffs(self) -> tuple[float, float]:
        """The lowest score of a match, and the lowest score of a pair that a person
        should review.
        """
        low, high = self.scale
        return low + _MATCH_SHARE * (high - low), low + _REVIEW_SHARE * (high - low)

    def aimed_at(self, target: Target) -> Self:
        """The model with its threshold moved to meet `target`.

        Only threshold mode has a threshold.
        """
        if target:
            raise AssinError("target_needs_threshold_model")
        return self

    def has_seen(self, pairs: Pairs) -> np.ndarray:
        """Which pairs the model was trained or validated on, in either order."""
        return np.isin(pairs.keys(), self.weights["seen/pairs"])


def as_columns(values: dict[str, np.ndarray]) -> dict[str, list[Cell]]:
    """A model's output as the cells of a table."""
    return {
        name: column.tolist() if column.dtype == object else as_cells(column, _DIGITS.get(name, 4))
        for name, column in values.items()
    }
