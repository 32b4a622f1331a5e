"""How well scores agree with labels."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np


def pearson(predicted: np.ndarray, gold: np.ndarray) -> float | None:
    """None where it is undefined: fewer than two pairs, or one side is constant."""
    if len(gold) < 2 or np.ptp(predicted) == 0 or np.ptp(gold) == 0:
        return None
    return float(np.corrcoef(predicted, gold)[0, 1])


def spearman(predicted: np.ndarray, gold: np.ndarray) -> float | None:
    from scipy.stats import rankdata

    return pearson(rankdata(predicted), rankdata(gold))


def mse(predicted: np.ndarray, gold: np.ndarray) -> float:
    return float(np.mean((np.asarray(predicted, dtype=float) - gold) ** 2))


def regression_report(predicted: np.ndarray, gold: np.ndarray) -> dict[str, float | None]:
    return {
        "pairs": len(gold),
        "pearson": pearson(predicted, gold),
        "spearman": spearman(predicted, gold),
        "mse": mse(predicted, gold),
    }


def _interval(
    figure: Callable[..., Any], predicted: np.ndarray, gold: np.ndarray
) -> tuple[float, float] | None:
    """The 95% percentile bootstrap interval, from 1,000 resamples of the pairs with a
    fixed seed.
    """
    random = np.random.default_rng(0)
    draws = (random.integers(len(gold), size=len(gold)) for _ in range(1000))
    values = [value for rows in draws if (value := figure(predicted[rows], gold[rows])) is not None]
    return tuple(np.percentile(values, [2.5, 97.5]).tolist()) if values else None


pearson_interval = partial(_interval, pearson)


def pearson_report(name: str, predicted: np.ndarray, gold: np.ndarray) -> dict[str, float | None]:
    """Pearson under `name`, and the ends of its interval under `name_low` and `name_high`."""
    low, high = pearson_interval(predicted, gold) or (None, None)
    return {name: pearson(predicted, gold), f"{name}_low": low, f"{name}_high": high}


def macro_f1(predicted: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """Along the last axis, the mean F1 of the classes that either side has, as in ASSIN's official
    script.
    """
    classes = np.arange(int(max(predicted.max(), gold.max())) + 1)
    called, true = predicted[..., None] == classes, gold[:, None] == classes
    sizes = called.sum(axis=-2) + true.sum(axis=0)
    return np.asarray(
        (2 * (called & true).sum(axis=-2) / np.maximum(sizes, 1)).sum(axis=-1)
        / (sizes > 0).sum(axis=-1)
    )


def class_report(predicted: np.ndarray, gold: np.ndarray) -> dict[str, float | None]:
    low, high = _interval(macro_f1, predicted, gold) or (None, None)
    figures = {
        "macro_f1": float(macro_f1(predicted, gold)),
        "macro_f1_low": low,
        "macro_f1_high": high,
    }
    return {"pairs": len(gold), **figures, "accuracy": float(np.mean(predicted == gold))}


def report(predicted: np.ndarray, gold: np.ndarray, are_classes: bool) -> dict[str, float | None]:
    if are_classes:
        return class_report(predicted, gold)
    figures = regression_report(predicted, gold) | pearson_report("pearson", predicted, gold)
    return figures | (ranking_report(predicted, gold == 1) if set(gold.tolist()) == {0, 1} else {})


def ranking_report(predicted: np.ndarray, similar: np.ndarray) -> dict[str, float | None]:
    """For labels of 0 and 1.

    F1 needs a cut-off: each fifth of the pairs gets the best one of the other pairs.
    """
    from sklearn.metrics import average_precision_score, roc_auc_score

    folds, called = np.arange(len(similar)) % 5, np.zeros(len(similar), dtype=bool)
    for fold in np.unique(folds):
        called[folds == fold] = predicted[folds == fold] > _best_cut(
            predicted[folds != fold], similar[folds != fold]
        )
    return {
        "auc": float(roc_auc_score(similar, predicted)),
        "average_precision": float(average_precision_score(similar, predicted)),
        "f1": decision_report(called, similar)["f1"],
    }


def _best_cut(predicted: np.ndarray, similar: np.ndarray) -> float:
    """By F1. It lies halfway between two scores."""
    values, place = np.unique(-predicted, return_inverse=True)
    f1 = np.bincount(place, similar).cumsum() / (np.bincount(place).cumsum() + similar.sum())
    return float(-np.append((values[:-1] + values[1:]) / 2, np.inf)[f1.argmax()])


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def decision_report(called: np.ndarray, similar: np.ndarray) -> dict[str, float | None]:
    right = (called & similar).sum()
    return {
        "pairs": len(similar),
        "accuracy": _share((called == similar).sum(), len(similar)),
        "f1": _share(2 * right, called.sum() + similar.sum()),
        "false_match_rate": _share((called & ~similar).sum(), (~similar).sum()),
        "precision": _share(right, called.sum()),
    }


def reliability(probabilities: np.ndarray, similar: np.ndarray) -> np.ndarray:
    """For each of ten equal bins that has pairs: its mean probability, its share of similar pairs,
    and its size.
    """
    bins = np.minimum((probabilities * 10).astype(int), 9)
    return np.array(
        [
            (probabilities[rows := bins == n].mean(), similar[rows].mean(), rows.sum())
            for n in np.unique(bins)
        ]
    )


def calibration_error(probabilities: np.ndarray, similar: np.ndarray) -> float:
    """The expected calibration error."""
    stated, observed, sizes = reliability(probabilities, similar).T
    return float(np.average(abs(stated - observed), weights=sizes))
