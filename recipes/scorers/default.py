"""Build the default scorer: `python -m recipes.scorers.default NEW_FOLDER [ENCODER_FOLDER]`.

With no second folder, it tunes the small encoder that is in the package. The scorer `best` is
its teacher.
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
from assin_sts.runtime.weights import prefixed
from assin_sts.text.pairs import Pairs
from assin_sts.training.encoder import head_inputs, tuned_network
from assin_sts.training.kernel_head import radial_members, stack, with_linear_share
from assin_sts.training.run import train_model
from assin_sts.training.settings import choose_settings
from assin_sts.training.setup import Trained, TrainingSetup
from assin_sts.training.teacher_pairs import teacher_pairs
from recipes import command
from recipes.chat import as_chat
from recipes.encoder.texts import written_texts
from recipes.scorers.corpus import labelled_corpus, on_unit_scale, provenance, triple_pairs
from recipes.scorers.everyday import NEAR_COPY, request_pairs
from recipes.scorers.large import beyond_inputs
from recipes.scorers.word_relations import OPPOSITE_SWAPPED, relation_pairs

FEATURES = "denial,numbers,overlap,changes,familiarity"
_TAUGHT_SHARE, _SWAP_SHARE = 0.5, 0.25  # further pairs beside each labelled one
_VARIED_WORDS = 40_000
# These and the kernel's settings were chosen on the held-out pairs, and on the dev splits of
# `stsb-pt` and answers.csv.
_LABELLED_REPEATS, _SWAP_STEP, _LINEAR_SHARE = 2, 3, 0.125


def taught_pairs(setup: TrainingSetup, teacher: Model) -> Pairs:
    """The teacher is slow, so the shipped fast scorer proposes its pairs. Most are far apart, so
    the alike ones are drawn more often.
    """
    train, seed = setup.train.pairs, setup.settings.seed
    pairs = teacher_pairs(
        train.take(slice(None, None, 3)),
        np.append(setup.held_out, train.keys()),
        load_model(SHIPPED["fast"]),
        seed,
        _VARIED_WORDS,
    )
    weights, size = 0.15 + pairs.labels, min(len(pairs), round(_TAUGHT_SHARE * len(train)))
    chosen = pairs.take(
        np.random.default_rng(seed).choice(
            len(pairs), size, replace=False, p=weights / weights.sum()
        )
    )
    return on_unit_scale(replace(chosen, labels=teacher.score(chosen)), setup.held_out)


def lessons(setup: TrainingSetup) -> Pairs:
    """Opposites, tone, idioms and chat spelling, without the word pairs that are measured on."""
    pairs, seed = setup.train.pairs, setup.settings.seed
    measured = [load_dataset(name).everything().keys() for name in ("lx-simlex", "lx-wordsim")]
    relations = relation_pairs(pairs.texts, "train", round(_SWAP_SHARE * len(pairs)), seed)
    random, texts = np.random.default_rng(seed), written_texts()
    chat = Pairs.of(texts, [as_chat(text, random) for text in texts], [NEAR_COPY] * len(texts))
    return on_unit_scale(
        Pairs.joined(
            [relations, request_pairs("train", seed), triple_pairs("triples.csv", "train"), chat]
        ),
        np.concatenate([setup.held_out, *measured]),
    )


def _train(teacher: Model, setup: TrainingSetup) -> Trained:
    tuned_on = Pairs.joined(
        [setup.train.pairs, taught := lessons(setup), taught_pairs(setup, teacher)]
    )
    network, views, history = tuned_network(replace(setup, train=setup.examples(tuned_on)))
    # The head reads the similarities of the first epoch. Those of the second are overfitted to the
    # labels. It reads the swapped opposites too. From single words, it would learn that related
    # ones are unrelated.
    labelled = views[0].take(slice(len(setup.train)))
    is_swap = np.isclose(1 + 4 * tuned_on.labels, OPPOSITE_SWAPPED) & np.isin(
        tuned_on.keys(), taught.keys()
    )
    swaps = views[0].take(np.flatnonzero(is_swap)[::_SWAP_STEP])
    rows = stack(*[labelled] * _LABELLED_REPEATS, beyond_inputs(network, setup, "train"), swaps)
    (member,) = radial_members(
        rows, width=0.7, signal_weight=3, penalties=[2], centres=2400, seed=setup.settings.seed
    )
    head = {"shares": np.ones(1)} | prefixed("0", member)
    head = with_linear_share(head, head_inputs(network, setup, setup.validation), _LINEAR_SHARE)
    return Trained(network.weights, "kernel", head, history)


def build(
    folder: Path, encoder: Path | None = None, corpus: Dataset | None = None, **changes: Any
) -> None:
    """`corpus` and `changes` to the settings are for a trial at a small size."""
    check_destination(folder)
    chosen = {
        "features": FEATURES,
        "encoder": str(encoder or SMALL),
        "epochs": 2,
        "units": 32,
        "ignore_case": True,
    }
    corpus, trainer = corpus or labelled_corpus(), partial(_train, load_model(SHIPPED["best"]))
    train_model(
        corpus,
        choose_settings("encoder", **chosen | changes),
        folder,
        trainer=trainer,
        record=provenance(corpus),
    )


if __name__ == "__main__":
    command.run(build, __doc__, most_arguments=2)
