"""What an architecture's trainer is given, and what it gives back."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from assin_sts.features.feature_set import FeatureSet
from assin_sts.models.model import Model, standardise
from assin_sts.runtime.weights import Weights
from assin_sts.text.pairs import Pairs
from assin_sts.training.kernel_head import HeadInputs
from assin_sts.training.loop import Schedule
from assin_sts.training.settings import Settings


@dataclass(frozen=True)
class Examples:
    """Pairs whose labels run from 0 to 1, or are places in a list of classes, with their
    standardised features.
    """

    pairs: Pairs
    features: np.ndarray

    def __len__(self) -> int:
        return len(self.pairs)

    @property
    def targets(self) -> np.ndarray:
        return self.pairs.labels.astype(np.float32)


@dataclass(frozen=True)
class TrainingSetup:
    settings: Settings
    train: Examples
    validation: Examples
    features: FeatureSet
    standardiser: Weights
    checkpoints: Path
    held_out: np.ndarray  # keys of the validation and test pairs, which generated pairs must avoid
    resources: dict[str, str]  # checksums of the vectors and the encoder
    teacher: Model | None = None
    # For threshold mode on graded labels: each training and validation label minus the cut, as a
    # share of the scale.
    margins: tuple[np.ndarray, np.ndarray] | None = None
    classes: int = 0  # their number, for entailment

    @property
    def directed(self) -> bool:
        return bool(self.classes)

    @property
    def output_start(self) -> np.ndarray:
        """The best constant output: the mean label, or the logarithm of each class's share."""
        if not self.classes:
            return self.train.targets.mean(keepdims=True)
        return np.log(
            (np.bincount(self.train.targets.astype(int), minlength=self.classes) + 1)
            / len(self.train)
        )

    def head_targets(self, examples: Examples) -> np.ndarray:
        """What a ridge regression predicts: the label, or a 1 in the place of the class."""
        return (
            np.eye(self.classes)[examples.targets.astype(int)] if self.classes else examples.targets
        )

    def head_inputs(self, signals: np.ndarray) -> HeadInputs:
        """Those of the training pairs, if these are their signals."""
        return HeadInputs(signals, self.train.features, self.head_targets(self.train))

    def schedule(self, stage: str, *inputs: np.ndarray) -> Schedule:
        """`inputs` are what the stage reads besides the pairs: it resumes only if they are the
        same.
        """
        key = hashlib.sha256(b"".join(array.round(4).tobytes() for array in inputs)).hexdigest()[
            :16
        ]
        settings = self.settings
        return Schedule(
            settings.epochs, settings.patience, settings.seed, self.checkpoints / f"{stage}-{key}"
        )

    def relabelled(self, train: np.ndarray, validation: np.ndarray) -> "TrainingSetup":
        def part(examples: Examples, labels: np.ndarray) -> Examples:
            return replace(examples, pairs=replace(examples.pairs, labels=labels))

        return replace(
            self, train=part(self.train, train), validation=part(self.validation, validation)
        )

    def examples(self, pairs: Pairs) -> Examples:
        return Examples(
            pairs, standardise(self.standardiser, self.features.transform(pairs)).astype(np.float32)
        )


@dataclass(frozen=True)
class Trained:
    network: Weights
    head: str
    head_weights: Weights
    history: list[dict[str, float]] = field(default_factory=list)
