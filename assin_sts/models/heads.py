"""Heads: from a network's signals and the standardised features to one number for each pair.

A regression head gives 0 at the bottom of the label scale and 1 at its top. The distance head gives
0 for a similar pair and 1 for a dissimilar one. An entailment head gives a row, with a value for
each class.
"""

from collections.abc import Callable

import numpy as np

from assin_sts.runtime.weights import Weights, under

DISTANCE_FLOOR = 1e-9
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


def radial(x: np.ndarray, centres: np.ndarray) -> np.ndarray:
    centres = centres.astype(float)
    squares = (x * x).sum(axis=1)[:, None] - 2 * x @ centres.T + (centres * centres).sum(axis=1)
    return np.exp(-np.maximum(squares, 0))


def kernel_member(weights: Weights, signals: np.ndarray, features: np.ndarray) -> np.ndarray:
    """A linear model plus radial basis functions.

    Far from the training data, only the linear model is left.
    """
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
}
