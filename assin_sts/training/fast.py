"""`--arch fast`: static vectors and a small head, learned from the labels and from a teacher."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from assin_sts.embeddings.words.vectors import number_tokens
from assin_sts.features.base import pack_words
from assin_sts.models.architectures.fast import SIGNALS, text_words, word_inputs
from assin_sts.runtime.weights import Weights
from assin_sts.text.normalisation import lemmatise
from assin_sts.text.pairs import Pairs
from assin_sts.training.backend import keras, tf
from assin_sts.training.layers import (
    SeededLayers,
    best_cosines,
    both_sides,
    descent_step,
    layer_weights,
    output_layer,
    padded,
    task_loss,
    warmup_cosine_decay,
)
from assin_sts.training.loop import Task, batches_by_length, fit, mean_loss
from assin_sts.training.setup import Examples, Trained, TrainingSetup
from assin_sts.training.teacher_pairs import teacher_pairs

GAP_UNITS = 16
TEACHER_PAIRS_PER_LABEL = 4  # in each epoch
# The similarities vary little and the standardised features vary a lot. These gains give them a
# similar range.
_SIGNAL_GAIN = 2.0
_FEATURE_GAIN = 0.25
# The learning rates of the vectors, relative to that of the head.
_CORRECTION_RATE = 0.5
_PROJECTION_RATE = 0.1


class Lexicon(NamedTuple):
    """How the student reads words."""

    words: Callable[[str], Sequence[str]]
    inputs: Callable[[Sequence[str]], np.ndarray]  # a vector and a rarity for each word
    # The words of one lemma share a correction; an empty one has none.
    lemmas: Callable[[Sequence[str]], list[str]]
    min_uses: int = 3  # training texts that a lemma needs for a correction of its own


def _usual_lexicon(setup: TrainingSetup) -> Lexicon:
    return Lexicon(
        text_words,
        partial(word_inputs, setup.features.provider.vectors),
        lambda words: list(map(lemmatise, words)),
    )


class _Student:
    """The counterpart of `models/architectures/fast.py` and of the `perceptron` head."""

    def __init__(self, setup: TrainingSetup, lexicon: Lexicon) -> None:
        uses = Counter(
            lemma
            for text in setup.train.pairs.texts
            for lemma in set(lexicon.lemmas(lexicon.words(text)))
        )
        self.lemmas = sorted(
            lemma for lemma, times in uses.items() if lemma and times >= lexicon.min_uses
        )
        self.width = lexicon.inputs(["a"]).shape[1]
        self._tuned = float(setup.settings.tune)
        self.change = keras.Variable(np.zeros((self.width, self.width), dtype=np.float32))
        self.corrections = keras.Variable(
            np.zeros((len(self.lemmas) + 1, self.width), dtype=np.float32)
        )
        layers = SeededLayers(setup.settings.seed)
        self.gap_reader = layers.dense(GAP_UNITS, "tanh", use_bias=False)
        self.head = {
            "hidden": layers.dense(setup.settings.units, "relu"),
            "output": output_layer(setup.output_start),
        }

        self._directed, self._dropout = setup.directed, layers.dropout(setup.settings.dropout)

    @property
    def variables(self) -> list[Any]:
        layers = [self.gap_reader, *self.head.values()]
        return [
            self.change,
            self.corrections,
            *(weight for layer in layers for weight in layer.weights),
        ]

    @property
    def random_state(self) -> list[Any]:
        return list(self._dropout.variables)

    def _projection(self) -> Any:
        return tf.eye(self.width) + self._tuned * _PROJECTION_RATE * self.change

    def __call__(
        self,
        inputs: Any,
        rows: Any,
        tokens: Any,
        present: Any,
        features: Any,
        training: bool = False,
    ) -> Any:
        corrections = tf.gather(self.corrections * self._tuned * _CORRECTION_RATE, rows)
        values = inputs @ self._projection() + tf.where(rows[:, None] > 0, corrections, 0.0)
        vectors = tf.gather(tf.math.l2_normalize(values[:, :-1], axis=1), tokens)
        weights = 0.5 + 0.5 * tf.maximum(tf.tanh(2 * values[:, -1] - 1), -0.999)
        weights = tf.where(present, tf.gather(weights, tokens), 0.0)
        missing = weights * (1 - best_cosines(vectors, present))
        sums, contents = tf.unstack(tf.stack([weights, missing], axis=1) @ vectors, axis=1)
        (u, v), (a, b) = (
            tf.split(tf.math.l2_normalize(sums, axis=1), 2),
            tf.split(self.gap_reader(contents), 2),
        )
        gaps = tf.reduce_sum(missing, axis=1)
        coverages = 1 - gaps / tf.reduce_sum(weights, axis=1)
        signals = [tf.reduce_sum(u * v, axis=1), *both_sides(coverages, self._directed)]
        signals += both_sides(tf.math.log1p(gaps), self._directed)
        unaligned = [a, b] if self._directed else [a + b, a * b]
        x = tf.concat(
            [_SIGNAL_GAIN * tf.stack(signals, axis=1), *unaligned, _FEATURE_GAIN * features], axis=1
        )
        return self.head["output"](
            tf.concat([x, self._dropout(self.head["hidden"](x), training=training)], axis=1)
        )

    def export(self) -> tuple[Weights, Weights]:
        network = {
            "lemmas": pack_words(self.lemmas),
            "projection": self._projection().numpy(),
            "corrections": (self.corrections.numpy() * self._tuned * _CORRECTION_RATE).astype(
                np.float16
            ),
            "gap_reader": self.gap_reader.kernel.numpy(),
        }
        head = layer_weights(self.head)
        gains = np.full(len(head["hidden/kernel"]), _FEATURE_GAIN)
        gains[: SIGNALS + 2 * GAP_UNITS] = [_SIGNAL_GAIN] * SIGNALS + [1] * 2 * GAP_UNITS
        return network, head | {"gains": gains}


class _Feed:
    def __init__(self, examples: Examples, lexicon: Lexicon, lemmas: list[str]) -> None:
        self.examples, pairs = examples, examples.pairs
        vocabulary, self.texts = number_tokens(map(lexicon.words, pairs.texts))
        self.inputs = lexicon.inputs(vocabulary)
        rows = {lemma: row for row, lemma in enumerate(lemmas, start=1)}
        self.rows = np.array(
            [rows.get(lemma, 0) for lemma in lexicon.lemmas(vocabulary)], dtype=np.int32
        )
        self.lengths = np.array(
            [max(len(self.texts[i]), len(self.texts[j])) for i, j in pairs.indices()]
        )

    def __call__(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        pairs = self.examples.pairs
        tokens, present = padded([self.texts[i] for i in (*pairs.a[rows], *pairs.b[rows])])
        used, places = np.unique(tokens, return_inverse=True)
        places = places.reshape(tokens.shape).astype(np.int32)
        return (
            self.inputs[used],
            self.rows[used],
            places,
            present,
            self.examples.features[rows],
            self.examples.targets[rows],
        )


def train(setup: TrainingSetup) -> Trained:
    assert setup.teacher
    extra = setup.examples(
        teacher_pairs(setup.train.pairs, setup.held_out, setup.teacher, setup.settings.seed)
    )
    everything = Examples(
        Pairs.joined([setup.train.pairs, extra.pairs]),
        np.vstack([setup.train.features, extra.features]),
    )
    return learn_from(setup, everything, _usual_lexicon(setup))


def learn_from(setup: TrainingSetup, everything: Examples, lexicon: Lexicon) -> Trained:
    """`everything` is the labelled pairs, and then the teacher's."""
    student = _Student(setup, lexicon)
    learn, check = (
        _Feed(everything, lexicon, student.lemmas),
        _Feed(setup.validation, lexicon, student.lemmas),
    )
    student(*map(tf.constant, learn(np.arange(2))[:-1]))
    labelled = len(setup.train)
    taught = min(len(everything) - labelled, TEACHER_PAIRS_PER_LABEL * labelled)
    schedule = setup.schedule("fast", everything.features, everything.targets)
    optimizer = keras.optimizers.Adam(
        warmup_cosine_decay(
            setup.settings.learning_rate,
            schedule.epochs * math.ceil((labelled + taught) / setup.settings.batch_size),
        ),
        global_clipnorm=1.0,
    )
    signature = [
        tf.TensorSpec([None, student.width]),
        tf.TensorSpec([None], tf.int32),
        tf.TensorSpec([None, None], tf.int32),
        tf.TensorSpec([None, None], tf.bool),
        tf.TensorSpec([None, len(setup.features.columns)]),
        tf.TensorSpec([None]),
    ]

    def loss(*batch: Any, training: bool = False) -> Any:
        return task_loss(student(*batch[:-1], training=training), batch[-1])  # type: ignore[misc]

    step = descent_step(partial(loss, training=True), student.variables, optimizer, signature)
    measure = tf.function(lambda *batch: loss(*batch), input_signature=signature)

    def batches(random: np.random.Generator) -> list[np.ndarray]:
        rows = np.append(
            np.arange(labelled), labelled + random.permutation(len(everything) - labelled)[:taught]
        )
        return [
            rows[batch]
            for batch in batches_by_length(learn.lengths[rows], setup.settings.batch_size, random)
        ]

    def validate() -> float:
        return mean_loss(lambda rows: measure(*check(rows)), check.lengths)

    history = fit(
        Task(
            [*student.variables, *student.random_state],
            optimizer,
            batches,
            lambda rows: step(*learn(rows)),
            validate,
        ),
        schedule,
    )
    network, head = student.export()
    return Trained(network, "perceptron", head, history)
