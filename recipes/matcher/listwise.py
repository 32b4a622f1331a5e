"""Train the matcher's network on lists of candidates.

`matching/model/network.py` is the same network in NumPy.
"""

from dataclasses import dataclass

import numpy as np

from assin_sts.runtime.weights import Weights
from assin_sts.training.backend import keras, tf

_FIRST_UNITS, _SECOND_UNITS = 128, 64
_BATCH = 128
DEPTH = 10  # candidates of a list that are trained on; the others are easy
_LEARNING_RATE, _WEIGHT_DECAY = 4e-3, 0.05
# In standard deviations; it keeps the network from relying on one table's exact values.
_INPUT_NOISE = 0.2
_SAME_LOSS = 0.3  # the weight of the second output, against 1 for the first
_RANK_LOSS = 0.5
_ABSENT = -1e4


@dataclass(frozen=True)
class Lists:
    """List `i` has the candidates from `starts[i]` to `starts[i + 1]`, with the nearest first."""

    features: np.ndarray
    is_partner: np.ndarray
    starts: np.ndarray
    sampling_weight: np.ndarray  # for each list; they add up to 1
    # For each list, False if several of its candidates may be partners, as in deduplication.
    competes: np.ndarray
    prior: np.ndarray  # for each list, the log odds that a row of its table has a partner


def forward(w: dict[str, tf.Tensor], features: tf.Tensor, real: tf.Tensor) -> tf.Tensor:
    """From lists × candidates × features, and 1 or 0 for each candidate, to both log odds of each
    candidate.
    """
    first = tf.nn.relu(tf.tensordot(features, w["first"], 1) + w["first_bias"]) * real[..., None]
    pooled = tf.reduce_max(first, axis=1)
    share = tf.nn.softmax(_with_no_partner(tf.tensordot(first, w["share"], 1)[..., 0], real))[:, 1:]
    second = (
        tf.tensordot(first, w["own"], 1)
        + (pooled @ w["competitors"])[:, None]
        + share[..., None] * w["lead"]
    )
    return tf.tensordot(tf.nn.relu(second + w["second_bias"]), w["output"], 1) + w["output_bias"]


def _with_no_partner(log_odds: tf.Tensor, real: tf.Tensor) -> tf.Tensor:
    return tf.pad(log_odds + _ABSENT * (1 - real), [[0, 0], [1, 0]])


def _loss(
    output: tf.Tensor, real: tf.Tensor, is_partner: tf.Tensor, competes: tf.Tensor
) -> tf.Tensor:
    choices = tf.nn.log_softmax(_with_no_partner(output[..., 0], real))
    right = tf.concat([1 - tf.reduce_max(is_partner, axis=1, keepdims=True), is_partner], axis=1)
    choice_loss = -tf.reduce_logsumexp(choices + _ABSENT * (1 - right), axis=1)
    same_loss = tf.reduce_sum(
        real * tf.nn.sigmoid_cross_entropy_with_logits(is_partner, output[..., 1]), axis=1
    )
    # The partner should come first even in a list that seems to have none.
    ranks = tf.nn.log_softmax(output[..., 0] + _ABSENT * (1 - real))
    rank_loss = -tf.reduce_logsumexp(ranks + _ABSENT * (1 - is_partner), axis=1) * (1 - right[:, 0])
    return tf.reduce_mean(
        competes * (choice_loss + _RANK_LOSS * rank_loss) + _SAME_LOSS * same_loss
    )


def _initial(inputs: int, draw: np.random.Generator) -> Weights:
    shapes = {
        "first": (inputs, _FIRST_UNITS),
        "share": (_FIRST_UNITS, 1),
        "own": (_FIRST_UNITS, _SECOND_UNITS),
        "competitors": (_FIRST_UNITS, _SECOND_UNITS),
        "output": (_SECOND_UNITS, 2),
    }
    weights = {
        name: draw.normal(size=shape) / np.sqrt(2 * shape[0]) for name, shape in shapes.items()
    }
    zeros = {
        "first_bias": _FIRST_UNITS,
        "second_bias": _SECOND_UNITS,
        "lead": _SECOND_UNITS,
        "output_bias": 2,
    }
    return weights | {name: np.zeros(size) for name, size in zeros.items()}


def fit_network(lists: Lists, steps: int, seed: int = 0) -> Weights:
    """The standardisation of the features is folded into the first layer."""
    draw = np.random.default_rng(seed)
    sample = lists.features[draw.integers(len(lists.features), size=50_000)].astype(np.float32)
    mean, spread = sample.mean(axis=0), np.maximum(sample.std(axis=0), 0.2)
    variables = {
        name: tf.Variable(v, dtype=tf.float32) for name, v in _initial(len(mean), draw).items()
    }
    schedule = keras.optimizers.schedules.CosineDecay(
        1e-4, steps, warmup_target=_LEARNING_RATE, warmup_steps=50
    )
    optimiser = keras.optimizers.AdamW(schedule, weight_decay=_WEIGHT_DECAY, global_clipnorm=2.0)

    @tf.function(jit_compile=True)
    def step(
        features: tf.Tensor,
        noise: tf.Tensor,
        real: tf.Tensor,
        labels: tf.Tensor,
        competes: tf.Tensor,
        prior: tf.Tensor,
    ) -> None:
        with tf.GradientTape() as tape:
            output = forward(
                variables, (tf.cast(features, tf.float32) - mean) / spread + noise, real
            )
            loss = _loss(output + prior[:, None, None], real, labels, competes)
        optimiser.apply(tape.gradient(loss, list(variables.values())), list(variables.values()))

    places = np.arange(DEPTH)
    for chosen in draw.choice(len(lists.sampling_weight), (steps, _BATCH), p=lists.sampling_weight):
        # Large tables give each row few candidates, so some lists are cut short.
        limit = np.where(draw.random(_BATCH) < 0.2, draw.integers(3, 10, _BATCH), DEPTH)
        real = places < np.minimum(np.diff(lists.starts)[chosen], limit)[:, None]
        rows = (lists.starts[chosen, None] + places) * real
        noise = _INPUT_NOISE * draw.standard_normal((_BATCH, 1, len(mean)), dtype=np.float32)
        flags = real, lists.is_partner[rows] & real, lists.competes[chosen], lists.prior[chosen]
        step(lists.features[rows], noise, *(flag.astype(np.float32) for flag in flags))

    weights = {name: variable.numpy() for name, variable in variables.items()}
    weights["first"] = weights["first"] / spread[:, None]
    weights["first_bias"] = weights["first_bias"] - mean @ weights["first"]
    return weights
