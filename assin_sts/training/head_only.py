"""Train only the head of de Souza et al., on fixed signals. This is a study's quick mode."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from assin_sts.runtime.weights import Weights
from assin_sts.training.backend import keras, tf
from assin_sts.training.layers import SeededLayers
from assin_sts.training.loop import Schedule, Task, fit
from assin_sts.training.setup import TrainingSetup
from assin_sts.training.siamese import SiameseHead

BATCH = 64
LEARNING_RATE = 1e-3
_MIN_BATCHES = 16  # in an epoch, so that a small data set gets enough steps


def train_head(
    signals: Sequence[np.ndarray], setup: TrainingSetup
) -> tuple[Weights, list[dict[str, float]]]:
    """`signals` are those of the training pairs, and then of the validation pairs."""
    parts, settings = (setup.train, setup.validation), setup.settings
    learn, check = (
        [x, part.features, part.targets] for x, part in zip(signals, parts, strict=True)
    )
    head = SiameseHead(setup, SeededLayers(settings.seed))
    head.branches(*(tf.constant(array[:2]) for array in learn[:2]))
    steps = min(len(parts[0]), max(_MIN_BATCHES, math.ceil(len(parts[0]) / BATCH)))
    variables = head.trainable_variables
    optimizer = keras.optimizers.Adam(LEARNING_RATE, use_ema=True, ema_momentum=1 - 1 / steps)
    optimizer.build(variables)

    @tf.function(
        input_signature=[tf.TensorSpec([None, *array.shape[1:]]) for array in learn],
        autograph=False,
    )
    def step(x: Any, features: Any, targets: Any) -> Any:
        with tf.GradientTape() as tape:
            loss = head.loss(head.branches(x, features), targets)
        optimizer.apply(tape.gradient(loss, variables), variables)
        return loss

    def validate() -> float:
        optimizer.finalize_variable_values(variables)
        return float(head.loss(head.branches(*map(tf.constant, check[:2])), check[2]))

    task = Task(
        variables,
        optimizer,
        lambda random: np.array_split(random.permutation(len(parts[0])), steps),
        lambda rows: step(*(array[rows] for array in learn)),
        validate,
    )
    history = fit(
        task, Schedule(settings.epochs, settings.patience, settings.seed, checkpoint=None)
    )
    return head.export(), history
