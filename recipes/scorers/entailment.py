"""Build the shipped entailment model: `python -m recipes.scorers.entailment NEW_FOLDER`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.corpora.classes import ASSIN_CLASSES, CONTRADICTION, ENTAILMENT, NONE, PARAPHRASE
from assin_sts.corpora.datasets import Dataset, load_dataset, with_classes
from assin_sts.corpora.splits import merge_repeats
from assin_sts.embeddings.encoders.cross_encoder import CrossEncoder
from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder
from assin_sts.features.groups.lexical import Lexical
from assin_sts.models.entailment import softmax
from assin_sts.models.folder import SHIPPED, check_destination, load_model
from assin_sts.text.pairs import Pairs
from assin_sts.training.run import train_model
from assin_sts.training.settings import choose_settings
from recipes import command
from recipes.scorers.corpus import beyond_corpora

FEATURES = "denial,numbers,overlap,changes,familiarity,direction,hypernyms"
CLASSES = CONTRADICTION, *ASSIN_CLASSES
_LEAST_DICE = 0.5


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


def nli_verdicts(nli: SentenceEncoder, pairs: Pairs) -> np.ndarray:
    """The NLI model's class for each pair, from its reading of both orders.

    It calls most unrelated texts a contradiction, so that is kept only for texts that share words.
    """
    names = [name.lower() for _, name in sorted(nli.transformer.config["id2label"].items())]
    reader = CrossEncoder(nli, {})
    forward, backward = (
        softmax(reader.summaries(own)[:, -len(names) :])
        for own in (pairs, replace(pairs, a=pairs.b, b=pairs.a))
    )
    entails, contradicts = names.index("entailment"), names.index("contradiction")
    share_words = Lexical().transform(pairs)[:, 1] >= _LEAST_DICE
    verdicts = {
        PARAPHRASE: (forward[:, entails] > 0.5) & (backward[:, entails] > 0.5),
        ENTAILMENT: forward[:, entails] > 0.5,
        CONTRADICTION: share_words & (np.minimum(forward, backward)[:, contradicts] > 0.5),
    }
    return np.select(
        list(verdicts.values()), list(map(CLASSES.index, verdicts)), CLASSES.index(NONE)
    )


def with_contradictions(corpus: Dataset, nli: SentenceEncoder) -> Dataset:
    """The NLI model divides the corpus's `None`, and labels generated and model-written pairs."""
    corpus = with_classes(corpus, CLASSES)
    splits, held_out = dict(corpus.splits), corpus.splits["test"].keys()
    for split in ("train", "dev"):
        pairs = splits[split]
        rows = np.flatnonzero(pairs.labels == CLASSES.index(NONE))
        rows = rows[Lexical().transform(pairs.take(rows))[:, 1] >= _LEAST_DICE]
        is_contradicted = nli_verdicts(nli, pairs.take(rows)) == CLASSES.index(CONTRADICTION)
        pairs.labels[rows[is_contradicted]] = CLASSES.index(CONTRADICTION)
        more = merge_repeats(beyond_corpora(pairs, split, held_out, seed=0))
        splits[split] = Pairs.joined([pairs, replace(more, labels=nli_verdicts(nli, more))])
    return replace(corpus, splits=splits)


def build(folder: Path, corpus: Dataset | None = None, **changes: Any) -> None:
    """`corpus` and `changes` to the settings are for a trial at a small size."""
    check_destination(folder)
    usual = {"features": FEATURES, "epochs": 1, "ignore_case": True}
    corpus = corpus or with_contradictions(
        both_corpora(), load_model(SHIPPED["best"]).features.provider.cross_encoder
    )
    trained_on = {split: corpus.splits[split].fingerprint() for split in ("train", "dev")}
    settings = choose_settings("encoder", task="entailment", **usual | changes)
    train_model(corpus, settings, folder, record={"trained_on": trained_on})


if __name__ == "__main__":
    command.run(build, __doc__)
