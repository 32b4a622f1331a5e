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
from assin_sts.models.architectures import network_class
from assin_sts.models.architectures.network import Network
from assin_sts.models.model import standardise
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
    test_features: dict[str, list[float]]  # by column, and not standardised

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> "StudyInputs":
        test = dataset.splits["test"]
        if len(test) < MIN_TEST_PAIRS or np.ptp(test.labels) == 0:
            raise AssinError("too_few_test_pairs", dataset=dataset.name, minimum=MIN_TEST_PAIRS)
        setup = prepare(dataset, settings)
        features, values = setup.features, setup.features.transform(test)
        standardised = standardise(setup.standardiser, values).astype(np.float32)
        parts = setup.train, setup.validation, Examples(test, standardised)
        by_column = dict(zip(features.columns, values.T.round(4).tolist(), strict=True))
        shared = (
            features.layout(),
            features.state(),
            setup.standardiser,
            Path("studies", setup.checkpoints.name),
        )
        return cls(
            dataset,
            settings,
            parts,
            *shared,
            setup.held_out,
            setup.resources,
            features.provider,
            by_column,
        )

    def columns_of(self, unit: str) -> list[str]:
        """A cell is made of units. A unit is a group, or one column."""
        return self.layout.get(unit, [unit])

    def columns(self, units: Sequence[str]) -> np.ndarray:
        chosen = {column for unit in units for column in self.columns_of(unit)}
        return np.array(
            [column in chosen for columns in self.layout.values() for column in columns], dtype=bool
        )

    def examples(self, units: Sequence[str]) -> list[Examples]:
        return [
            replace(part, features=part.features[:, self.columns(units)]) for part in self.parts
        ]

    def setup(
        self, units: Sequence[str], seed: int, checkpoints: Path, restored: bool = True
    ) -> TrainingSetup:
        """Only if `restored` can its features be computed for new pairs."""
        chosen = {column for unit in units for column in self.columns_of(unit)}
        groups = tuple(
            group for group in self.settings.features if chosen.intersection(self.layout[group])
        )
        features = FeatureSet(groups, self.provider)
        if restored:
            features.restore(self.state)
        features.narrow(chosen)
        train, validation, _ = self.examples(units)
        standardiser = {
            key: values[self.columns(units)] for key, values in self.standardiser.items()
        }
        settings = replace(self.settings, features=groups, seed=seed)
        shared = features, standardiser, checkpoints, self.held_out, self.resources
        return TrainingSetup(
            settings, train, validation, *shared, classes=len(self.dataset.classes)
        )

    def network(self, weights: Weights) -> Network:
        return network_class(self.settings.architecture)(
            weights, self.provider, bool(self.dataset.classes)
        )
