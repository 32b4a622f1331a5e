"""The network of Cadamuro and Gruppo (2023): a shared dense layer, a distance and tanh, over any
two vectors.
"""

from typing import Any

import numpy as np

from assin_sts.models.architectures.network import Network
from assin_sts.models.heads import DISTANCE_FLOOR
from assin_sts.runtime.weights import Weights
from assin_sts.training.backend import keras, tf
from assin_sts.training.layers import SeededLayers, layer_weights, output_layer
from assin_sts.training.loop import Task, dropped, fit
from assin_sts.training.setup import Trained, TrainingSetup

UNITS = 50
FEATURE_UNITS = 100
SHARED_DECAY = 1e-3
POWERS = {"manhattan": 1.0, "euclidean": 2.0, "minkowski": 3.0}
# The smaller class's share of the loss; with less, the network learns to ignore that class.
_MIN_CLASS_SHARE = 0.2


class DistanceHead(keras.layers.Layer):
    name_in_folder = "distance"

    def __init__(self, setup: TrainingSetup, layers: SeededLayers, units: int = UNITS) -> None:
        super().__init__()
        self.power = POWERS[setup.settings.distance]
        self.parts = {"shared": layers.dense(units, "relu")}
        if setup.features.columns:
            self.parts["features"] = layers.dense(FEATURE_UNITS, "relu")
            self.parts["term"] = output_layer(-1.0, "softplus")
        share = float(setup.train.targets.mean())
        wanted = min(max(share, _MIN_CLASS_SHARE), 1 - _MIN_CLASS_SHARE)
        self.class_weights = ((1 - wanted) / (1 - share), wanted / share)

    def call(self, u: Any, v: Any, features: Any, training: bool = False) -> Any:
        gaps = tf.abs(self.parts["shared"](u) - self.parts["shared"](v))
        # Without the floor, the root has no gradient for equal texts, and the loss becomes NaN.
        distance = (tf.reduce_sum(gaps**self.power, axis=1) + DISTANCE_FLOOR) ** (1 / self.power)
        if "features" in self.parts:
            distance += self.parts["term"](self.parts["features"](features))[:, 0]
        return tf.tanh(distance)

    def loss(self, output: Any, similar: Any) -> Any:
        weights = self.class_weights[0] * (1 - similar) + self.class_weights[1] * similar
        return tf.reduce_mean(weights * tf.square(output - (1 - similar)))

    def penalty(self) -> Any:
        """An L2 penalty.

        Without it, the shared layer overfits the training pairs, and the features learn nothing.
        """
        return (
            SHARED_DECAY * tf.reduce_sum(tf.square(self.parts["shared"].kernel))
            if "features" in self.parts
            else 0.0
        )

    def export(self) -> Weights:
        return layer_weights(self.parts) | {"power": np.array([self.power])}


def train_distance_head(network: Network, setup: TrainingSetup) -> Trained:
    """Train the head alone, on the vectors of a network that no longer changes."""
    learn, check = (
        [*np.split(network.both_vectors(part.pairs), 2, axis=1), part.features, part.targets]
        for part in (setup.train, setup.validation)
    )
    settings, layers = setup.settings, SeededLayers(setup.settings.seed)
    head, size = DistanceHead(setup, layers, settings.units), settings.batch_size
    head(*(tf.constant(array[:2]) for array in learn[:3]))
    optimizer = keras.optimizers.Adam(settings.learning_rate, global_clipnorm=2.0)
    optimizer.build(head.trainable_variables)

    def loss(batch: list[Any]) -> Any:
        return head.loss(head(*batch[:3]), batch[3])

    @tf.function(reduce_retracing=True)
    def step(batch: list[Any]) -> Any:
        with tf.GradientTape() as tape:
            value = loss(batch)
            penalised = value + head.penalty()
        optimizer.apply(
            tape.gradient(penalised, head.trainable_variables), head.trainable_variables
        )
        return value

    task = Task(
        head.variables,
        optimizer,
        lambda random: np.split(
            random.permutation(len(setup.train)), range(size, len(setup.train), size)
        ),
        lambda rows: step(
            [
                *dropped([x[rows] for x in learn[:2]], settings.dropout, rows),
                *(x[rows] for x in learn[2:]),
            ]
        ),
        lambda: float(loss(list(map(tf.constant, check)))),
    )
    history = fit(task, setup.schedule("distance", setup.train.features, setup.train.targets))
    return Trained(network.weights, head.name_in_folder, head.export(), history)
