"""Fit a feature set and compute it for a data set, with a cache keyed by content."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from assin_sts.features.base import FeatureGroup
from assin_sts.features.feature_set import (
    FeatureSet,
    compute,
    compute_out_of_fold,
    fit_group,
    join_columns,
    needs_folds,
    warn_if_asymmetric,
)
from assin_sts.features.graph import GraphGroup
from assin_sts.features.registry import is_built_in
from assin_sts.resources.home import digest, home, sha256
from assin_sts.runtime.atomic import staged
from assin_sts.runtime.notices import notice
from assin_sts.runtime.workers import IN_PROCESS, Workers
from assin_sts.text.pairs import Pairs


def fit_and_compute(
    features: FeatureSet,
    train: Pairs,
    unseen: Pairs,
    graph_texts: Sequence[str] = (),
    workers: Workers = IN_PROCESS,
) -> np.ndarray:
    """Fit on `train`, and give its rows and then those of `unseen`.

    With `graph_texts`, the token graph is built from them and nothing is out of fold, as in the
    paper.
    """
    folded, paths, blocks = [], {}, {}
    for group in features.groups:
        whole_graph = bool(graph_texts) and isinstance(group, GraphGroup)
        fit_group(group, graph_texts if whole_graph else train.texts)
        warn_if_asymmetric(group, train)
        if needs_folds(group) and not whole_graph:
            folded.append(group)
        if is_built_in(group):
            paths[group.name] = _cache_path(features, group, [train, unseen], whole_graph)
            with suppress(OSError, ValueError, EOFError):
                blocks[group.name] = np.load(paths[group.name])
    if blocks:
        notice("features_cached", groups=list(blocks))

    folded = [group for group in folded if group.name not in blocks]
    seen = dict(
        zip(folded, compute_out_of_fold(folded, train, features.provider, workers), strict=True)
    )
    for group in features.groups:
        if group.name not in blocks:
            first = seen[group] if group in seen else compute(group, train, workers)
            blocks[group.name] = np.vstack([first, compute(group, unseen, workers)])
            if group.name in paths:
                with staged(paths[group.name]) as draft:
                    np.save(draft, blocks[group.name])
    return join_columns([blocks[group.name] for group in features.groups], len(train) + len(unseen))


@cache
def _code() -> list[str]:
    """Checksums of the code that feature values depend on."""
    from assin_sts import embeddings, features, text

    folders = [Path(package.__path__[0]) for package in (features, embeddings, text)]
    return [sha256(file) for folder in folders for file in sorted(folder.rglob("*.py"))]


def _cache_path(
    features: FeatureSet, group: FeatureGroup, parts: list[Pairs], whole_graph: bool
) -> Path:
    state = {
        key: hashlib.sha256(value.tobytes()).hexdigest() for key, value in group.state().items()
    }
    supplies = features.provider.checksums(group.needs)
    key = digest(
        _code(),
        features.provider.lookup_version,
        group.name,
        state,
        supplies,
        [pairs.fingerprint() for pairs in parts],
        whole_graph,
    )
    return home() / "features" / f"{key}.npy"


def coverage(features: FeatureSet, texts: Sequence[str]) -> dict[str, float]:
    """For each group with a vocabulary, the share of the texts' words that it knows."""
    shares = {}
    for group in features.groups:
        tally = Counter(
            known for text in texts for known in (group.known_words(text) or {}).values()
        )
        if tally:
            shares[group.name] = tally[True] / tally.total()
    return shares
