"""`train --start-from`: fit a model's score to a user's own pairs.

It takes seconds, and needs no TensorFlow.
"""

import numpy as np

from assin_sts.corpora.datasets import Dataset
from assin_sts.corpora.splits import training_and_validation
from assin_sts.errors import AssinError
from assin_sts.evaluation.metrics import pearson, regression_report
from assin_sts.models.continued import ContinuedModel
from assin_sts.models.correction import Points, kernel
from assin_sts.models.model import Model, background_rows
from assin_sts.runtime.notices import notice, progress
from assin_sts.runtime.weights import Weights, prefixed
from assin_sts.text.pairs import Pairs

_CENTRES = 1500
_PENALTIES = (0.3, 1.0, 3.0, 10.0)
_STANDARD_ERRORS = 2.0  # that a step must gain, in leave-one-out error, to be kept


def continue_model(start: Model, dataset: Dataset, seed: int) -> Model:
    """Each pair is judged by a fit that left it out, so the validation pairs are learned
    from too.
    """
    if start.mode != "regression":
        raise AssinError("start_not_graded", mode=start.mode)
    pairs = Pairs.joined(training_and_validation(dataset.name, dataset.splits, seed))
    if np.ptp(pairs.labels) == 0:
        raise AssinError("one_label", dataset=dataset.name, label=pairs.labels[0])
    weights, (low, high) = dict(start.weights), dataset.scale
    weights.setdefault("continued/signals", np.array([weights["background/signals"].shape[1]]))
    model = ContinuedModel(start.network, start.features, start.head, weights, dataset.scale)
    size = model.network.chunk
    chunks = progress(range(0, len(pairs), size), "Reading", unit=" chunks")
    parts = [model.inputs(pairs.take(slice(first, first + size))) for first in chunks]
    signals, features = map(np.vstack, zip(*parts, strict=True))

    before, targets = (
        model.raw_output(signals, features).clip(0, 1),
        (pairs.labels - low) / (high - low),
    )
    correction, held_out = fit_correction(before, model.points(signals, features), targets, seed)
    weights |= prefixed(f"corrections/{model.corrections}", correction)
    typical = background_rows(targets)
    weights |= {"background/signals": signals[typical], "background/features": features[typical]}
    weights["seen/pairs"] = np.union1d(weights["seen/pairs"], pairs.keys())
    if len(correction["slopes"]):
        notice(
            "correction_learned",
            before=pearson(before, targets) or 0,
            after=pearson(held_out, targets) or 0,
        )
    else:
        notice("nothing_learned")
    model.training = {
        "dataset": dataset.name,
        "dataset_checksum": dataset.checksum,
        "training_pairs": len(pairs),
        "settings": start.training["settings"] | {"seed": seed},
        "started_from": [*start.training.get("started_from", []), start.training["dataset"]],
        "validation": regression_report(model.on_scale(held_out), pairs.labels),
    }
    return model


def fit_correction(
    raw: np.ndarray, points: Points, targets: np.ndarray, seed: int
) -> tuple[Weights, np.ndarray]:
    """Also gives each pair's leave-one-out prediction.

    A step that the pairs do not support changes nothing.
    """
    line = _rising_line(raw, targets)
    base = line[0] * raw + line[1]
    chosen = np.random.default_rng(seed).permutation(len(raw))[:_CENTRES]
    centres, residuals = (
        Points(*(values[chosen].astype(np.float32) for values in points)),
        targets - base,
    )
    offset = residuals.mean()
    slopes, errors = min(
        _ridge_fits(points, centres, residuals - offset), key=lambda fit: fit[1] @ fit[1]
    )
    # A constant must lose too: on labels that are noise, undoing the starting score would count as
    # a gain.
    if not all(
        _is_clearly_lower(errors**2, (other - other.mean()) ** 2) for other in (residuals, targets)
    ):
        nothing = {name: values[:0] for name, values in centres._asdict().items()}
        return {"line": line, "slopes": slopes[:0], **nothing}, base
    return {
        "line": line + np.array([0, offset]),
        "slopes": slopes,
        **centres._asdict(),
    }, targets - errors


def _rising_line(raw: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The slope and the bias that move the scores onto the labels, if the labels clearly rise with
    them.
    """
    is_rising = (pearson(raw, targets) or 0) * np.sqrt(len(raw)) > _STANDARD_ERRORS + 1
    return np.polyfit(raw, targets, 1) if is_rising else np.array([1.0, 0.0])


def _ridge_fits(
    points: Points, centres: Points, targets: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each penalty, the centres' slopes and the leave-one-out errors.

    It is Nyström's approximation.
    """
    values, vectors = np.linalg.eigh(kernel(centres, centres))
    whitening = vectors[:, values > 1e-6] / np.sqrt(values[values > 1e-6])
    left, spread, right = np.linalg.svd(kernel(points, centres) @ whitening, full_matrices=False)
    fits = []
    for penalty in _PENALTIES:
        kept, projected = spread**2 / (spread**2 + penalty), left.T @ targets
        slopes = whitening @ (right.T @ (projected * spread / (spread**2 + penalty)))
        fits.append((slopes, (targets - left @ (kept * projected)) / (1 - left**2 @ kept)))
    return fits


def _is_clearly_lower(new: np.ndarray, old: np.ndarray) -> bool:
    gains = old - new
    return bool(gains.mean() > _STANDARD_ERRORS * gains.std() / np.sqrt(len(gains)))
