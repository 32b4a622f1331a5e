"""`--arch encoder`: tune the encoder, then join its similarities with the features."""

from dataclasses import replace

import numpy as np

from assin_sts.models.architectures.encoder import TUNING, Encoder
from assin_sts.training.kernel_head import HeadInputs, fit_kernel_head
from assin_sts.training.setup import Examples, Trained, TrainingSetup

_SOFTNESS = 0.2  # of the scale: a pair that far above the cut counts as 88% similar


def head_inputs(network: Encoder, setup: TrainingSetup, examples: Examples) -> HeadInputs:
    return HeadInputs(
        network.comparison(examples.pairs), examples.features, setup.head_targets(examples)
    )


def tuned_network(setup: TrainingSetup) -> tuple[Encoder, list[HeadInputs], list[dict[str, float]]]:
    """The network, the views of the training pairs that its head learns from, and the tuning's
    history.
    """
    if not setup.settings.tune:
        network = Encoder({}, setup.features.provider, setup.directed)
        return network, [head_inputs(network, setup, setup.train)], []
    from assin_sts.training.tuning import tune

    adapter, views, history = tune(
        setup, setup.schedule("encoder"), setup.features.provider.encoder
    )
    rows = list(map(setup.head_inputs, views))
    return Encoder(adapter, setup.features.provider, setup.directed), rows, history


def _train_threshold(setup: TrainingSetup) -> Trained:
    from assin_sts.training.distance import train_distance_head

    provider = setup.features.provider
    if not setup.settings.tune:
        return train_distance_head(Encoder({}, provider), setup)
    from assin_sts.training.tuning import tune

    graded = softened = setup
    if setup.margins:  # a graded label has more information than a yes or a no
        graded = setup.relabelled(*setup.margins)
        softened = setup.relabelled(
            *(0.5 + 0.5 * np.tanh(margins / _SOFTNESS) for margins in setup.margins)
        )
    schedule = replace(
        setup.schedule("encoder", graded.train.targets), epochs=TUNING.epochs, patience=0
    )
    # The user's learning options are those of the distance head.
    own = {
        name: getattr(TUNING, name) for name in ("learning_rate", "batch_size", "units", "dropout")
    }
    graded = replace(graded, settings=replace(setup.settings, **own))
    return train_distance_head(
        Encoder(tune(graded, schedule, provider.encoder).tuning, provider), softened
    )


def train(setup: TrainingSetup) -> Trained:
    if setup.settings.mode == "threshold":
        return _train_threshold(setup)
    network, views, history = tuned_network(setup)
    head = fit_kernel_head(
        views, head_inputs(network, setup, setup.validation), setup.settings.seed
    )
    return Trained(network.weights, "kernel", head, history)
