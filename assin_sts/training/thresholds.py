"""Give a trained distance network its threshold, its accuracy tables and its calibration."""

import numpy as np
from scipy.stats import rankdata

from assin_sts.errors import AssinError
from assin_sts.models.threshold.calibration import calibrate
from assin_sts.models.threshold.model import ThresholdModel
from assin_sts.models.threshold.selection import crossing
from assin_sts.runtime.notices import notice
from assin_sts.training.setup import TrainingSetup

_MIN_SEPARATION = 0.55  # the chance that a dissimilar training pair lies further than a similar one


def with_threshold(model: ThresholdModel, setup: TrainingSetup) -> ThresholdModel:
    for part, examples in (("training", setup.train), ("held_out", setup.validation)):
        model.weights[f"{part}/distances"] = model.distances(examples.pairs)
        model.weights[f"{part}/similar"] = examples.targets > 0.5
    distances, similar = model.recorded("training")
    # Identical texts get 0 by rule, which says nothing of the network.
    _check_separation(*(array[~model.network.identical(setup.train.pairs)] for array in (distances, similar)))
    threshold, counts_cross = crossing(distances, similar)
    if not counts_cross:
        notice("densities_crossed")
    model.weights["calibration/coefficients"] = calibrate(*model.recorded("held_out"))
    return model.at(threshold)


def _check_separation(distances: np.ndarray, similar: np.ndarray) -> None:
    if similar.all() or not similar.any():
        return
    ranks = rankdata(distances)
    separation = 0.5 + (ranks[~similar].mean() - ranks[similar].mean()) / len(ranks)
    if np.ptp(distances) < 1e-3 or separation < _MIN_SEPARATION:
        raise AssinError("network_collapsed")
