"""`--arch trees`: gradient-boosted trees on the features alone, with scikit-learn."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from assin_sts.models.architectures.trees import BOOSTING
from assin_sts.runtime.weights import Weights
from assin_sts.training.kernel_head import HeadInputs
from assin_sts.training.setup import Trained, TrainingSetup

_LEAF_PAIRS = 20  # the fewest in a leaf, unless the data set is very small
_MEMBER_TREES = 300


def _booster(kind: Any, asked: Any, pairs: int, seed: int, **options: Any) -> Any:
    usual = {"max_iter": asked.epochs, "early_stopping": False, "l2_regularization": 5.0}
    return kind(
        learning_rate=asked.learning_rate,
        max_leaf_nodes=max(asked.units, 2),
        max_features=1 - asked.dropout,
        min_samples_leaf=int(np.clip(pairs // 20, 1, _LEAF_PAIRS)),
        max_bins=63,
        random_state=seed,
        **usual | options,
    )


def _as_arrays(rounds: list[list[Any]], start: np.ndarray) -> Weights:
    """`rounds` has a tree for each output, in each round. See `heads.trees` for the arrays."""
    trees = [tree.nodes for trees in rounds for tree in trees]
    sizes = list(map(len, trees))
    nodes, roots = np.concatenate(trees), np.cumsum([0, *sizes[:-1]])
    children = np.column_stack([nodes["left"], nodes["right"]]) + np.repeat(roots, sizes)[:, None]
    leaves = np.flatnonzero(nodes["is_leaf"])
    children[leaves] = leaves[:, None]
    return {
        "roots": roots.reshape(len(rounds), -1).astype(np.int32),
        "column": nodes["feature_idx"].astype(np.int32),
        "threshold": nodes["num_threshold"],
        "children": children.astype(np.int32),
        "value": nodes["value"],
        "start": np.ravel(start),
    }


def regression_trees(rows: HeadInputs, seed: int) -> Weights:
    """A member of the kernel head. For entailment, each class has its own regression."""
    x, targets = (
        np.hstack([rows.signals, rows.features]),
        rows.targets.reshape(len(rows.targets), -1),
    )
    fits = [
        _booster(HistGradientBoostingRegressor, BOOSTING, len(x), seed, max_iter=_MEMBER_TREES).fit(
            x, y
        )
        for y in targets.T
    ]
    rounds = [
        [own[0] for own in trees] for trees in zip(*(fit._predictors for fit in fits), strict=True)
    ]
    return _as_arrays(rounds, np.array([fit._baseline_prediction for fit in fits]))


def train(setup: TrainingSetup) -> Trained:
    settings, is_graded = setup.settings, setup.settings.mode == "regression"
    # A study's basic cell has no feature, and so predicts a constant.
    x, held_x = (
        part.features if part.features.shape[1] else np.zeros((len(part), 1))
        for part in (setup.train, setup.validation)
    )
    y, held_y = setup.train.targets, setup.validation.targets
    is_known = is_graded | np.isin(held_y, y)
    kind = HistGradientBoostingRegressor if is_graded else HistGradientBoostingClassifier
    stopping = {"early_stopping": True, "n_iter_no_change": settings.patience or settings.epochs}
    fitted = _booster(kind, settings, len(x), settings.seed, **stopping)
    fitted.fit(x, y, X_val=held_x[is_known], y_val=held_y[is_known])
    # scikit-learn's scores start before the first round, and its squared error is halved.
    losses = -(1 + is_graded) * np.column_stack([fitted.train_score_, fitted.validation_score_])[1:]
    kept = int(losses[:, 1].argmin()) + 1 if settings.patience else len(losses)
    head = _as_arrays(fitted._predictors[:kept], fitted._baseline_prediction)
    if not is_graded:
        head["classes"] = np.eye(setup.classes or 2)[fitted.classes_.astype(int)]
    history = [
        {"epoch": number, "loss": loss, "validation_loss": held}
        for number, (loss, held) in enumerate(losses.tolist(), start=1)
    ]
    name = {"regression": "trees", "entailment": "tree_classes", "threshold": "tree_distance"}
    return Trained({}, name[settings.mode], head, history)
