"""Heads: from a network's signals and the standardised features to one number for each pair.

A regression head gives 0 at the bottom of the label scale and 1 at its top. The distance head gives
0 for a similar pair and 1 for a dissimilar one. An entailment head gives a row, with a value for
each class.
"""

from collections.abc import Callable

import numpy as np

from assin_sts.runtime.weights import Weights, runs_of, under

DISTANCE_FLOOR = 1e-9
_TREE_ROWS = 256  # that go down all the trees at once
_UNSEEN_CLASS = -20.0
Head = Callable[[Weights, np.ndarray, np.ndarray], np.ndarray]


def dense(weights: Weights, name: str, x: np.ndarray) -> np.ndarray:
    return x @ weights[f"{name}/kernel"] + weights[f"{name}/bias"]


def relu(weights: Weights, name: str, x: np.ndarray) -> np.ndarray:
    return np.maximum(dense(weights, name, x), 0)


def output(weights: Weights, x: np.ndarray) -> np.ndarray:
    values = dense(weights, "output", x)
    return values[:, 0] if values.shape[1] == 1 else values


def merged(towers: np.ndarray, directed: bool = False) -> np.ndarray:
    u, v = np.split(towers, 2, axis=1)
    return np.hstack([abs(u - v), u * v, *[u - v] * directed])


def branches(weights: Weights, signals: np.ndarray, features: np.ndarray) -> np.ndarray:
    hidden = [
        relu(weights, "merge", signals),
        *([relu(weights, "features", features)] if features.shape[1] else []),
    ]
    return output(weights, np.hstack(hidden))


def siamese(weights: Weights, signals: np.ndarray, features: np.ndarray) -> np.ndarray:
    """De Souza et al.: one dense layer reads the towers' difference and product, and another reads
    the features.
    """
    return branches(weights, merged(signals, directed=len(weights["output/bias"]) > 1), features)


def distance(weights: Weights, signals: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Cadamuro and Gruppo: a shared layer and a Minkowski distance.

    The features add a non-negative term.
    """
    u, v = (relu(weights, "shared", side.astype(float)) for side in np.split(signals, 2, axis=1))
    power = weights["power"][0]
    total = ((abs(u - v) ** power).sum(axis=1) + DISTANCE_FLOOR) ** (1 / power)
    if features.shape[1]:
        total += np.logaddexp(0, dense(weights, "term", relu(weights, "features", features))[:, 0])
    return np.tanh(total)


def perceptron(weights: Weights, signals: np.ndarray, features: np.ndarray) -> np.ndarray:
    x = np.hstack([signals, features]) * weights["gains"]
    return output(weights, np.hstack([x, relu(weights, "hidden", x)]))


def trees(weights: Weights, signals: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Gradient-boosted trees. `roots` is (rounds, outputs), and a leaf is its own child."""
    x = np.hstack([signals, features, np.zeros((len(features), 1))]).astype(np.float32)
    sums = np.zeros((len(x), len(weights["start"])))
    for start in range(0, len(x), _TREE_ROWS):
        rows = np.arange(start, min(start + _TREE_ROWS, len(x)))
        nodes = np.tile(weights["roots"], (len(rows), 1, 1))
        before = nodes - 1
        while not np.array_equal(nodes, before):
            goes_right = (
                x[rows[:, None, None], weights["column"][nodes]] > weights["threshold"][nodes]
            )
            nodes, before = weights["children"][nodes, goes_right.astype(int)], nodes
        sums[rows] = weights["start"] + weights["value"][nodes].sum(axis=1)
    return sums[:, 0] if sums.shape[1] == 1 else sums


def tree_classes(weights: Weights, signals: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Log odds. `classes` has a row for each class that training saw, with a 1 in its place."""
    odds = trees(weights, signals, features)
    odds = np.column_stack([-odds / 2, odds / 2]) if odds.ndim == 1 else odds
    return np.where(weights["classes"].any(axis=0), odds @ weights["classes"], _UNSEEN_CLASS)


def tree_distance(weights: Weights, signals: np.ndarray, features: np.ndarray) -> np.ndarray:
    """The probability that the pair is dissimilar."""
    return 0.5 - 0.5 * np.tanh(trees(weights, signals, features) / 2)


def radial(x: np.ndarray, centres: np.ndarray) -> np.ndarray:
    centres = centres.astype(float)
    squares = (x * x).sum(axis=1)[:, None] - 2 * x @ centres.T + (centres * centres).sum(axis=1)
    return np.exp(-np.maximum(squares, 0))


def kernel_member(weights: Weights, signals: np.ndarray, features: np.ndarray) -> np.ndarray:
    """A linear model plus radial basis functions.

    Far from the training data, only the linear model is left. One member of an ensemble's head is
    a set of trees instead.
    """
    if "roots" in weights:
        return trees(weights, signals, features)
    x = (np.hstack([signals, features]) - weights["origin"]) * weights["stretch"]
    return dense(weights, "output", np.hstack([x, radial(x, weights["centres"])]))


def kernel(weights: Weights, signals: np.ndarray, features: np.ndarray) -> np.ndarray:
    members = range(len(weights["shares"]))
    return (
        np.stack([kernel_member(under(str(i), weights), signals, features) for i in members], -1)
        @ weights["shares"]
    )


HEADS: dict[str, Head] = {
    "siamese": siamese,
    "distance": distance,
    "perceptron": perceptron,
    "kernel": kernel,
    "trees": trees,
    "tree_classes": tree_classes,
    "tree_distance": tree_distance,
}


def head_output(
    name: str, weights: Weights, signals: np.ndarray, features: np.ndarray
) -> np.ndarray:
    """With several runs, each has its own share of the signals, and their outputs are averaged."""
    if not (runs := runs_of(weights)):
        return HEADS[name](weights, signals, features)
    shares = np.split(signals, len(runs), axis=1)
    return np.asarray(
        np.mean(
            [HEADS[name](run, own, features) for run, own in zip(runs, shares, strict=True)], axis=0
        )
    )
