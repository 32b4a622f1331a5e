"""Build the most accurate scorer: `python -m recipes.scorers.best NEW_FOLDER`.

Its two encoders stay as the hub has them. Only the readout and the head are fitted.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict

from assin_sts.corpora.datasets import Dataset
from assin_sts.embeddings.encoders.cross_encoder import CrossEncoder
from assin_sts.models.folder import check_destination
from assin_sts.runtime.weights import Weights, prefixed
from assin_sts.text.pairs import Pairs
from assin_sts.training.kernel_head import HeadInputs, blend, linear_member, radial_members
from assin_sts.training.run import train_model
from assin_sts.training.settings import choose_settings
from assin_sts.training.setup import Trained, TrainingSetup
from assin_sts.training.trees import regression_trees
from recipes import command
from recipes.scorers.corpus import beyond_corpora, labelled_corpus, provenance

FEATURES = "denial,numbers,overlap,changes,familiarity,strings"
_PENALTY, _FOLDS = 1000.0, 5  # chosen on the held-out pairs


def fitted_readout(
    summaries: np.ndarray, labels: np.ndarray, logits: int
) -> tuple[Weights, np.ndarray]:
    """A ridge regression on the summary, and then the classifier's own logits.

    Also give these signals for the same pairs, out of fold.
    """
    spread, folds = summaries.std(axis=0) + 1e-3, KFold(_FOLDS, shuffle=True, random_state=0)
    ridge = Ridge(_PENALTY).fit(summaries / spread, labels)
    passed = np.eye(summaries.shape[1])[:, summaries.shape[1] - logits :]
    readout = {
        "readout/kernel": np.column_stack([ridge.coef_ / spread, passed]),
        "readout/bias": np.append(ridge.intercept_, np.zeros(logits)),
    }
    held_out = cross_val_predict(ridge, summaries / spread, labels, cv=folds)
    return readout, np.column_stack([held_out, summaries @ passed])


def _train(setup: TrainingSetup) -> Trained:
    provider, seed = setup.features.provider, setup.settings.seed
    provider.encoder.int8 = provider.cross_encoder.int8 = True  # as the shipped model runs

    def with_beyond(labelled: Pairs, split: str) -> tuple[Pairs, np.ndarray]:
        """The distinct pairs, and the place of each pair among them."""
        pairs = Pairs.joined([labelled, beyond_corpora(labelled, split, setup.held_out, seed)])
        _, first, place = np.unique(pairs.keys(), return_index=True, return_inverse=True)
        return pairs.take(first), place

    def inputs(pairs: Pairs, together: np.ndarray) -> HeadInputs:
        signals = np.hstack([provider.encoder.similarities(pairs), together])
        return HeadInputs(signals, setup.examples(pairs).features, pairs.labels)

    (train, repeats), (held, held_repeats) = (
        with_beyond(setup.train.pairs, "train"),
        with_beyond(setup.validation.pairs, "dev"),
    )
    summaries = CrossEncoder(provider.cross_encoder, {}).signals(train, directed=False)
    logits = summaries.shape[1] - 2 * provider.cross_encoder.transformer.width
    readout, signals = fitted_readout(summaries, train.labels, logits)
    rows = inputs(train, signals).take(repeats)
    held_signals = CrossEncoder(provider.cross_encoder, readout).signals(held, directed=False)
    validation = inputs(held, held_signals).take(held_repeats)
    members = [
        *radial_members(rows, width=0.3, signal_weight=3, penalties=[2], centres=2400, seed=seed),
        regression_trees(rows, seed),
        linear_member(rows),
    ]
    return Trained(prefixed("cross", readout), "kernel", blend(members, validation))


def build(folder: Path, corpus: Dataset | None = None, **changes: Any) -> None:
    """`corpus` and `changes` to the settings are for a trial at a small size."""
    check_destination(folder)
    chosen = {
        "features": FEATURES,
        "encoder": "mpnet",
        "cross_encoder": "mdeberta",
        "ignore_case": True,
    }
    settings = replace(choose_settings("ensemble", **chosen | changes), tune=False)
    corpus = corpus or labelled_corpus()
    train_model(corpus, settings, folder, trainer=_train, record=provenance(corpus))


if __name__ == "__main__":
    command.run(build, __doc__)
