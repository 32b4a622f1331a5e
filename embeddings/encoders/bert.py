"""A BERT-family model's weights and tokeniser, in one shape for every member of the family."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.embeddings.encoders.checkpoint import RowsOnDemand, as_floats, stored_tensors
from assin_sts.embeddings.encoders.files import EncoderFiles
from assin_sts.embeddings.encoders.layout import FAMILY, model_type
from assin_sts.embeddings.encoders.pooling import Pooling
from assin_sts.embeddings.encoders.tokeniser import Tokeniser
from assin_sts.errors import AssinError

_RENAMES = {
    r"^(bert|roberta|distilbert)\.": "",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
    r"^transformer\.": "encoder.",
    r"attention\.q_lin": "attention.self.query",
    r"attention\.k_lin": "attention.self.key",
    r"attention\.v_lin": "attention.self.value",
    r"attention\.out_lin": "attention.output.dense",
    r"sa_layer_norm": "attention.output.LayerNorm",
    r"ffn\.lin1": "intermediate.dense",
    r"ffn\.lin2": "output.dense",
    r"output_layer_norm": "output.LayerNorm",
}
DENSE = {
    "attend": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "widen": ("intermediate.dense",),
    "narrow": ("output.dense",),
}
NORMS = {"mix_norm": "attention.output.LayerNorm", "narrow_norm": "output.LayerNorm"}
_Stored = list[tuple[Any, Any]]  # weights and biases, as the file has them
# By name: an (inputs, outputs) matrix or a scale, and a bias.
Layer = dict[str, tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Tokens:
    """A text's tokens. One that is longer than the model's limit is read in several windows."""

    windows: list[list[int]]
    # Each token's characters; (0, 0) for the model's own marks and its prompt.
    spans: list[tuple[int, int]]


class Bert:
    def __init__(self, files: EncoderFiles) -> None:
        self.files = files
        try:
            self._read(files.settings("config.json"))
        except (ValueError, KeyError, TypeError) as error:
            raise AssinError("encoder_unreadable", name=files.name, error=error) from None

    def _read(self, config: dict[str, Any]) -> None:
        kind = model_type(self.files.name, config)
        weights = {
            common_name(name): tensor
            for name, tensor in stored_tensors(weight_files(self.files)).items()
        }

        def part(prefix: str, *names: str) -> _Stored:
            return [
                (weights[f"{prefix}{name}.weight"], weights[f"{prefix}{name}.bias"])
                for name in names
            ]

        self.heads: int = config.get("num_attention_heads") or config["n_heads"]
        self.epsilon: float = config.get("layer_norm_eps", 1e-12)
        self._layers = [
            {name: part(f"encoder.layer.{i}.", *names) for name, names in DENSE.items()}
            | {name: part(f"encoder.layer.{i}.", norm) for name, norm in NORMS.items()}
            for i in range(config.get("num_hidden_layers") or config["n_layers"])
        ]
        self.words = RowsOnDemand(weights["embeddings.word_embeddings.weight"])
        segment = as_floats(weights.get("embeddings.token_type_embeddings.weight", [0]))[0]
        self.places = (
            as_floats(weights["embeddings.position_embeddings.weight"])[FAMILY[kind] :] + segment
        )
        self.norm = _joined(part("embeddings.", "LayerNorm"))
        self.width: int = self.words.width
        self.positions = len(self.places)
        limit = self.files.settings("sentence_bert_config.json").get("max_seq_length")
        if not limit and self.files.lookup_version > 2:
            limit = self.files.settings("tokenizer_config.json").get("model_max_length")
        self.limit: int = int(min(limit or self.positions, self.positions))
        self.pooling = Pooling(self.files, self.width)
        self._tokeniser = Tokeniser(self.files)

    @cached_property
    def layers(self) -> list[Layer]:
        return [{name: _joined(stored) for name, stored in layer.items()} for layer in self._layers]

    @property
    def taps(self) -> list[int]:
        return taps_of(len(self._layers))

    @cached_property
    def unpooled_tokens(self) -> int:
        """The number of tokens at the start of a text that the pooling leaves out."""
        is_left_out = self.pooling.prompt and not self.pooling.pools_prompt
        return len(self.tokenise([""])[0].spans) - 1 if is_left_out else 0

    def tokenise(self, texts: Sequence[str]) -> list[Tokens]:
        tokens, prompt = [], self.pooling.prompt
        for ids, offsets in self._tokeniser.encode(
            [prompt + text for text in texts] if prompt else texts
        ):
            spans, size = offsets[1:-1], self.limit - 2
            if prompt:
                spans = [
                    (max(start - len(prompt), 0), max(end - len(prompt), 0)) for start, end in spans
                ]
            starts = range(0, max(len(spans), 1), size)
            windows = [[ids[0], *ids[1:-1][i : i + size], ids[-1]] for i in starts]
            tokens.append(
                Tokens(windows, [s for i in starts for s in [(0, 0), *spans[i : i + size], (0, 0)]])
            )
        return tokens

    def embed(self, windows: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
        """The first layer's input for the windows' tokens, end to end, and their places once
        padded.
        """
        lengths = np.array([len(window) for window in windows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        x = self.words.take(np.concatenate(windows)) + self.places[np.nonzero(mask)[1]]
        x -= x.mean(axis=1, keepdims=True)
        x /= np.sqrt((x * x).mean(axis=1, keepdims=True) + self.epsilon)
        return x * self.norm[0] + self.norm[1], mask


def taps_of(depth: int) -> list[int]:
    """The layers whose token vectors are compared: a third of the way up, two thirds, and
    the last.
    """
    return [max(0, depth * third // 3 - 1) for third in (1, 2, 3)]


def _joined(stored: _Stored) -> tuple[np.ndarray, np.ndarray]:
    weight, bias = (
        np.concatenate(list(map(as_floats, parts))) for parts in zip(*stored, strict=True)
    )
    return np.ascontiguousarray(weight.T), bias


def weight_files(files: EncoderFiles) -> list[Path]:
    return [
        path
        for name, path in files.paths.items()
        if re.fullmatch(r"[^/]+\.(safetensors|bin)", name)
    ]


def common_name(name: str) -> str:
    """A tensor's name as BERT has it."""
    for pattern, new in _RENAMES.items():
        name = re.sub(pattern, new, name)
    return name
