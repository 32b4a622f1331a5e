"""Make 0/1 labels from graded labels, or from a list that has only true matches."""

from dataclasses import replace

import numpy as np

from assin_sts.corpora.datasets import Dataset
from assin_sts.corpora.splits import merge_repeats
from assin_sts.errors import AssinError
from assin_sts.runtime.notices import notice
from assin_sts.text.nearest import nearest_by_spelling
from assin_sts.text.normalisation import fold
from assin_sts.text.pairs import Pairs

NEGATIVES_PER_MATCH = 3
# Of random negatives that come from rows with no match, where there are such rows.
_SPARE_SHARE = 0.8


def is_binary(dataset: Dataset) -> bool:
    return all(np.isin(pairs.labels, (0, 1)).all() for pairs in dataset.splits.values())


def chosen_cut(dataset: Dataset, cut: float | None) -> float | None:
    """With none given, graded labels are cut in the middle of their scale, and 0/1 labels need no
    cut.
    """
    return sum(dataset.scale) / 2 if cut is None and not is_binary(dataset) else cut


def as_binary(dataset: Dataset, cut: float | None, negatives: str, seed: int) -> Dataset:
    """A graded label above `cut` is similar.

    If all pairs are matches, each split gets wrong ones too.
    """
    splits = dataset.splits
    cut = chosen_cut(dataset, cut)
    if cut is not None and not is_binary(dataset):
        notice("labels_cut", dataset=dataset.name, cut=cut)
        splits = {
            name: replace(pairs, labels=(pairs.labels > cut).astype(float))
            for name, pairs in splits.items()
        }
    elif dataset.everything().labels.all():
        notice(
            "negatives_added", dataset=dataset.name, number=NEGATIVES_PER_MATCH, negatives=negatives
        )
        family, random = _families(dataset.everything()), np.random.default_rng(seed)
        splits = {
            name: Pairs.joined(
                [pairs, _negatives(pairs, dataset.unmatched, family, negatives == "near", random)]
            )
            for name, pairs in splits.items()
        }
    return replace(dataset, splits=splits, scale=(0.0, 1.0))


def margins_of(pairs: Pairs, graded: Dataset, cut: float) -> np.ndarray:
    """How far the pairs' grades are above `cut`, as a share of the scale."""
    known = merge_repeats(Pairs.joined([graded.splits["train"], graded.splits["dev"]]))
    grades = dict(zip(known.keys().tolist(), known.labels.tolist(), strict=True))
    return (np.array([grades[key] for key in pairs.keys().tolist()]) - cut) / np.ptp(graded.scale)


def check_both_classes(name: str, train: Pairs, validation: Pairs) -> None:
    for part, pairs in (("training", train), ("validation", validation)):
        if pairs.labels.all() or not pairs.labels.any():
            kind = "dissimilar" if pairs.labels.all() else "similar"
            raise AssinError("class_missing", part=part, name=name, kind=kind)


def _families(matches: Pairs) -> dict[str, int]:
    """Number the connected components of the graph of known matches, and give each
    text's number.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    names, node = np.unique(
        np.array([fold(text) for text in matches.texts], dtype=object), return_inverse=True
    )
    links = coo_array(
        (np.ones(len(matches)), (node[matches.a], node[matches.b])), shape=(len(names),) * 2
    )
    return dict(zip(names, connected_components(links, directed=False)[1].tolist(), strict=True))


def _negatives(
    matches: Pairs,
    unmatched: list[str],
    family: dict[str, int],
    near: bool,
    random: np.random.Generator,
) -> Pairs:
    lefts = [first for first, _ in matches]
    pool = list(dict.fromkeys([*unmatched, *(second for _, second in matches)]))
    tries = 5 * NEGATIVES_PER_MATCH
    close = nearest_by_spelling(lefts, pool, tries) if near else [[]] * len(lefts)
    found = []
    for left, nearest in zip(lefts, close, strict=True):
        limits = np.where(
            random.random(tries) < _SPARE_SHARE, len(set(unmatched)) or len(pool), len(pool)
        )
        options = dict.fromkeys(pool[i] for i in [*nearest, *random.integers(limits)])
        wrong = [text for text in options if family.get(fold(text)) != family[fold(left)]]
        found += [(left, text) for text in wrong[:NEGATIVES_PER_MATCH]]
    names = [f"negative-{number}" for number in range(1, len(found) + 1)]
    return Pairs.of([a for a, _ in found], [b for _, b in found], np.zeros(len(found)), names)
