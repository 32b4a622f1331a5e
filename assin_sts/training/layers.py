"""Pieces that the trainers share."""

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np

from assin_sts.runtime.weights import Weights
from assin_sts.training.backend import keras, tf


class SeededLayers:
    """Makes Keras layers from one seed.

    Left to itself, Keras seeds a layer from Python's global generator, on which other threads (Dask's) also draw.
    """

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)

    def _seed(self) -> int:
        return self._random.randint(1, 10**9)

    def dense(self, units: int, activation: str, use_bias: bool = True) -> Any:
        return keras.layers.Dense(units, activation, use_bias, keras.initializers.GlorotUniform(self._seed()))

    def dropout(self, rate: float) -> Any:
        return keras.layers.Dropout(rate, seed=self._seed())

    def lstm(self, units: int) -> Any:
        return keras.layers.LSTM(
            units,
            return_sequences=True,
            kernel_initializer=keras.initializers.GlorotUniform(self._seed()),
            recurrent_initializer=keras.initializers.Orthogonal(seed=self._seed()),
            seed=self._seed(),
        )


def output_layer(start: float, activation: str | None = None) -> Any:
    """One output unit, whose weights start at zero."""
    return keras.layers.Dense(
        1, activation, kernel_initializer="zeros", bias_initializer=keras.initializers.Constant(start)
    )


def padded(sequences: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Sequences of numbers as one matrix, and which of its places are real."""
    lengths = np.array([len(sequence) for sequence in sequences])
    present = np.arange(max(lengths.max(), 1)) < lengths[:, None]
    matrix = np.zeros(present.shape, dtype=np.int32)
    matrix[present] = np.concatenate(sequences)
    return matrix, present


def layer_weights(layers: dict[str, Any]) -> Weights:
    return {f"{name}/{weight.name}": weight.numpy() for name, layer in layers.items() for weight in layer.weights}


def warmup_cosine_decay(peak: float, steps: int) -> Any:
    warm = max(1, round(0.08 * steps))
    return keras.optimizers.schedules.CosineDecay(0.0, max(1, steps - warm), warmup_target=peak, warmup_steps=warm)


def best_cosines(tokens: Any, present: Any) -> Any:
    """Each unit vector's best cosine in the other text. The first half of a batch pairs with the second."""
    (a, b), (in_a, in_b) = tf.split(tokens, 2), tf.split(present, 2)
    cosines = tf.matmul(a, b, transpose_b=True)
    for_a = tf.reduce_max(tf.where(in_b[:, None, :], cosines, -1.0), axis=2)
    return tf.concat([for_a, tf.reduce_max(tf.where(in_a[:, :, None], cosines, -1.0), axis=1)], axis=0)


def min_and_max(values: Any) -> list[Any]:
    a, b = tf.split(values, 2)
    return [tf.minimum(a, b), tf.maximum(a, b)]
