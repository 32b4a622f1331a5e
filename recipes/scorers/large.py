"""Build the large scorer: `python -m recipes.scorers.large NEW_FOLDER`."""

from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.corpora.datasets import Dataset
from assin_sts.models.architectures.encoder import Encoder
from assin_sts.models.folder import check_destination
from assin_sts.training.encoder import head_inputs, tuned_network
from assin_sts.training.kernel_head import HeadInputs, fit_kernel_head, stack, with_linear_share
from assin_sts.training.run import train_model
from assin_sts.training.settings import choose_settings
from assin_sts.training.setup import Trained, TrainingSetup
from recipes import command
from recipes.scorers.corpus import beyond_corpora, labelled_corpus, provenance

FEATURES = "denial,numbers,overlap,changes,familiarity"
# A linear regression on the encoder's similarities is better on ASSIN 2, but it cannot see swapped
# roles or a changed number. On development data, a larger share of it puts too many near copies
# above the true rewordings.
_LINEAR_SHARE = 0.2


def beyond_inputs(network: Encoder, setup: TrainingSetup, split: str) -> HeadInputs:
    """The tuning never sees these pairs, so a head learns from them how the encoder behaves away
    from the corpora.
    """
    labelled = (setup.train if split == "train" else setup.validation).pairs
    pairs = beyond_corpora(labelled, split, setup.held_out, setup.settings.seed)
    _, first, place = np.unique(pairs.keys(), return_index=True, return_inverse=True)
    once = head_inputs(network, setup, setup.examples(pairs.take(first)))
    return once.take(place)


def _train(setup: TrainingSetup) -> Trained:
    network, views, history = tuned_network(setup)
    beyond = beyond_inputs(network, setup, "train")
    labelled = head_inputs(network, setup, setup.validation)
    validation = stack(labelled, beyond_inputs(network, setup, "dev"))
    head = fit_kernel_head(
        [stack(view, beyond) for view in views], validation, setup.settings.seed, with_linear=False
    )
    return Trained(
        network.weights, "kernel", with_linear_share(head, labelled, _LINEAR_SHARE), history
    )


def build(folder: Path, corpus: Dataset | None = None, **changes: Any) -> None:
    """`corpus` and `changes` to the settings are for a trial at a small size."""
    check_destination(folder)
    settings = choose_settings(
        "encoder", **{"features": FEATURES, "epochs": 2, "ignore_case": True} | changes
    )
    corpus = corpus or labelled_corpus()
    train_model(corpus, settings, folder, trainer=_train, record=provenance(corpus))


if __name__ == "__main__":
    command.run(build, __doc__)
