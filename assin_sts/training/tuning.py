"""Tune an encoder, so that a linear regression on its similarities predicts the labels."""

import math
from typing import Any, NamedTuple

import numpy as np

from assin_sts.embeddings.encoders.cross_encoder import CrossEncoder
from assin_sts.embeddings.encoders.sentence_encoder import SIMILARITIES
from assin_sts.runtime.weights import Weights
from assin_sts.training.backend import keras, tf
from assin_sts.training.layers import dropped, task_loss, warmup_cosine_decay
from assin_sts.training.loop import Schedule, Task, batches_by_length, fit
from assin_sts.training.setup import TrainingSetup
from assin_sts.training.transformer import Transformer

# The weight of a second loss on the cosine only, which keeps the vectors useful for search.
COSINE_SHARE = 0.3
_PROBE = 400
_LOGIT_GAIN = 4.0  # near even odds, the log odds change four times as fast as the probability


class Tuned(NamedTuple):
    adapter: Weights
    # After tuning, the similarities of training pairs are overfitted, and a head fitted on them
    # would ignore the features. A view holds each pair's similarities from just before its batch,
    # in the first or in the last epoch.
    views: list[np.ndarray]
    history: list[dict[str, float]]


class _Readout:
    """The linear model on the similarities.

    It is fitted first, because a random one would damage the encoder.
    """

    def __init__(self, setup: TrainingSetup, untuned: np.ndarray, probe: np.ndarray) -> None:
        self._classes, targets = (
            setup.classes,
            setup.head_targets(setup.train).reshape(len(setup.train), -1),
        )
        self._centre, self._spread = (
            np.float32(targets.mean(axis=0)),
            1.0 if setup.classes else float(targets.std()),
        )
        self._mean, self._gain = (
            np.float32(untuned.mean(axis=0)),
            np.float32(1 / (untuned.std(axis=0) + 1e-3)),
        )
        z, y = (untuned - self._mean) * self._gain, (targets[probe] - self._centre) / self._spread
        slopes = np.linalg.solve(z.T @ z + 0.15 * len(z) * np.eye(SIMILARITIES), z.T @ y)
        self._slopes = keras.Variable(np.float32(slopes * (_LOGIT_GAIN if setup.classes else 1)))
        self._bias = keras.Variable(np.array(setup.output_start if setup.classes else [0], "f4"))
        # Its slope and its bias.
        self._cosine = keras.Variable(np.array([np.mean(z[:, 0] * y[:, 0]), 0], "f4"))
        self.variables = [self._slopes, self._bias, *[self._cosine] * (not setup.classes)]

    def losses(self, similarities: Any, labels: Any) -> tuple[Any, Any]:
        """The loss to report, and the loss to lower."""
        z = tf.convert_to_tensor((similarities - self._mean) * self._gain)
        if self._classes:
            return (loss := task_loss(z @ self._slopes + self._bias, labels)), loss
        y = (labels - self._centre) / self._spread
        joint, cosine = (
            task_loss(z @ self._slopes + self._bias, y),
            task_loss(z[:, :1] * self._cosine[0] + self._cosine[1], y),
        )
        return joint * self._spread**2, joint + COSINE_SHARE * cosine


def tune(setup: TrainingSetup, schedule: Schedule, together: bool = False) -> Tuned:
    """With `together`, the encoder is tuned as a cross-encoder."""
    encoder, train, validation = (
        setup.features.provider.encoder,
        setup.train.pairs,
        setup.validation.pairs,
    )
    settings, size = setup.settings, setup.settings.batch_size
    transformer = Transformer(encoder.bert, schedule.seed, settings.units, setup.directed)
    tokens = {pairs: encoder.tokenise(pairs.texts) for pairs in (train, validation)}
    lengths = {
        p: np.array([max(len(t[i].spans), len(t[j].spans)) for i, j in p.indices()])
        for p, t in tokens.items()
    }

    def feed(pairs: Any, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        sides = np.stack([pairs.a[rows], pairs.b[rows]])
        # Drawn from the batch itself, so that a resumed run sees the same orders.
        if together and not setup.directed:
            sides = np.random.default_rng(rows).permuted(sides, axis=0)
        return transformer.feed([tokens[pairs][i] for i in sides.ravel()], together)

    probe = np.random.default_rng(schedule.seed).permutation(len(train))[:_PROBE]
    untuned = CrossEncoder(encoder.bert, encoder.ignore_case) if together else encoder
    readout = _Readout(setup, untuned.similarities(train.take(probe), setup.directed), probe)
    variables = [*transformer.variables.values(), *readout.variables]
    recorded = tf.Variable(
        np.zeros((2, len(train), SIMILARITIES), dtype=np.float32), trainable=False
    )
    steps = schedule.epochs * math.ceil(len(train) / size)
    optimizer = keras.optimizers.Adam(
        warmup_cosine_decay(settings.learning_rate, steps), global_clipnorm=1.0
    )
    optimizer.build(variables)

    @tf.function(
        input_signature=[
            tf.TensorSpec([None], tf.int64),
            tf.TensorSpec([None]),
            *transformer.signature,
        ]
    )
    def step(rows: Any, labels: Any, *inputs: Any) -> Any:
        with tf.GradientTape() as tape:
            similarities = transformer.similarities(*inputs)
            reported, loss = readout.losses(similarities, labels)
        gradients = tape.gradient(loss, variables)
        view = tf.cast(optimizer.iterations >= steps // schedule.epochs, tf.int64)
        recorded.scatter_nd_update(
            tf.stack([tf.zeros_like(rows) + view, rows], axis=1), similarities
        )
        optimizer.apply([tf.convert_to_tensor(gradient) for gradient in gradients], variables)
        return reported

    measure = tf.function(transformer.similarities, input_signature=transformer.signature)

    def validate() -> float:
        order = np.argsort(lengths[validation])
        batches = np.array_split(order, math.ceil(len(order) / size))
        similarities = np.vstack([measure(*feed(validation, rows)) for rows in batches])
        return float(readout.losses(similarities, setup.validation.targets[order])[0])

    def learn(rows: np.ndarray) -> Any:
        embedded, *places = feed(train, rows)
        return step(
            rows, setup.train.targets[rows], *dropped([embedded], settings.dropout, rows), *places
        )

    task = Task(
        [*variables, recorded],
        optimizer,
        lambda random: batches_by_length(lengths[train], size, random),
        learn,
        validate,
    )
    history = fit(task, schedule)
    first, last = recorded.numpy()
    if not last.any():  # a single epoch was kept
        return Tuned(transformer.export(), [first], history)
    # The similarities drift during tuning, so the first view gets the mean and the deviation of the
    # last.
    first = (first - first.mean(axis=0)) * last.std(axis=0) / (
        first.std(axis=0) + 1e-6
    ) + last.mean(axis=0)
    return Tuned(transformer.export(), [first, last], history)
