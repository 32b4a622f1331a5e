"""Build the shipped entailment model: `python -m recipes.scorers.entailment NEW_FOLDER`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.corpora.classes import ASSIN_CLASSES, ENTAILMENT, PARAPHRASE
from assin_sts.corpora.datasets import Dataset, load_dataset, with_classes
from assin_sts.models.folder import check_destination
from assin_sts.text.pairs import Pairs
from assin_sts.training.run import train_model
from assin_sts.training.settings import choose_settings
from recipes import command

FEATURES = "negation,numbers,overlap,edits,familiarity,direction,hypernyms"


def both_corpora() -> Dataset:
    """With the three classes of ASSIN 1.

    In ASSIN 2, two texts that entail each other are a paraphrase.
    """
    first, second = (
        with_classes(load_dataset(name, task="entailment"), ASSIN_CLASSES)
        for name in ("assin1", "assin2")
    )
    known, entails = (
        Pairs.joined([second.splits["train"], second.splits["dev"]]),
        ASSIN_CLASSES.index(ENTAILMENT),
    )
    reverses = replace(known, a=known.b, b=known.a).keys(ordered=True)[known.labels == entails]
    for pairs in (second.splits["train"], second.splits["dev"]):
        both_ways = (pairs.labels == entails) & np.isin(pairs.keys(ordered=True), reverses)
        pairs.labels[both_ways] = ASSIN_CLASSES.index(PARAPHRASE)
    splits = {
        name: Pairs.joined([pairs, second.splits[name]]) for name, pairs in first.splits.items()
    }
    return replace(first, name="assin1+2", splits=splits)


def build(folder: Path, corpus: Dataset | None = None, **changes: Any) -> None:
    """`corpus` and `changes` to the settings are for a trial at a small size."""
    check_destination(folder)
    usual = {"features": FEATURES, "epochs": 1, "ignore_case": True}
    corpus = corpus or both_corpora()
    trained_on = {split: corpus.splits[split].fingerprint() for split in ("train", "dev")}
    settings = choose_settings("encoder", task="entailment", **usual | changes)
    train_model(corpus, settings, folder, record={"trained_on": trained_on})


if __name__ == "__main__":
    command.run(build, __doc__)
