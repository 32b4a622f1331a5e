"""Several groups as one table of features."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from assin_sts.embeddings.provider import EmbeddingProvider
from assin_sts.errors import AssinError
from assin_sts.features.base import FeatureGroup, State
from assin_sts.features.given import blamed_on
from assin_sts.features.registry import is_built_in, make_group
from assin_sts.resources.catalogue import entry_named
from assin_sts.resources.locate import obtain
from assin_sts.runtime.cores import in_threads
from assin_sts.runtime.notices import progress, warn
from assin_sts.runtime.weights import prefixed, under
from assin_sts.runtime.workers import IN_PROCESS, Workers
from assin_sts.text.pairs import Pairs

FOLDS = 10
VECTOR_FOLDS = 6  # fewer, because each fold trains Word2Vec again
_CHUNK, _SYMMETRY_PAIRS = 4096, 300


class FeatureSet:
    def __init__(self, names: Sequence[str], provider: EmbeddingProvider) -> None:
        self.provider = provider
        self.groups = [make_group(name, provider) for name in names]
        self.columns = [column for group in self.groups for column in group.columns]
        self._kept = np.ones(len(self.columns), dtype=bool)
        if repeated := [column for column in self.columns if self.columns.count(column) > 1]:
            raise AssinError("repeated_feature", column=repeated[0])

    def __reduce__(self) -> tuple[Any, ...]:
        return FeatureSet, (list(self.layout()), self.provider), {"arrays": self.state()}

    def __setstate__(self, pickled: dict[str, State]) -> None:
        self.restore(pickled["arrays"])

    @property
    def needs(self) -> set[str]:
        return {need for group in self.groups for need in group.needs}

    def gather(self, also: Collection[str] = ()) -> dict[str, str]:
        """Get what fitting needs, downloads first so that they fail early, and give the provider's
        checksums.
        """
        for name in (name for group in self.groups for name in group._fitted_from):
            obtain(entry_named(name))
        return self.provider.checksums({*self.needs, *also})

    def narrow(self, columns: Collection[str]) -> None:
        """Give only these columns from now on. A study uses it to try single columns."""
        self._kept = np.array(
            [column in columns for group in self.groups for column in group.columns], dtype=bool
        )
        self.columns = [column for column in self.columns if column in columns]

    def layout(self) -> dict[str, list[str]]:
        return {group.name: list(group.columns) for group in self.groups}

    def transform(self, pairs: Pairs, chunk: int = _CHUNK) -> np.ndarray:
        return join_columns(
            [compute(group, pairs, chunk=chunk) for group in self.groups], len(pairs)
        )[:, self._kept]

    def state(self) -> State:
        return {
            key: value
            for group in self.groups
            for key, value in prefixed(group.name, group.state()).items()
        }

    def restore(self, state: State) -> None:
        for group in self.groups:
            group.restore(under(group.name, state))


def join_columns(blocks: list[np.ndarray], rows: int) -> np.ndarray:
    return np.hstack([np.empty((rows, 0)), *blocks])


def compute(
    group: FeatureGroup, pairs: Pairs, workers: Workers = IN_PROCESS, chunk: int = _CHUNK
) -> np.ndarray:
    starts = range(0, len(pairs), chunk)
    chunks = (
        pairs if len(starts) == 1 else pairs.take(slice(start, start + chunk)) for start in starts
    )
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
        group = make_group(self.name, self.provider)
        group.restore(self.state)
        return group


def _transform(fitted: _Fitted | _Sent, pairs: Pairs) -> np.ndarray:
    group = fitted.group
    with _guarded(group):
        values = np.asarray(group.transform(pairs), dtype=float)
    values = values[:, None] if values.ndim == 1 else values
    if values.shape != (len(pairs), len(group.columns)) or not np.isfinite(values).all():
        raise AssinError(
            "group_gave_wrong_shape",
            group=group.name,
            columns=len(group.columns),
            shape=values.shape,
            pairs=len(pairs),
        )
    return values


def _guarded(group: FeatureGroup) -> AbstractContextManager[None]:
    return nullcontext() if is_built_in(group) else blamed_on(group.name)


def fit_group(group: FeatureGroup, texts: Iterable[str]) -> None:
    with _guarded(group):
        group.fit(sorted(texts))


def warn_if_asymmetric(group: FeatureGroup, pairs: Pairs) -> None:
    """A similarity must not depend on which text comes first.

    The built-in groups are tested for that.
    """
    if is_built_in(group) or group.directional or not len(pairs):
        return
    sample = pairs.take(slice(None, None, len(pairs) // _SYMMETRY_PAIRS + 1))
    differs = ~np.isclose(
        compute(group, sample), compute(group, replace(sample, a=sample.b, b=sample.a)), atol=1e-6
    )
    if differs.any():
        column = group.columns[int(differs.sum(axis=0).argmax())]
        warn(
            "group_asymmetric",
            name=group.name,
            column=column,
            rows=int(differs.any(axis=1).sum()),
            pairs=len(sample),
        )


def reads_own_vectors(group: FeatureGroup) -> bool:
    """True if the group's vectors were trained on the training texts, which so get other values
    than new texts.
    """
    return (
        "vectors" in group.needs
        and group._provider.learns_from_texts
        and group._provider.lookup_version > 1
    )


def needs_folds(group: FeatureGroup) -> bool:
    return group.out_of_fold or reads_own_vectors(group)


def _one_fold(
    shared: tuple[list[str], Pairs, EmbeddingProvider], held: np.ndarray
) -> list[np.ndarray]:
    names, pairs, provider = shared
    texts = sorted(pairs.take(~held).texts)
    groups = [
        make_group(name, provider.refitted(texts) if any(texts) else provider) for name in names
    ]
    for group in groups:
        fit_group(group, texts)
    return [compute(group, pairs.take(held)) for group in groups]


def compute_out_of_fold(
    groups: Sequence[FeatureGroup],
    pairs: Pairs,
    provider: EmbeddingProvider,
    workers: Workers = IN_PROCESS,
) -> list[np.ndarray]:
    """Each pair's values from copies of the groups, and of self-trained vectors, that never saw
    that pair's fold.
    """
    blocks = {group.name: np.zeros((len(pairs), len(group.columns))) for group in groups}
    for of_vectors, size in ((False, FOLDS), (True, VECTOR_FOLDS)):
        if not (
            names := [group.name for group in groups if reads_own_vectors(group) == of_vectors]
        ):
            continue
        numbers, shared = pairs.keys() % size, (names, pairs, provider)
        folds = [numbers == number for number in np.unique(numbers)]
        if of_vectors and workers is IN_PROCESS:  # gensim lets other threads run
            results = in_threads(partial(_one_fold, shared), folds)
        else:
            results = workers.in_order(_one_fold, shared, folds)
        for held, values in zip(
            progress(folds, "Features: out of fold", unit=" folds"), results, strict=True
        ):
            for name, part in zip(names, values, strict=True):
                blocks[name][held] = part
    return list(blocks.values())
