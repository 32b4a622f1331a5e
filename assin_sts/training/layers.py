"""Pieces that the trainers share."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import numpy as np

from assin_sts.runtime.weights import Weights
from assin_sts.training.backend import keras, tf
from assin_sts.training.loop import WARM_UP_SHARE


class SeededLayers:
    """Makes Keras layers from one seed.

    Left to itself, Keras seeds a layer from Python's global generator, on which other threads
    (Dask's) also draw.
    """

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)

    def _seed(self) -> int:
        return self._random.randint(1, 10**9)

    def dense(self, units: int, activation: str, use_bias: bool = True) -> Any:
        return keras.layers.Dense(
            units, activation, use_bias, keras.initializers.GlorotUniform(self._seed())
        )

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


def output_layer(start: float | np.ndarray, activation: str | None = None) -> Any:
    """An output unit for each value of `start`, which is its first bias.

    The weights start at zero.
    """
    bias = np.atleast_1d(np.float32(start))
    return keras.layers.Dense(
        len(bias),
        activation,
        kernel_initializer="zeros",
        bias_initializer=lambda shape, dtype: tf.constant(bias),
    )


def task_loss(output: Any, targets: Any) -> Any:
    """The mean squared error of one output, or the cross-entropy of an output for each class."""
    if output.shape[1] == 1:
        return tf.reduce_mean(tf.square(output[:, 0] - targets))
    return tf.reduce_mean(
        tf.nn.sparse_softmax_cross_entropy_with_logits(tf.cast(targets, tf.int32), output)
    )


def descent_step(
    loss: Callable[..., Any], variables: list[Any], optimizer: Any, signature: list[Any]
) -> Any:
    """A compiled function that takes one step down the loss of a batch, and gives that loss."""
    optimizer.build(variables)

    @tf.function(input_signature=signature)
    def step(*batch: Any) -> Any:
        with tf.GradientTape() as tape:
            value = loss(*batch)
        optimizer.apply(tape.gradient(value, variables), variables)
        return value

    return step


def padded(sequences: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Sequences of numbers as one matrix, and which of its places are real."""
    lengths = np.array([len(sequence) for sequence in sequences])
    present = np.arange(max(lengths.max(), 1)) < lengths[:, None]
    matrix = np.zeros(present.shape, dtype=np.int32)
    matrix[present] = np.concatenate(sequences)
    return matrix, present


def layer_weights(layers: dict[str, Any]) -> Weights:
    return {
        f"{name}/{weight.name}": weight.numpy()
        for name, layer in layers.items()
        for weight in layer.weights
    }


def warmup_cosine_decay(peak: float, steps: int) -> Any:
    warm = max(1, round(WARM_UP_SHARE * steps))
    return keras.optimizers.schedules.CosineDecay(
        0.0, max(1, steps - warm), warmup_target=peak, warmup_steps=warm
    )


def best_cosines(tokens: Any, present: Any) -> Any:
    """Each unit vector's best cosine in the other text.

    The first half of a batch pairs with the second.
    """
    (a, b), (in_a, in_b) = tf.split(tokens, 2), tf.split(present, 2)
    cosines = tf.matmul(a, b, transpose_b=True)
    for_a = tf.reduce_max(tf.where(in_b[:, None, :], cosines, -1.0), axis=2)
    return tf.concat(
        [for_a, tf.reduce_max(tf.where(in_a[:, :, None], cosines, -1.0), axis=1)], axis=0
    )


def both_sides(values: Any, directed: bool) -> list[Any]:
    """The first text's value and then the second's; or, unless `directed`, the lower and then the
    higher.
    """
    a, b = tf.split(values, 2)
    return [a, b] if directed else [tf.minimum(a, b), tf.maximum(a, b)]
