"""Give a trained distance network its threshold, its accuracy tables and its calibration."""

import numpy as np
from scipy.stats import mannwhitneyu, rankdata

from assin_sts.errors import AssinError
from assin_sts.models.threshold.calibration import calibrate
from assin_sts.models.threshold.model import ThresholdModel
from assin_sts.models.threshold.selection import crossing
from assin_sts.runtime.notices import notice
from assin_sts.text.pairs import Pairs
from assin_sts.training.setup import TrainingSetup

MIN_HELD_OUT = 5  # pairs of each class
_MIN_SEPARATION = 0.55  # the probability that a dissimilar pair lies further than a similar one
_MAX_LUCK = 0.1  # the p-value of that separation on the held-out pairs
_MIN_GAP = 0.02  # between the two classes' mean probabilities


def check_enough_held_out(name: str, held_out: Pairs) -> None:
    similar = int(held_out.labels.sum())
    if min(similar, len(held_out) - similar) < MIN_HELD_OUT:
        counts = {"similar": similar, "dissimilar": len(held_out) - similar}
        raise AssinError("too_few_held_out", name=name, minimum=MIN_HELD_OUT, **counts)


def with_threshold(model: ThresholdModel, setup: TrainingSetup) -> ThresholdModel:
    for part, examples in (("training", setup.train), ("held_out", setup.validation)):
        model.weights[f"{part}/distances"] = model.distances(examples.pairs)
        model.weights[f"{part}/similar"] = examples.targets > 0.5
    distances, similar = model.recorded("training")
    # Identical texts get 0 by rule, which says nothing of the network.
    _check_separation(
        *(array[~model.network.identical(setup.train.pairs)] for array in (distances, similar))
    )
    threshold, counts_cross = crossing(distances, similar)
    if not counts_cross:
        notice("densities_crossed")
    model.weights["calibration/coefficients"] = calibrate(*model.recorded("held_out"))
    _check_held_out(model, setup.validation.pairs)
    return model.at(threshold)


def _check_held_out(model: ThresholdModel, pairs: Pairs) -> None:
    distances, similar = model.recorded("held_out")
    is_read = ~model.network.identical(pairs)
    if len(set(similar[is_read])) == 2:
        distances, similar = distances[is_read], similar[is_read]
    test, probability = (
        mannwhitneyu(distances[~similar], distances[similar], alternative="greater"),
        model.on_scale(distances),
    )
    separation = test.statistic / (similar.sum() * (~similar).sum())
    gap = probability[similar].mean() - probability[~similar].mean()
    if separation < _MIN_SEPARATION or test.pvalue > _MAX_LUCK or gap < _MIN_GAP:
        raise AssinError("held_out_not_separated", pairs=len(similar), separation=float(separation))


def _check_separation(distances: np.ndarray, similar: np.ndarray) -> None:
    if similar.all() or not similar.any():
        return
    ranks = rankdata(distances)
    separation = 0.5 + (ranks[~similar].mean() - ranks[similar].mean()) / len(ranks)
    if np.ptp(distances) < 1e-3 or separation < _MIN_SEPARATION:
        raise AssinError("network_collapsed")
