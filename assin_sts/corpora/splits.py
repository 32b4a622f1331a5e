"""Splits in which held-out pairs really are unseen, in either order."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.messages import Message
from assin_sts.runtime.notices import notice
from assin_sts.text.pairs import Pairs

HELD_OUT_SHARE = 0.1
MIN_PAIRS = 10


def hold_out(pairs: Pairs, share: float, seed: int) -> tuple[Pairs, Pairs]:
    """Give the remaining pairs and the held-out share.

    Repeats stay together, and the order of rows has no effect.
    """
    keys = pairs.keys()
    distinct = np.unique(keys)
    chosen = np.random.default_rng(seed).permutation(distinct)[
        : max(2, round(share * len(distinct)))
    ]
    held = np.isin(keys, chosen)
    return pairs.take(~held), pairs.take(held)


def report_overlaps(name: str, splits: dict[str, Pairs]) -> None:
    keys = {split: pairs.keys() for split, pairs in splits.items()}
    found = [
        Message(
            "split_overlap", shared=shared, pairs=len(keys[later]), later=later, earlier=earlier
        )
        for earlier, later in combinations(keys, 2)
        if (shared := int(np.isin(keys[later], keys[earlier]).sum()))
    ]
    if found:
        notice("splits_overlap", name=name, overlaps=found)


def merge_repeats(pairs: Pairs, directed: bool = False) -> Pairs:
    """Each unordered pair once, with the mean of its labels.

    If `directed`, each ordered pair, with its first label.
    """
    _, first, group = np.unique(pairs.keys(directed), return_index=True, return_inverse=True)
    means = (
        pairs.labels[first] if directed else np.bincount(group, pairs.labels) / np.bincount(group)
    )
    order = np.argsort(first)
    return replace(pairs.take(first[order]), labels=means[order])


def folds_of(pairs: Pairs, folds: int, seed: int) -> np.ndarray:
    """Each pair's fold. Repeats stay together, in either order."""
    distinct, place = np.unique(pairs.keys(), return_inverse=True)
    return np.asarray(np.random.default_rng(seed).permutation(len(distinct))[place] % folds)


def _without(pairs: Pairs, other: Pairs) -> Pairs:
    return pairs.take(~np.isin(pairs.keys(), other.keys()))


def training_and_validation(
    name: str,
    splits: dict[str, Pairs],
    seed: int,
    min_share: float = 0,
    directed: bool = False,
    fewest: int = MIN_PAIRS,
) -> tuple[Pairs, Pairs]:
    """Split the pairs for training and for validation.

    The two share no pair, and neither has a test pair.

    With `min_share`, training pairs are moved to validation until it has that share of each 0/1
    class.
    """
    train, dev = (_without(splits[split], splits["test"]) for split in ("train", "dev"))
    leaked = np.isin(dev.keys(), train.keys())
    # If much of the dev split is also in train, the rest of it is too small and too skewed for
    # validation.
    if len(dev) >= 2 and leaked.mean() <= 0.1:
        train, validation, origin = (
            *(merge_repeats(part, directed) for part in (_without(train, dev), dev)),
            "the dev split",
        )
    else:
        train, validation = hold_out(
            merge_repeats(Pairs.joined([train, dev]), directed), HELD_OUT_SHARE, seed
        )
        origin = "drawn from train and dev" if len(dev) else "drawn from train"
    for label in (0, 1) if min_share else ():
        ours, held = train.labels.round() == label, (validation.labels.round() == label).sum()
        missing = min(math.ceil(min_share * (ours.sum() + held)) - held, ours.sum() - 1)
        if missing > 0:
            moved = np.isin(
                train.keys(),
                np.random.default_rng(seed).permutation(np.sort(train.keys()[ours]))[:missing],
            )
            train, validation = train.take(~moved), Pairs.joined([validation, train.take(moved)])
            origin = "the dev split, and some of train" if origin == "the dev split" else origin
    if len(train) < fewest:
        raise AssinError("too_few_pairs", name=name, pairs=len(train), minimum=fewest)
    spare = len(splits["train"]) + len(splits["dev"]) - len(train) - len(validation)
    repeats = Message("rows_repeated", rows=spare) if spare else ""
    notice(
        "training_split",
        pairs=len(train),
        validation=len(validation),
        origin=origin,
        repeats=repeats,
    )
    return train, validation
