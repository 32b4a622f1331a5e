"""`--arch ensemble`: tune a bi-encoder and a cross-encoder, then join their signals with the
features, through regressions and through trees.
"""

from dataclasses import replace

import numpy as np

from assin_sts.models.architectures.ensemble import Ensemble
from assin_sts.runtime.notices import notice
from assin_sts.runtime.weights import prefixed
from assin_sts.training.encoder import head_inputs
from assin_sts.training.kernel_head import best_radial_member, blend, linear_member
from assin_sts.training.setup import Trained, TrainingSetup
from assin_sts.training.trees import regression_trees
from assin_sts.training.tuning import tune


def train(setup: TrainingSetup) -> Trained:
    provider, seed = setup.features.provider, setup.settings.seed
    apart = tune(setup, setup.schedule("encoder"), provider.encoder)
    notice("tuning_cross_encoder")
    schedule = replace(setup.schedule("cross-encoder"), seed=seed + 1)
    together = tune(setup, schedule, provider.cross_encoder, together=True)
    weights = prefixed("apart", apart.tuning) | prefixed("cross", together.tuning)
    validation = head_inputs(Ensemble(weights, provider, setup.directed), setup, setup.validation)

    # Each encoder gets its own regressions. One regression on the signals of both is worse on new
    # sentences.
    own_views = [
        [np.hstack([view, 0 * together.views[0]]) for view in apart.views],
        [np.hstack([0 * apart.views[0], view]) for view in together.views],
    ]
    members = []
    for views in own_views:
        members += [best_radial_member(setup.head_inputs(view), validation, seed) for view in views]
        members.append(linear_member(setup.head_inputs(views[-1])))
    both = setup.head_inputs(np.hstack([apart.views[0], together.views[0]]))
    members.append(regression_trees(both, seed))
    return Trained(weights, "kernel", blend(members, validation), together.history)
