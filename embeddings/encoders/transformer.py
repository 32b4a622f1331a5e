"""What every encoder has, whatever its layers: tensors, a tokeniser, word vectors and pooling."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.embeddings.encoders.checkpoint import RowsOnDemand, as_floats, stored_tensors
from assin_sts.embeddings.encoders.files import EncoderFiles
from assin_sts.embeddings.encoders.pooling import Pooling
from assin_sts.embeddings.encoders.tokeniser import Tokeniser
from assin_sts.errors import AssinError
from assin_sts.resources.home import digest, home
from assin_sts.runtime.atomic import staged
from assin_sts.runtime.notices import notice

# A low-rank adapter. For a dense layer, the product of "<layer>/down" and "<layer>/up" is added to
# its weight.
Adapter = dict[str, np.ndarray]
_GRAPH_VERSION = 1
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


@dataclass(frozen=True)
class Tokens:
    """A text's tokens. One that is longer than the model's limit is read in several windows."""

    windows: list[list[int]]
    # Each token's characters; (0, 0) for the model's own marks and its prompt.
    spans: list[tuple[int, int]]


class Transformer:
    def __init__(self, files: EncoderFiles, graph: Path | None = None) -> None:
        """`graph` is a file that holds the value of the property of that name."""
        self.files, self._graph_file = files, graph
        with self.reading():
            self.config: dict[str, Any] = files.settings("config.json")
            stored = stored_tensors(weight_files(files))
            self.tensors = {common_name(name): tensor for name, tensor in stored.items()}
            self.depth: int = self.config.get("num_hidden_layers") or self.config["n_layers"]
            self.width: int = self.config.get("hidden_size") or self.config["dim"]
            self.words_name = max(
                (name for name, tensor in self.tensors.items() if len(tensor.shape) == 2),
                key=lambda name: (
                    self.tensors[name].shape[0] == self.config["vocab_size"],
                    "embed" in name,
                ),
            )
            self.words = RowsOnDemand(self.tensors[self.words_name])
            self.positions = self._count_positions()
            limit = files.settings("sentence_bert_config.json").get("max_seq_length")
            if not limit and files.lookup_version > 2:
                limit = files.settings("tokenizer_config.json").get("model_max_length")
            self.limit = int(min(limit or self.positions, self.positions))
            self.pooling = Pooling(files, self.width)
            self.tokeniser = Tokeniser(files)

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, TypeError) as error:
            raise AssinError("encoder_unreadable", name=self.files.name, error=error) from None

    def _count_positions(self) -> int:
        """Some models keep the positions up to their padding token's number for the padding."""
        reserved = (self.config.get("pad_token_id") or 0) + 1
        return int(self.config["max_position_embeddings"] - min(reserved, 4))

    @property
    def taps(self) -> list[int]:
        return taps_of(self.depth)

    def stored_name(self, name: str) -> str | None:
        """The key in `tensors` for a name in `transformers`, which may lack the model's prefix."""
        name = common_name(name)
        endings = (key for key in self.tensors if key.endswith(f".{name}"))
        return name if name in self.tensors else next(endings, None)

    def tensor(self, name: str, adapter: Adapter) -> np.ndarray:
        value, layer = as_floats(self.tensors[name]), name.removesuffix(".weight")
        if f"{layer}/up" not in adapter:
            return value
        down, up = (as_floats(adapter[f"{layer}/{half}"]) for half in ("down", "up"))
        return np.asarray(value + (down @ up).T)

    @cached_property
    def graph(self) -> bytes:
        """The layers in ONNX, without their weights. Exporting them takes PyTorch, so the cache
        keeps them, and so does a model folder.
        """
        if self._graph_file:
            return self._graph_file.read_bytes()
        key = digest("exported", _GRAPH_VERSION, self.files.describe()["files"])
        if (path := home() / "graphs" / f"{key}.onnx").exists():
            return path.read_bytes()
        from assin_sts.embeddings.encoders.pytorch import export

        notice("exporting_encoder", name=self.files.name)
        graph = export(self)
        with suppress(OSError), staged(path) as draft:  # a read-only cache only costs time
            draft.write_bytes(graph)
        return graph

    @cached_property
    def unpooled_tokens(self) -> int:
        """The number of tokens at the start of a text that the pooling leaves out."""
        is_left_out = self.pooling.prompt and not self.pooling.pools_prompt
        return len(self.tokenise([""])[0].spans) - 1 if is_left_out else 0

    def tokenise(self, texts: Sequence[str]) -> list[Tokens]:
        tokens, prompt = [], self.pooling.prompt
        for ids, offsets in self.tokeniser.encode(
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

    def padded(self, windows: Sequence[Any]) -> tuple[np.ndarray, np.ndarray]:
        """The word vectors as (windows, tokens, width), and which of these places are real."""
        lengths = np.array([len(window) for window in windows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        vectors = np.zeros((*mask.shape, self.words.width), dtype=np.float32)
        vectors[mask] = self.words.take(np.concatenate(windows))
        return vectors, mask


def taps_of(depth: int) -> list[int]:
    """The layers whose token vectors are compared: a third of the way up, two thirds, and
    the last.
    """
    return [max(0, depth * third // 3 - 1) for third in (1, 2, 3)]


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
