"""The pairs of the shipped scorers, all on the scale of 1 to 5.

No test split, and no part of SICK, is among them.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from assin_sts.corpora.datasets import Dataset, load_dataset, sts_benchmark
from assin_sts.resources.home import sha256
from assin_sts.tables import read_table
from assin_sts.text.pairs import NO_PAIRS, Pairs
from recipes import DATA
from recipes.scorers.everyday import REWORDING, everyday_pairs, topic_pairs
from recipes.scorers.near_copies import OTHER_MEANING, near_copies

_EVERYDAY_SHARE, _NEAR_COPY_SHARE = 0.18, 0.08  # generated pairs beside each labelled one
# The weight of a model-written pair, against 1 for a labelled one. topics.csv has nine other pairs
# for each rewording.
_WRITTEN_REPEATS, _REWORDING_REPEATS = {"train": 6, "dev": 2}, 3


def labelled_corpus() -> Dataset:
    """The dev split of `stsb-pt` stands among the test pairs, so that it is neither trained nor
    validated on.
    """
    assin, sample = load_dataset("assin1+2"), load_dataset("sample")
    stsb = {
        name: replace(pairs, labels=1 + 0.8 * pairs.labels)
        for name, pairs in sts_benchmark(with_test=False).items()
    }
    parts = {"train": stsb["train"], "dev": NO_PAIRS, "test": stsb["dev"]}
    splits = {
        name: Pairs.joined([pairs, sample.splits[name], parts[name]])
        for name, pairs in assin.splits.items()
    }
    return replace(assin, splits=splits)


def provenance(corpus: Dataset) -> dict[str, Any]:
    """For the model's record: the checksums of all that it was trained on."""
    written = {
        name: sha256(DATA / name)
        for name in ("answers.csv", "everyday.csv", "requests.csv", "topics.csv", "triples.csv")
    }
    labelled = {split: corpus.splits[split].fingerprint() for split in ("train", "dev")}
    return {"other_datasets": ["stsb-pt", "sample"], "trained_on": labelled | written}


def triple_pairs(name: str, split: str) -> Pairs:
    """Each text of that table with its rewording, and then each with its near copy."""
    rows = [list(map(str, row)) for row in read_table(DATA / name).rows if row[0] == split]
    found = [
        (row[1], row[side], label)
        for side, label in ((2, REWORDING), (3, OTHER_MEANING))
        for row in rows
    ]
    return Pairs.of(*zip(*found, strict=True))


def beyond_corpora(labelled: Pairs, split: str, held_out: np.ndarray, seed: int) -> Pairs:
    """What the corpora rarely show, with labels from 0 to 1.

    A pair that counts more is repeated.
    """
    generated = [
        everyday_pairs(labelled.texts, round(_EVERYDAY_SHARE * len(labelled)), seed),
        near_copies(labelled.texts, round(_NEAR_COPY_SHARE * len(labelled)), seed),
    ]
    topics, written = (
        topic_pairs(split),
        [
            load_dataset(str(DATA / "everyday.csv")).splits[split],
            *(triple_pairs(name, split) for name in ("answers.csv", "triples.csv")),
        ],
    )
    rewordings = [topics.take(topics.labels == REWORDING)] * _REWORDING_REPEATS
    return on_unit_scale(
        Pairs.joined([*generated, topics, *rewordings, *written * _WRITTEN_REPEATS[split]]),
        held_out,
    )


def on_unit_scale(pairs: Pairs, held_out: np.ndarray) -> Pairs:
    """The pairs whose keys are not held out, with labels from 0 to 1."""
    pairs = pairs.take(~np.isin(pairs.keys(), held_out))
    return replace(pairs, labels=(pairs.labels - 1) / 4)
