"""The tower of de Souza et al. (2020): a BiLSTM over frozen word vectors."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from assin_sts.embeddings.provider import EmbeddingProvider
from assin_sts.embeddings.words.vectors import number_tokens
from assin_sts.models.architectures.network import Defaults, Network
from assin_sts.models.heads import merged
from assin_sts.runtime.weights import Weights, under
from assin_sts.text.normalisation import tokenise
from assin_sts.text.pairs import Pairs

UNITS = 300
INPUT_SIZE = 0.5  # the root mean square of a word vector's values
_DEFAULTS = Defaults("paper", 70, patience=5, tune=False, units=UNITS, dropout=0.2)
_BATCH = 256
_TOWER_DEVIATION = 0.3  # the standard deviation of a unit's output in a trained tower


class BiLstm(Network):
    name = "bilstm"
    needs = ("vectors",)
    trainer = "assin_sts.training.bilstm"
    defaults: ClassVar = {
        "regression": _DEFAULTS,
        "threshold": _DEFAULTS,
        "entailment": _DEFAULTS.for_entailment("direction,hypernyms"),
    }
    tune_choices = (False,)
    pretrained = False
    seconds_per_word = 1.4e-4

    @classmethod
    def untrained_weights(cls, provider: EmbeddingProvider, seed: int) -> Weights:
        random, inputs = np.random.default_rng(seed), provider.vectors.dimensions
        weights = {"input_scale": np.array([INPUT_SIZE * inputs**0.5])}
        for way in ("forward", "backward"):
            weights[f"{way}/kernel"] = random.normal(0, inputs**-0.5, (inputs, 4 * UNITS))
            weights[f"{way}/recurrent_kernel"] = random.normal(
                0, (4 * UNITS) ** -0.5, (UNITS, 4 * UNITS)
            )
            weights[f"{way}/bias"] = np.zeros(4 * UNITS)
        return {name: array.astype(np.float32) for name, array in weights.items()}

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        words, sequences = number_tokens(map(tokenise, texts))
        inputs = self.provider.vectors.directions(words) * self.weights["input_scale"]
        forward = _run(under("forward", self.weights), inputs, sequences)
        backward = _run(
            under("backward", self.weights), inputs, [tokens[::-1] for tokens in sequences]
        )
        return np.hstack([forward, backward])

    def head_only_signals(self, parts: Sequence[Pairs]) -> list[np.ndarray]:
        """Both towers are standardised together, and then merged as in the published head."""
        signals = [self.comparison(pairs).astype(np.float32) for pairs in parts]
        towers = np.vstack(np.split(signals[0], 2, axis=1))
        mean, gain = np.tile(towers.mean(axis=0), 2), np.tile(1 / (towers.std(axis=0) + 1e-4), 2)
        return [merged((x - mean) * gain * _TOWER_DEVIATION, self.directed) for x in signals]

    def word_vectors(self, text: str) -> tuple[list[str], np.ndarray]:
        tokens = list(tokenise(text))
        return tokens, self.provider.vectors.directions(tokens)

    def known_words(self, text: str) -> dict[str, bool]:
        return self.provider.vectors.knows(tokenise(text))


def _run(weights: Weights, inputs: np.ndarray, sequences: list[np.ndarray]) -> np.ndarray:
    """Each unit's greatest output over a sequence. The gates are in Keras's order: i, f, c, o."""
    projected = inputs @ weights["kernel"] + weights["bias"]
    units = len(weights["recurrent_kernel"])
    pooled = np.zeros((len(sequences), units), dtype=np.float32)
    order = sorted(
        (i for i, tokens in enumerate(sequences) if len(tokens)), key=lambda i: -len(sequences[i])
    )
    for start in range(0, len(order), _BATCH):
        rows = order[start : start + _BATCH]
        state = memory = np.zeros((len(rows), units), dtype=np.float32)
        greatest = np.full_like(state, -1)
        for step in range(len(sequences[rows[0]])):
            tokens = [sequences[row][step] for row in rows if step < len(sequences[row])]
            live = len(tokens)
            i, f, c, o = np.split(
                projected[tokens] + state[:live] @ weights["recurrent_kernel"], 4, axis=1
            )
            memory = _sigmoid(f) * memory[:live] + _sigmoid(i) * np.tanh(c)
            state = _sigmoid(o) * np.tanh(memory)
            np.maximum(greatest[:live], state, out=greatest[:live])
        pooled[rows] = greatest
    return pooled


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * x)
