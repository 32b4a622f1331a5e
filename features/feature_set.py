"""Several groups as one table of features."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from assin_sts.embeddings.provider import EmbeddingProvider
from assin_sts.errors import AssinError
from assin_sts.features.base import FeatureGroup, State
from assin_sts.features.registry import group_class
from assin_sts.resources.catalogue import entry_named
from assin_sts.resources.locate import obtain
from assin_sts.runtime.notices import progress
from assin_sts.runtime.weights import prefixed, under
from assin_sts.runtime.workers import IN_PROCESS, Workers
from assin_sts.text.pairs import Pairs

FOLDS = 10
_CHUNK = 4096


class FeatureSet:
    def __init__(self, names: Sequence[str], provider: EmbeddingProvider) -> None:
        self.provider = provider
        self.groups = [group_class(name)(provider) for name in names]
        self.columns = [column for group in self.groups for column in group.columns]
        if repeated := [column for column in self.columns if self.columns.count(column) > 1]:
            raise AssinError("repeated_feature", column=repeated[0])

    def __reduce__(self) -> tuple[Any, ...]:
        return FeatureSet, (list(self.layout()), self.provider), {"arrays": self.state()}

    def __setstate__(self, pickled: dict[str, State]) -> None:
        self.restore(pickled["arrays"])

    @property
    def needs(self) -> set[str]:
        return {need for group in self.groups for need in group._needs}

    def gather(self, also: Collection[str] = ()) -> dict[str, str]:
        """Get what fitting needs, downloads first so that they fail early, and give the provider's checksums."""
        for name in (name for group in self.groups for name in group._fitted_from):
            obtain(entry_named(name))
        return self.provider.checksums({*self.needs, *also})

    def layout(self) -> dict[str, list[str]]:
        return {group.name: list(group.columns) for group in self.groups}

    def transform(self, pairs: Pairs, chunk: int = _CHUNK) -> np.ndarray:
        return join_columns([compute(group, pairs, chunk=chunk) for group in self.groups], len(pairs))

    def state(self) -> State:
        return {key: value for group in self.groups for key, value in prefixed(group.name, group.state()).items()}

    def restore(self, state: State) -> None:
        for group in self.groups:
            group.restore(under(group.name, state))


def join_columns(blocks: list[np.ndarray], rows: int) -> np.ndarray:
    return np.hstack([np.empty((rows, 0)), *blocks])


def compute(group: FeatureGroup, pairs: Pairs, workers: Workers = IN_PROCESS, chunk: int = _CHUNK) -> np.ndarray:
    starts = range(0, len(pairs), chunk)
    chunks = (pairs if len(starts) == 1 else pairs.take(slice(start, start + chunk)) for start in starts)
    blocks = workers.in_order(_transform, _Fitted(group), chunks)
    shown = progress(blocks, f"Features: {group.name}", total=len(starts), unit=" chunks")
    return np.vstack([np.empty((0, len(group.columns))), *shown])


class _Fitted:
    """Sent to a worker as a model folder would hold it: its name and its state."""

    def __init__(self, group: FeatureGroup) -> None:
        self.group = group

    def __reduce__(self) -> tuple[Any, ...]:
        return _Sent, (self.group.name, self.group._provider, self.group.state())


@dataclass
class _Sent:
    name: str
    provider: EmbeddingProvider
    state: State

    @cached_property
    def group(self) -> FeatureGroup:
        group = group_class(self.name)(self.provider)
        group.restore(self.state)
        return group


def _transform(fitted: _Fitted | _Sent, pairs: Pairs) -> np.ndarray:
    group = fitted.group
    values = np.asarray(group.transform(pairs), dtype=float)
    if values.shape != (len(pairs), len(group.columns)) or not np.isfinite(values).all():
        raise AssinError(
            "group_gave_wrong_shape", group=group.name, columns=len(group.columns), shape=values.shape, pairs=len(pairs)
        )
    return values


def _one_fold(shared: tuple[list[str], Pairs, EmbeddingProvider], held: np.ndarray) -> list[np.ndarray]:
    names, pairs, provider = shared
    texts, groups = sorted(pairs.take(~held).texts), [group_class(name)(provider) for name in names]
    for group in groups:
        group.fit(texts)
    return [compute(group, pairs.take(held)) for group in groups]


def compute_out_of_fold(
    groups: Sequence[FeatureGroup], pairs: Pairs, provider: EmbeddingProvider, workers: Workers = IN_PROCESS
) -> list[np.ndarray]:
    """Each pair's values from copies of the groups that were fitted without that pair's fold."""
    if not groups:
        return []
    numbers = pairs.keys() % FOLDS
    folds = [numbers == number for number in np.unique(numbers)]
    blocks = [np.zeros((len(pairs), len(group.columns))) for group in groups]
    results = workers.in_order(_one_fold, ([group.name for group in groups], pairs, provider), folds)
    for held, values in zip(progress(folds, "Features: out of fold", unit=" folds"), results, strict=True):
        for block, part in zip(blocks, values, strict=True):
            block[held] = part
    return blocks
