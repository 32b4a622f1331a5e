"""The head of de Souza et al. in Keras: one dense layer reads the towers, and another reads the
features.
"""

from typing import Any

from assin_sts.runtime.weights import Weights
from assin_sts.training.backend import keras, tf
from assin_sts.training.layers import SeededLayers, layer_weights, output_layer, task_loss
from assin_sts.training.setup import TrainingSetup

MERGE_UNITS = 50
FEATURE_UNITS = 100


class SiameseHead(keras.layers.Layer):
    name_in_folder = "siamese"

    def __init__(self, setup: TrainingSetup, layers: SeededLayers) -> None:
        super().__init__()
        self.parts = {
            "merge": layers.dense(MERGE_UNITS, "relu"),
            "output": output_layer(setup.output_start),
        }
        if setup.train.features.shape[1]:
            self.parts["features"] = layers.dense(FEATURE_UNITS, "relu")
        self.dropout = layers.dropout(setup.settings.dropout)
        self.directed = setup.directed

    def call(self, u: Any, v: Any, features: Any, training: bool = False) -> Any:
        merged = tf.concat([tf.abs(u - v), u * v, *[u - v] * self.directed], axis=1)
        return self.branches(self.dropout(merged, training=training), features)

    def branches(self, merged: Any, features: Any) -> Any:
        branches = [self.parts["merge"](merged)]
        if "features" in self.parts:
            branches.append(self.parts["features"](features))
        return self.parts["output"](tf.concat(branches, axis=1))

    def loss(self, output: Any, targets: Any) -> Any:
        return task_loss(output, targets)

    def export(self) -> Weights:
        return layer_weights(self.parts)
