"""A BERT-family model's weights and tokeniser, in one shape for every member of the family."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.embeddings.encoders.files import EncoderFiles
from assin_sts.embeddings.encoders.tokeniser import Tokeniser
from assin_sts.embeddings.encoders.torch_file import read_torch_file
from assin_sts.errors import AssinError

# The first position number of each model type.
_FAMILY = {"bert": 0, "distilbert": 0, "roberta": 2, "xlm-roberta": 2, "camembert": 2}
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
_NORMS = {"mix_norm": "attention.output.LayerNorm", "narrow_norm": "output.LayerNorm"}
_Stored = list[tuple[np.ndarray, np.ndarray]]  # weights and biases, as the file has them
Layer = dict[str, tuple[np.ndarray, np.ndarray]]  # by name: an (inputs, outputs) matrix or a scale, and a bias


@dataclass(frozen=True)
class Tokens:
    """A text's tokens. One that is longer than the model's limit is read in several windows."""

    windows: list[list[int]]
    spans: list[tuple[int, int]]  # each token's characters; (0, 0) for the model's own marks


class Bert:
    def __init__(self, files: EncoderFiles) -> None:
        self.files = files
        try:
            self._read(files.settings("config.json"))
        except (ValueError, KeyError, TypeError) as error:
            raise AssinError("encoder_unreadable", name=files.name, error=error) from None

    def _read(self, config: dict[str, Any]) -> None:
        kind = config.get("model_type", "bert")
        plain = config.get("hidden_act", config.get("activation")) == "gelu"
        if kind not in _FAMILY or not plain or config.get("position_embedding_type", "absolute") != "absolute":
            raise AssinError("encoder_type", name=self.files.name, kind=kind, types=list(_FAMILY))
        weights = {_renamed(name): array for name, array in _read_weights(self.files.paths).items()}

        def part(prefix: str, *names: str) -> _Stored:
            return [(weights[f"{prefix}{name}.weight"], weights[f"{prefix}{name}.bias"]) for name in names]

        self.heads: int = config.get("num_attention_heads") or config["n_heads"]
        self.epsilon: float = config.get("layer_norm_eps", 1e-12)
        self._layers = [
            {name: part(f"encoder.layer.{i}.", *names) for name, names in DENSE.items()}
            | {name: part(f"encoder.layer.{i}.", norm) for name, norm in _NORMS.items()}
            for i in range(config.get("num_hidden_layers") or config["n_layers"])
        ]
        self._words = weights["embeddings.word_embeddings.weight"]
        segment = weights.get("embeddings.token_type_embeddings.weight", [0])[0]
        self._positions = weights["embeddings.position_embeddings.weight"][_FAMILY[kind] :] + segment
        self._norm = _joined(part("embeddings.", "LayerNorm"))
        self.width: int = self._words.shape[1]
        self.positions = len(self._positions)
        limit = self.files.settings("sentence_bert_config.json").get("max_seq_length") or self.positions
        self.limit: int = min(limit, self.positions)
        pooling = self.files.settings("1_Pooling/config.json")
        self.pools_first = bool(pooling.get("pooling_mode_cls_token")) or pooling.get("pooling_mode") == "cls"
        self._tokeniser = Tokeniser(self.files)

    @cached_property
    def layers(self) -> list[Layer]:
        return [{name: _joined(stored) for name, stored in layer.items()} for layer in self._layers]

    @property
    def taps(self) -> list[int]:
        """The layers whose token vectors are compared: a third of the way up, two thirds, and the last."""
        return [max(0, len(self._layers) * third // 3 - 1) for third in (1, 2, 3)]

    def tokenise(self, texts: Sequence[str]) -> list[Tokens]:
        tokens = []
        for ids, offsets in self._tokeniser.encode(texts):
            spans, size = offsets[1:-1], self.limit - 2
            starts = range(0, max(len(spans), 1), size)
            windows = [[ids[0], *ids[1:-1][i : i + size], ids[-1]] for i in starts]
            tokens.append(Tokens(windows, [s for i in starts for s in [(0, 0), *spans[i : i + size], (0, 0)]]))
        return tokens

    def embed(self, windows: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
        """The first layer's input for the windows' tokens, end to end, and their places once padded."""
        lengths = np.array([len(window) for window in windows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        x = self._words[np.concatenate(windows)].astype(np.float32) + self._positions[np.nonzero(mask)[1]]
        x -= x.mean(axis=1, keepdims=True)
        x /= np.sqrt((x * x).mean(axis=1, keepdims=True) + self.epsilon)
        return x * self._norm[0] + self._norm[1], mask


def _joined(stored: _Stored) -> tuple[np.ndarray, np.ndarray]:
    weight, bias = map(np.concatenate, zip(*stored, strict=True))
    return weight.T.astype(np.float32, order="C"), bias.astype(np.float32)


def _renamed(name: str) -> str:
    for pattern, new in _RENAMES.items():
        name = re.sub(pattern, new, name)
    return name


def _read_weights(paths: dict[str, Path]) -> dict[str, np.ndarray]:
    if "model.safetensors" not in paths:
        return read_torch_file(paths["pytorch_model.bin"])
    # Mapped by hand, since the library copies: four fifths of the file are words that are never read.
    data = np.asarray(np.memmap(paths["model.safetensors"], dtype=np.uint8, mode="r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    weights = {}
    for name, tensor in json.loads(data[8:start].tobytes()).items():
        kind = tensor.get("dtype")
        if kind in ("F32", "F16", "BF16"):
            values = data[start + tensor["data_offsets"][0] : start + tensor["data_offsets"][1]]
            if kind == "BF16":
                values = values.view("<u2").astype("<u4") << 16
            weights[name] = values.view("<f2" if kind == "F16" else "<f4").reshape(tensor["shape"])
    return weights
