"""Tune an encoder, so that a linear regression on its similarities predicts the labels."""

import math
from typing import Any, NamedTuple

import numpy as np

from assin_sts.embeddings.encoders.cross_encoder import CrossEncoder
from assin_sts.embeddings.encoders.sentence_encoder import SIMILARITIES
from assin_sts.runtime.weights import Weights
from assin_sts.training.backend import keras, tf
from assin_sts.training.layers import warmup_cosine_decay
from assin_sts.training.loop import Schedule, Task, batches_by_length, fit
from assin_sts.training.setup import TrainingSetup
from assin_sts.training.transformer import Transformer

BATCH = 16
LEARNING_RATE = 6e-4
COSINE_SHARE = 0.3  # the weight of a second loss on the cosine only, which keeps the vectors useful for search
_PROBE = 400


class Tuned(NamedTuple):
    adapter: Weights
    # After tuning, the similarities of training pairs are overfitted, and a head fitted on them would ignore the
    # features. A view holds each pair's similarities from just before its batch, in the first or in the last epoch.
    views: list[np.ndarray]
    history: list[dict[str, float]]


def tune(setup: TrainingSetup, schedule: Schedule, together: bool = False) -> Tuned:
    """With `together`, the encoder is tuned as a cross-encoder."""
    encoder, train, validation = setup.features.provider.encoder, setup.train.pairs, setup.validation.pairs
    transformer = Transformer(encoder.bert, schedule.seed)
    tokens = {pairs: encoder.tokenise(pairs.texts) for pairs in (train, validation)}
    lengths = {p: np.array([max(len(t[i].spans), len(t[j].spans)) for i, j in p.indices()]) for p, t in tokens.items()}

    def feed(pairs: Any, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        sides = np.stack([pairs.a[rows], pairs.b[rows]])
        if together:  # drawn from the batch itself, so that a resumed run sees the same orders
            sides = np.random.default_rng(rows).permuted(sides, axis=0)
        return transformer.feed([tokens[pairs][i] for i in sides.ravel()], together)

    # The linear regression is fitted first, because the gradients of a random one would damage the encoder.
    probe = train.take(np.random.default_rng(schedule.seed).permutation(len(train))[:_PROBE])
    centre, spread = float(train.labels.mean()), float(train.labels.std())
    untuned = (CrossEncoder(encoder.bert, encoder.ignore_case) if together else encoder).similarities(probe)
    mean, gain = np.float32(untuned.mean(axis=0)), np.float32(1 / (untuned.std(axis=0) + 1e-3))
    z, y = (untuned - mean) * gain, (probe.labels - centre) / spread
    slopes = keras.Variable(np.float32(np.linalg.solve(z.T @ z + 0.15 * len(z) * np.eye(SIMILARITIES), z.T @ y)))
    others = keras.Variable(np.array([0, np.mean(z[:, 0] * y), 0], "f4"))  # its bias, and the cosine's slope and bias

    def errors(similarities: Any, labels: Any) -> tuple[Any, Any]:
        z, y = (similarities - mean) * gain, (labels - centre) / spread
        outputs = tf.reduce_sum(z * slopes, axis=1) + others[0], z[:, 0] * others[1] + others[2]
        return tf.reduce_mean(tf.square(outputs[0] - y)), tf.reduce_mean(tf.square(outputs[1] - y))

    variables = [*transformer.variables.values(), slopes, others]
    recorded = tf.Variable(np.zeros((2, len(train), SIMILARITIES), dtype=np.float32), trainable=False)
    steps = schedule.epochs * math.ceil(len(train) / BATCH)
    optimizer = keras.optimizers.Adam(warmup_cosine_decay(LEARNING_RATE, steps), global_clipnorm=1.0)
    optimizer.build(variables)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.int64), tf.TensorSpec([None]), *transformer.signature])
    def step(rows: Any, labels: Any, *inputs: Any) -> Any:
        with tf.GradientTape() as tape:
            similarities = transformer.similarities(*inputs)
            joint, cosine = errors(similarities, labels)
            loss = joint + COSINE_SHARE * cosine
        gradients = tape.gradient(loss, variables)
        view = tf.cast(optimizer.iterations >= steps // schedule.epochs, tf.int64)
        recorded.scatter_nd_update(tf.stack([tf.zeros_like(rows) + view, rows], axis=1), similarities)
        optimizer.apply([tf.convert_to_tensor(gradient) for gradient in gradients], variables)
        return joint * spread**2

    measure = tf.function(transformer.similarities, input_signature=transformer.signature)

    def validate() -> float:
        order = np.argsort(lengths[validation])
        batches = np.array_split(order, math.ceil(len(order) / BATCH))
        similarities = np.vstack([measure(*feed(validation, rows)) for rows in batches])
        return float(errors(similarities, setup.validation.targets[order])[0]) * spread**2

    task = Task(
        [*variables, recorded],
        optimizer,
        lambda random: batches_by_length(lengths[train], BATCH, random),
        lambda rows: step(rows, setup.train.targets[rows], *feed(train, rows)),
        validate,
    )
    history = fit(task, schedule)
    first, last = recorded.numpy()
    if not last.any():  # a single epoch was kept
        return Tuned(transformer.export(), [first], history)
    # The similarities drift during tuning, so the first view gets the mean and the deviation of the last.
    first = (first - first.mean(axis=0)) * last.std(axis=0) / (first.std(axis=0) + 1e-6) + last.mean(axis=0)
    return Tuned(transformer.export(), [first, last], history)
