"""How an encoder reads pairs while it is tuned: a frozen model with a low-rank adapter (LoRA).

Each reader is the PyTorch counterpart of a class that scores through ONNX Runtime.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from assin_sts.embeddings.encoders.cross_encoder import CrossEncoder, summary_parts
from assin_sts.embeddings.encoders.pooling import pooled
from assin_sts.embeddings.encoders.pytorch import Layers, torch
from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder
from assin_sts.runtime.weights import Weights
from assin_sts.text.pairs import Pairs
from assin_sts.training.loop import dropped

_ACTIVATIONS = {"Identity": torch.nn.Identity(), "Tanh": torch.tanh, "ReLU": torch.relu}
normalize = torch.nn.functional.normalize


def _has_fast_bfloat16(device: Any) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


class Reader(ABC):
    frozen_share: ClassVar[float] = 0.0  # of the layers, from the lowest up
    # Of the first readout's ridge regression, for each pair that it is fitted on.
    penalty: ClassVar[float]

    def __init__(self, base: SentenceEncoder, directed: bool, rank: int, seed: int) -> None:
        self.base, self.directed = base, directed
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._layers = Layers(base.transformer).to(self.device)
        self._in_bfloat16 = _has_fast_bfloat16(self.device)
        self.parameters: dict[str, Any] = {}
        random, dense = np.random.default_rng(seed), self._layers.dense_layers()
        for place, (name, layer) in enumerate(dense.items()):
            if self._in_bfloat16:
                layer.bfloat16()
            if place >= self.frozen_share * len(dense):
                self._adapt(name, layer, rank, random)

    def _adapt(self, name: str, layer: Any, rank: int, random: np.random.Generator) -> None:
        inputs = layer.in_features
        down = self.parameter(f"{name}/down", random.normal(0, inputs**-0.5, (inputs, rank)))
        up = self.parameter(f"{name}/up", np.zeros((rank, layer.out_features)))
        layer.register_forward_hook(lambda _, given, output: output + given[0] @ down @ up)

    def tensor(self, values: np.ndarray) -> Any:
        return torch.tensor(np.asarray(values), dtype=torch.float32, device=self.device)

    def parameter(self, name: str, start: np.ndarray) -> Any:
        self.parameters[name] = self.tensor(start).requires_grad_()
        return self.parameters[name]

    def export(self) -> Weights:
        return {
            name: value.numpy(force=True).astype(np.float16)
            for name, value in self.parameters.items()
        }

    def _run(self, words: np.ndarray, mask: np.ndarray, segments: np.ndarray) -> list[Any]:
        inputs = self.tensor(words), self.tensor(mask).long(), self.tensor(segments).long()
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._in_bfloat16):
            return [output.float() for output in self._layers(*inputs)]

    @abstractmethod
    def read(self, pairs: Pairs, rows: np.ndarray, dropout: float = 0) -> Any:
        """A row of values for each of `rows`. They seed any random choice, so that a resumed run
        repeats it.
        """


class Apart(Reader):
    """As `SentenceEncoder.similarities`."""

    penalty = 0.15

    def __init__(self, base: SentenceEncoder, directed: bool, rank: int, seed: int) -> None:
        super().__init__(base, directed, rank, seed)
        self._gates = self.parameter("gates", np.zeros((3, base.transformer.width)))

    def read(self, pairs: Pairs, rows: np.ndarray, dropout: float = 0) -> Any:
        texts = self.base.tokenise([pairs.texts[i] for i in (*pairs.a[rows], *pairs.b[rows])])
        words, mask = self.base.transformer.padded([one for text in texts for one in text.windows])
        *taps, _ = self._run(dropped([words], dropout, rows)[0], mask, np.zeros_like(mask))
        lengths = [len(text.spans) for text in texts]
        # Each text's windows, end to end, as (tokens, taps, width).
        states = torch.stack(taps, dim=2)[self.tensor(mask).bool()].split(lengths)
        a, b = self._vectors([state[:, -1] for state in states]).chunk(2)
        return torch.column_stack([(a * b).sum(1), self._coverages(states)])

    def _vectors(self, texts: list[Any]) -> Any:
        """As `Pooling.vector`, and of unit length."""
        pooling, skipped = self.base.transformer.pooling, self.base.transformer.unpooled_tokens

        def pool(mode: str, tokens: Any) -> Any:
            if mode == "max":
                return tokens[min(skipped, len(tokens) - 1) :].amax(0)
            # Every other mode is a weighted sum, and pooling the identity matrix gives its weights.
            return self.tensor(pooled(mode, np.eye(len(tokens)), skipped)) @ tokens

        x = torch.stack([torch.cat([pool(mode, text) for mode in pooling.modes]) for text in texts])
        for layer in pooling.layers:
            if layer is None:
                x = normalize(x)
            else:
                x = x @ self.tensor(layer.weight) + self.tensor(layer.bias)
                x = _ACTIVATIONS[layer.activation](x)
        return normalize(x)

    def _coverages(self, texts: list[Any]) -> Any:
        """The first half of the texts pairs with the second."""
        pad = torch.nn.utils.rnn.pad_sequence
        states = pad(texts, batch_first=True).transpose(1, 2)  # (texts, taps, tokens, width)
        real = pad([text.new_ones(len(text)) for text in texts], batch_first=True)[:, None]
        weights = torch.sigmoid((states * self._gates[:, None]).sum(3)) * real
        (a, b), (in_a, in_b) = normalize(states, dim=3).chunk(2), real.bool().chunk(2)
        cosines = (a @ b.mT).masked_fill(~(in_a[..., None] & in_b[:, :, None]), -1)
        best = torch.cat([cosines.amax(3), cosines.amax(2)])
        sides = torch.stack(((weights * best).sum(2) / weights.sum(2)).chunk(2), dim=2)
        return (sides if self.directed else sides.sort().values).flatten(1)


class Together(Reader):
    """As `CrossEncoder.summaries`. Unless `directed`, each pair is read in a random order."""

    frozen_share = 1 / 3
    penalty = 0.02

    def read(self, pairs: Pairs, rows: np.ndarray, dropout: float = 0) -> Any:
        sides = np.stack([pairs.a[rows], pairs.b[rows]])
        if not self.directed:
            sides = np.random.default_rng(rows).permuted(sides, axis=0)
        encoder = CrossEncoder(self.base, {})
        windows = encoder.windows(Pairs.of(*([pairs.texts[i] for i in side] for side in sides)))
        words, mask, segments = encoder.inputs([one for own in windows for one in own])
        *_, top, logits = self._run(dropped([words], dropout, rows)[0], mask, segments)
        summaries = torch.cat(summary_parts(top, self.tensor(mask), logits), dim=1)
        return torch.stack([own.mean(0) for own in summaries.split(list(map(len, windows)))])
