"""The BiLSTM of de Souza et al. (2020), in Keras."""

import math
from functools import partial
from typing import Any

import numpy as np

from assin_sts.embeddings.words.vectors import number_tokens
from assin_sts.models.architectures.bilstm import INPUT_SIZE
from assin_sts.runtime.weights import Weights
from assin_sts.text.normalisation import tokenise
from assin_sts.training.backend import keras, tf
from assin_sts.training.distance import DistanceHead
from assin_sts.training.layers import SeededLayers, descent_step, layer_weights, padded
from assin_sts.training.loop import Task, batches_by_length, fit, mean_loss
from assin_sts.training.settings import Settings
from assin_sts.training.setup import Examples, Trained, TrainingSetup
from assin_sts.training.siamese import SiameseHead

AVERAGING = 0.99


class Towers(keras.layers.Layer):
    """One BiLSTM reads both texts of each pair, so the two towers share their weights."""

    def __init__(self, layers: SeededLayers, settings: Settings) -> None:
        super().__init__()
        self.dropout = layers.dropout(settings.dropout)
        self.parts = {name: layers.lstm(settings.units) for name in ("forward", "backward")}

    def call(self, vectors: Any, present: Any, training: bool = False) -> Any:
        vectors = self.dropout(vectors, training=training)
        # Each text is reversed within its own length, so padding comes last both ways and reaches
        # no state.
        backward = tf.reverse_sequence(vectors, tf.math.count_nonzero(present, axis=1), seq_axis=1)
        states = tf.concat(
            [self.parts["forward"](vectors), self.parts["backward"](backward)], axis=2
        )
        return tf.split(tf.reduce_max(tf.where(present[..., None], states, -1.0), axis=1), 2)

    def export(self) -> Weights:
        return layer_weights(self.parts)


class _Feed:
    def __init__(self, examples: Examples, setup: TrainingSetup, scale: float) -> None:
        self.examples, pairs = examples, examples.pairs
        words, self.texts = number_tokens(map(tokenise, pairs.texts))
        self.vectors = setup.features.provider.vectors.directions(words) * np.float32(scale)
        self.lengths = np.array(
            [max(len(self.texts[i]), len(self.texts[j])) for i, j in pairs.indices()]
        )

    def __call__(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        pairs = self.examples.pairs
        tokens, present = padded([self.texts[i] for i in (*pairs.a[rows], *pairs.b[rows])])
        return (
            self.vectors[tokens],
            present,
            self.examples.features[rows],
            self.examples.targets[rows],
        )


def train(setup: TrainingSetup) -> Trained:
    dimensions = setup.features.provider.vectors.dimensions
    scale = INPUT_SIZE * math.sqrt(dimensions)
    learn, check = (_Feed(part, setup, scale) for part in (setup.train, setup.validation))
    layers = SeededLayers(setup.settings.seed)
    towers = Towers(layers, setup.settings)
    head = (
        DistanceHead(setup, layers)
        if setup.settings.mode == "threshold"
        else SiameseHead(setup, layers)
    )
    signature = [
        tf.TensorSpec([None, None, dimensions]),
        tf.TensorSpec([None, None], tf.bool),
        tf.TensorSpec([None, len(setup.features.columns)]),
        tf.TensorSpec([None]),
    ]

    def loss(
        vectors: Any, present: Any, features: Any, targets: Any, training: bool = False
    ) -> Any:
        return head.loss(
            head(*towers(vectors, present, training=training), features, training=training), targets
        )

    loss(*map(tf.constant, learn(np.arange(2))))
    variables = [*towers.trainable_variables, *head.trainable_variables]
    steps = math.ceil(len(setup.train) / setup.settings.batch_size)
    averaging = min(AVERAGING, 1 - 1 / steps)  # the average spans one epoch at most
    optimizer = keras.optimizers.Adam(
        setup.settings.learning_rate, global_clipnorm=2.0, use_ema=True, ema_momentum=averaging
    )
    step = descent_step(partial(loss, training=True), variables, optimizer, signature)
    measure = tf.function(lambda *batch: loss(*batch), input_signature=signature)

    def validate() -> float:
        # Each epoch ends on the running average of its weights, which is steadier than its last
        # step.
        optimizer.finalize_variable_values(variables)
        return mean_loss(lambda rows: measure(*check(rows)), check.lengths)

    task = Task(
        [*towers.variables, *head.variables],
        optimizer,
        lambda random: batches_by_length(learn.lengths, setup.settings.batch_size, random),
        lambda rows: step(*learn(rows)),
        validate,
    )
    history = fit(task, setup.schedule("bilstm", setup.train.features))
    network = towers.export() | {"input_scale": np.array([scale], dtype=np.float32)}
    return Trained(network, head.name_in_folder, head.export(), history)
