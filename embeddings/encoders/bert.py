"""The BERT family, whose layers are read here, so that they run with no framework."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from assin_sts.embeddings.encoders.files import EncoderFiles
from assin_sts.embeddings.encoders.layout import first_position, is_bert
from assin_sts.embeddings.encoders.transformer import Adapter, Transformer

DENSE = {
    "attend": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "widen": ("intermediate.dense",),
    "narrow": ("output.dense",),
}
NORMS = {"mix_norm": "attention.output.LayerNorm", "narrow_norm": "output.LayerNorm"}
Part = tuple[np.ndarray, np.ndarray]  # an (inputs, outputs) matrix or a scale, and a bias
_POSITIONS = "embeddings.position_embeddings.weight"
_SEGMENTS = "embeddings.token_type_embeddings.weight"


def open_transformer(files: EncoderFiles, graph: Path | None = None) -> Transformer:
    return (Bert if is_bert(files.settings("config.json")) else Transformer)(files, graph)


class Bert(Transformer):
    def __init__(self, files: EncoderFiles, graph: Path | None = None) -> None:
        super().__init__(files, graph)
        with self.reading():
            self.heads: int = self.config.get("num_attention_heads") or self.config["n_heads"]
            self.epsilon: float = self.config.get("layer_norm_eps", 1e-12)
            segment = self.tensor(_SEGMENTS, {})[0] if _SEGMENTS in self.tensors else 0
            self.places = self.tensor(_POSITIONS, {})[-self.positions :] + segment
            self.norm = self._part(["embeddings.LayerNorm"], {})

    def _count_positions(self) -> int:
        first = first_position(self.config, self.files.lookup_version)
        return int(self.tensors[_POSITIONS].shape[0] - first)

    def _part(self, names: Sequence[str], adapter: Adapter) -> Part:
        weight, bias = (
            np.concatenate([self.tensor(f"{name}.{kind}", adapter) for name in names])
            for kind in ("weight", "bias")
        )
        return np.ascontiguousarray(weight.T), bias

    def layers(self, adapter: Adapter) -> list[dict[str, Part]]:
        parts = DENSE | {part: (name,) for part, name in NORMS.items()}
        with self.reading():
            return [
                {
                    part: self._part([f"encoder.layer.{number}.{name}" for name in names], adapter)
                    for part, names in parts.items()
                }
                for number in range(self.depth)
            ]

    def embed(self, windows: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
        """As `padded`, for the first layer's input."""
        x, mask = self.padded(windows)
        x += self.places[: x.shape[1]]
        x -= x.mean(axis=2, keepdims=True)
        x /= np.sqrt((x * x).mean(axis=2, keepdims=True) + self.epsilon)
        return x * self.norm[0] + self.norm[1], mask


def migrated(tuning: Adapter) -> Adapter:
    """A model folder of version 1 has `3/attend/up` for the three layers of that part."""
    named = {}
    for key, array in tuning.items():
        number, _, rest = key.partition("/")
        part, _, half = rest.partition("/")
        if part not in DENSE:
            named[key] = array
            continue
        size = len(DENSE[part])
        pieces = np.split(array, size, axis=1) if half == "up" else [array] * size
        for name, piece in zip(DENSE[part], pieces, strict=True):
            named[f"encoder.layer.{number}.{name}/{half}"] = piece
    return named
