"""The head of de Souza et al. in Keras: one dense layer reads the towers, and another reads the features."""

from typing import Any

from assin_sts.runtime.weights import Weights
from assin_sts.training.backend import keras, tf
from assin_sts.training.layers import SeededLayers, layer_weights, output_layer
from assin_sts.training.setup import Examples

MERGE_UNITS = 50
FEATURE_UNITS = 100
DROPOUT = 0.2


class SiameseHead(keras.layers.Layer):
    name_in_folder = "siamese"

    def __init__(self, train: Examples, layers: SeededLayers) -> None:
        super().__init__()
        self.parts = {"merge": layers.dense(MERGE_UNITS, "relu"), "output": output_layer(float(train.targets.mean()))}
        if train.features.shape[1]:
            self.parts["features"] = layers.dense(FEATURE_UNITS, "relu")
        self.dropout = layers.dropout(DROPOUT)

    def call(self, u: Any, v: Any, features: Any, training: bool = False) -> Any:
        return self.branches(self.dropout(tf.concat([tf.abs(u - v), u * v], axis=1), training=training), features)

    def branches(self, merged: Any, features: Any) -> Any:
        branches = [self.parts["merge"](merged)]
        if "features" in self.parts:
            branches.append(self.parts["features"](features))
        return self.parts["output"](tf.concat(branches, axis=1))[:, 0]

    def loss(self, output: Any, targets: Any) -> Any:
        return tf.reduce_mean(tf.square(output - targets))

    def export(self) -> Weights:
        return layer_weights(self.parts)
