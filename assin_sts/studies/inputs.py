"""What all the cells of a study share: the pairs, and every group's features, computed once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from assin_sts.corpora.datasets import Dataset
from assin_sts.embeddings.provider import EmbeddingProvider
from assin_sts.errors import AssinError
from assin_sts.features.base import State
from assin_sts.features.feature_set import FeatureSet
from assin_sts.runtime.weights import Weights
from assin_sts.training.run import prepare
from assin_sts.training.settings import Settings
from assin_sts.training.setup import Examples, TrainingSetup

MIN_TEST_PAIRS = 5


@dataclass(frozen=True, eq=False)
class StudyInputs:
    dataset: Dataset
    settings: Settings
    parts: tuple[Examples, Examples, Examples]  # train, validation and test
    layout: dict[str, list[str]]
    state: State
    standardiser: Weights
    checkpoints: Path  # under the cache folder
    held_out: np.ndarray
    resources: dict[str, str]
    provider: EmbeddingProvider

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> "StudyInputs":
        test = dataset.splits["test"]
        if len(test) < MIN_TEST_PAIRS or np.ptp(test.labels) == 0:
            raise AssinError("too_few_test_pairs", dataset=dataset.name, minimum=MIN_TEST_PAIRS)
        setup = prepare(dataset, settings)
        features, parts = setup.features, (setup.train, setup.validation, setup.examples(test))
        shared = features.layout(), features.state(), setup.standardiser, Path("studies", setup.checkpoints.name)
        return cls(dataset, settings, parts, *shared, setup.held_out, setup.resources, features.provider)

    def columns(self, groups: Sequence[str]) -> np.ndarray:
        return np.array([group in groups for group, columns in self.layout.items() for _ in columns], dtype=bool)

    def examples(self, groups: Sequence[str]) -> list[Examples]:
        return [replace(part, features=part.features[:, self.columns(groups)]) for part in self.parts]

    def setup(self, groups: tuple[str, ...], seed: int, checkpoints: Path) -> TrainingSetup:
        features = FeatureSet(groups, self.provider)
        features.restore(self.state)
        train, validation, _ = self.examples(groups)
        standardiser = {key: values[self.columns(groups)] for key, values in self.standardiser.items()}
        settings = replace(self.settings, features=groups, seed=seed)
        return TrainingSetup(
            settings, train, validation, features, standardiser, checkpoints, self.held_out, self.resources
        )
