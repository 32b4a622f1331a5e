"""Build the default scorer: `python -m recipes.scorers.default NEW_FOLDER [ENCODER_FOLDER]`.

With no second folder, it tunes the small encoder that is in the package. The large scorer is its teacher.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.corpora.datasets import Dataset, load_dataset
from assin_sts.embeddings.encoders.files import SMALL
from assin_sts.models.folder import SHIPPED, check_destination, load_model
from assin_sts.models.model import Model
from assin_sts.text.pairs import Pairs
from assin_sts.training.encoder import tuned_network
from assin_sts.training.kernel_head import HeadInputs
from assin_sts.training.run import train_model
from assin_sts.training.settings import choose_settings
from assin_sts.training.setup import Trained, TrainingSetup
from assin_sts.training.teacher_pairs import teacher_pairs
from recipes import command
from recipes.scorers.corpus import labelled_corpus, on_unit_scale, provenance
from recipes.scorers.everyday import request_pairs
from recipes.scorers.large import FEATURES, fitted_head
from recipes.scorers.word_relations import relation_pairs

_TAUGHT_SHARE, _SWAP_SHARE = 0.5, 0.25  # further pairs beside each labelled one
_VARIED_WORDS = 40_000


def taught_pairs(setup: TrainingSetup, teacher: Model) -> Pairs:
    """Most of a teacher's pairs are far apart, so the alike ones are drawn more often."""
    train, seed = setup.train.pairs, setup.settings.seed
    pairs = teacher_pairs(
        train.take(slice(None, None, 3)), np.append(setup.held_out, train.keys()), teacher, seed, _VARIED_WORDS
    )
    weights, size = 0.15 + pairs.labels, min(len(pairs), round(_TAUGHT_SHARE * len(train)))
    return pairs.take(np.random.default_rng(seed).choice(len(pairs), size, replace=False, p=weights / weights.sum()))


def lessons(setup: TrainingSetup, split: str) -> Pairs:
    """Opposites and tone. The word pairs that the scorer is measured on are left out."""
    pairs, seed = (setup.train if split == "train" else setup.validation).pairs, setup.settings.seed
    measured = [load_dataset(name).everything().keys() for name in ("lx-simlex", "lx-wordsim")]
    relations = relation_pairs(pairs.texts, split, round(_SWAP_SHARE * len(pairs)), seed)
    return on_unit_scale(
        Pairs.joined([relations, request_pairs(split, seed)]), np.concatenate([setup.held_out, *measured])
    )


def _train(teacher: Model, setup: TrainingSetup) -> Trained:
    tuned_on = Pairs.joined([setup.train.pairs, lessons(setup, "train"), taught_pairs(setup, teacher)])
    network, views, history = tuned_network(replace(setup, train=setup.examples(tuned_on)))
    labelled = [HeadInputs(*(values[: len(setup.train)] for values in view)) for view in views]
    return Trained(network.weights, "kernel", fitted_head(setup, network, labelled), history)


def build(folder: Path, encoder: Path | None = None, corpus: Dataset | None = None, **changes: Any) -> None:
    """`corpus` and `changes` to the settings are for a trial at a small size."""
    check_destination(folder)
    chosen = {"features": FEATURES, "encoder": str(encoder or SMALL), "epochs": 2, "units": 32, "ignore_case": True}
    corpus, trainer = corpus or labelled_corpus(), partial(_train, load_model(SHIPPED["large"]))
    train_model(
        corpus, choose_settings("encoder", **chosen | changes), folder, trainer=trainer, record=provenance(corpus)
    )


if __name__ == "__main__":
    command.run(build, __doc__, most_arguments=2)
