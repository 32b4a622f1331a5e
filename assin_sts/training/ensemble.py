"""`--arch ensemble`: tune an encoder and a cross-encoder, then join their similarities with the
features.
"""

from dataclasses import replace

import numpy as np

from assin_sts.models.architectures.ensemble import Ensemble
from assin_sts.runtime.notices import notice
from assin_sts.runtime.weights import prefixed
from assin_sts.training.encoder import head_inputs
from assin_sts.training.kernel_head import HeadInputs, fit_kernel_head
from assin_sts.training.setup import Trained, TrainingSetup
from assin_sts.training.tuning import tune


def train(setup: TrainingSetup) -> Trained:
    apart = tune(setup, setup.schedule("encoder"))
    notice("tuning_cross_encoder")
    together = tune(
        setup, replace(setup.schedule("cross-encoder"), seed=setup.settings.seed + 1), together=True
    )
    network = Ensemble(
        prefixed("apart", apart.adapter) | prefixed("together", together.adapter),
        setup.features.provider,
        setup.directed,
    )
    # Each encoder gets its own regressions. One regression on the signals of both is worse on new
    # sentences.
    unread = np.zeros_like(apart.views[0])
    signals = [
        *(np.hstack([unread, v]) for v in together.views),
        *(np.hstack([v, unread]) for v in apart.views),
    ]
    views = [
        HeadInputs(view, setup.train.features, setup.head_targets(setup.train)) for view in signals
    ]
    head = fit_kernel_head(
        views, head_inputs(network, setup, setup.validation), setup.settings.seed
    )
    return Trained(network.weights, "kernel", head, apart.history)
