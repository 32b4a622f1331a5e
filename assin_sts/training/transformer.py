"""A frozen transformer with a trainable low-rank adapter (LoRA), in TensorFlow.

Written for a CPU: tokens are packed end to end, so the dense layers see no padding, and the
gradients are spelled out, so that none is computed for a frozen matrix.
"""

from typing import Any

import numpy as np

from assin_sts.embeddings.encoders.bert import DENSE, Bert, Tokens
from assin_sts.embeddings.encoders.cross_encoder import join
from assin_sts.runtime.weights import Weights
from assin_sts.training.backend import keras, tf
from assin_sts.training.layers import best_cosines, both_sides, padded

_ACTIVATIONS = {"Identity": tf.identity, "Tanh": tf.tanh, "ReLU": tf.nn.relu}


class Transformer:
    def __init__(self, bert: Bert, seed: int, rank: int = 16, directed: bool = False) -> None:
        self.bert, self.directed = bert, directed
        self.frozen = [
            {name: tuple(map(tf.constant, part)) for name, part in layer.items()}
            for layer in bert.layers
        ]
        random, values = np.random.default_rng(seed), {"gates": np.zeros((3, bert.width))}
        for number, layer in enumerate(bert.layers):
            for name in DENSE:
                inputs, outputs = layer[name][0].shape
                values[f"{number}/{name}/down"] = random.normal(0, inputs**-0.5, (inputs, rank))
                values[f"{number}/{name}/up"] = np.zeros((rank, outputs))
        self.variables = {
            name: keras.Variable(value.astype(np.float32)) for name, value in values.items()
        }
        layout = [tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None, None], tf.bool)]
        self.signature = [tf.TensorSpec([None, bert.width]), *layout, *layout]

    def export(self) -> Weights:
        return {
            name: variable.numpy().astype(np.float16) for name, variable in self.variables.items()
        }

    def feed(self, texts: list[Tokens], together: bool = False) -> tuple[np.ndarray, ...]:
        """The packed tokens, their places when padded by window, and their places when padded by
        text.
        """
        if together:
            windows, places = join(self.bert, texts[: len(texts) // 2], texts[len(texts) // 2 :])
        else:
            windows = [window for text in texts for window in text.windows]
            places = _runs([len(text.spans) for text in texts])
        return self.bert.embed(windows)[0], *padded(_runs(list(map(len, windows)))), *padded(places)

    def similarities(self, *feed: Any) -> Any:
        """As `SentenceEncoder.similarities`. The first half of the texts pairs with the second."""
        states, present = self._states(*feed), feed[-1]
        a, b = tf.split(self._pooled(states, present), 2)
        columns = [tf.reduce_sum(a * b, axis=1)]
        for tap, state in enumerate(states):
            gates = tf.sigmoid(
                tf.reduce_sum(state * self.variables["gates"][tap], axis=2)
            ) * tf.cast(present, tf.float32)
            best = best_cosines(tf.math.l2_normalize(state, axis=2), present)
            columns += both_sides(
                tf.reduce_sum(gates * best, axis=1) / tf.reduce_sum(gates, axis=1), self.directed
            )
        return tf.stack(columns, axis=1)

    def _pooled(self, states: list[Any], present: Any) -> Any:
        """As `Pooling.vector`, and of unit length."""
        tokens, real = states[-1], tf.cast(present, tf.float32)
        places, lengths = tf.cumsum(real, axis=1) * real, tf.reduce_sum(real, axis=1, keepdims=True)
        first = tf.minimum(self.bert.unpooled_tokens + 1.0, lengths)
        kept = tf.cast(places >= first, tf.float32)
        size = tf.reduce_sum(kept, axis=1, keepdims=True)
        weights = {
            "cls": tf.cast(places == first, tf.float32),
            "mean": kept / size,
            "mean_sqrt_len_tokens": kept / tf.sqrt(size),
            "weightedmean": kept * places / tf.reduce_sum(kept * places, axis=1, keepdims=True),
            "lasttoken": tf.cast(places == lengths, tf.float32),
        }

        def pooled(mode: str) -> Any:
            if mode == "max":
                return tf.reduce_max(tf.where(kept[..., None] > 0, tokens, -1e9), axis=1)
            return tf.reduce_sum(tokens * weights[mode][..., None], axis=1)

        x = tf.concat(list(map(pooled, self.bert.pooling.modes)), axis=1)
        for layer in self.bert.pooling.layers:
            if layer is None:
                x = tf.math.l2_normalize(x, axis=1)
            else:
                x = _ACTIVATIONS[layer.activation](x @ layer.weight + layer.bias)
        return tf.math.l2_normalize(x, axis=1)

    def _states(self, x: Any, *places: Any) -> list[Any]:
        windows, texts = _Layout(*places[:2]), _Layout(*places[2:])
        heads, size = self.bert.heads, self.bert.width // self.bert.heads
        blocked = tf.where(windows.present, 0.0, -1e4)[:, None, None, :]
        states = {}
        for number, layer in enumerate(self.frozen):
            split = tf.reshape(
                windows.pad(self._dense(number, "attend", x)), [*windows.shape, 3, heads, size]
            )
            queries, keys, values = tf.unstack(tf.transpose(split, [2, 0, 3, 1, 4]))
            attended = (
                tf.nn.softmax(tf.matmul(queries, keys, transpose_b=True) * size**-0.5 + blocked)
                @ values
            )
            attended = windows.pack(
                tf.reshape(tf.transpose(attended, [0, 2, 1, 3]), [-1, self.bert.width])
            )
            x = self._norm(x + self._dense(number, "mix", attended), *layer["mix_norm"])
            widened = tf.nn.gelu(self._dense(number, "widen", x))
            x = states[number] = self._norm(
                x + self._dense(number, "narrow", widened), *layer["narrow_norm"]
            )
        return [
            tf.reshape(texts.pad(states[tap]), [*texts.shape, self.bert.width])
            for tap in self.bert.taps
        ]

    def _dense(self, number: int, name: str, x: Any) -> Any:
        frozen, bias = self.frozen[number][name]

        @tf.custom_gradient
        def apply(x: Any, down: Any, up: Any) -> Any:
            weight = frozen + down @ up

            def gradient(above: Any) -> Any:
                for_down = tf.matmul(x, tf.matmul(above, up, transpose_b=True), transpose_a=True)
                for_up = tf.matmul(x @ down, above, transpose_a=True)
                return tf.matmul(above, weight, transpose_b=True), for_down, for_up

            return tf.nn.bias_add(x @ weight, bias), gradient

        return apply(
            x,
            *(
                tf.convert_to_tensor(self.variables[f"{number}/{name}/{half}"])
                for half in ("down", "up")
            ),
        )

    def _norm(self, x: Any, scale: Any, bias: Any) -> Any:
        def mean(values: Any) -> Any:
            return tf.reduce_mean(values, axis=1, keepdims=True)

        @tf.custom_gradient
        def apply(x: Any) -> Any:
            centred = x - mean(x)
            shrink = tf.math.rsqrt(mean(centred * centred) + self.bert.epsilon)
            unit = centred * shrink

            def gradient(above: Any) -> Any:
                scaled = above * scale
                return (scaled - mean(scaled) - unit * mean(scaled * unit)) * shrink

            return unit * scale + bias, gradient

        return apply(x)


def _runs(lengths: list[int]) -> list[np.ndarray]:
    return np.split(np.arange(sum(lengths)), np.cumsum(lengths)[:-1])


class _Layout:
    """Moves rows between the packed and a padded order. Each way is the other's gradient."""

    def __init__(self, tokens: Any, present: Any) -> None:
        self.present, self.shape = present, tf.unstack(tf.shape(tokens))
        self._tokens = tf.reshape(tokens, [-1])
        places = tf.where(tf.reshape(present, [-1]))[:, 0]
        self._places = tf.gather(
            places, tf.math.invert_permutation(tf.gather(self._tokens, places))
        )
        self._real = tf.cast(tf.reshape(present, [-1, 1]), tf.float32)

    def pad(self, packed: Any) -> Any:
        @tf.custom_gradient
        def apply(x: Any) -> Any:
            return tf.gather(x, self._tokens), lambda above: tf.gather(above, self._places)

        return apply(packed)

    def pack(self, padded_rows: Any) -> Any:
        @tf.custom_gradient
        def apply(x: Any) -> Any:
            return tf.gather(
                x, self._places
            ), lambda above: tf.gather(above, self._tokens) * self._real

        return apply(padded_rows)
