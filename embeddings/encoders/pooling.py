"""The steps that sentence-transformers puts around a transformer: a prompt, pooling, and layers
after the pooling.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from assin_sts.embeddings.encoders.checkpoint import as_floats, stored_tensors
from assin_sts.embeddings.encoders.files import EncoderFiles
from assin_sts.embeddings.encoders.layout import MODULES, PROMPTS, USUAL_POOLING, WEIGHTS, steps_of
from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.runtime.notices import warn

# Each mode with its older key in the settings, in the order in which their vectors are joined.
_MODES = {
    "cls": "cls_token",
    "max": "max_tokens",
    "mean": "mean_tokens",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean": "weightedmean_tokens",
    "lasttoken": "lasttoken",
}
_ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Identity": lambda x: x,
    "Tanh": np.tanh,
    "ReLU": lambda x: np.maximum(x, 0),
}


class Dense(NamedTuple):
    weight: np.ndarray  # (inputs, outputs)
    bias: np.ndarray
    activation: str


class Pooling:
    """`training/readers.py` has the same steps in PyTorch."""

    def __init__(self, files: EncoderFiles, width: int) -> None:
        self._files = files
        steps = steps_of(files.settings(MODULES))
        folder = next((folder for kind, folder in steps if kind == "Pooling"), USUAL_POOLING)
        settings = files.settings(f"{folder}/config.json")
        self.modes = _modes(settings)
        self.layers: list[Dense | None] = []  # None scales the vector to length 1
        self.prompt, self.pools_prompt, self.lower_case = "", True, False
        if files.lookup_version == 1:
            self.modes = ["cls" if "cls" in self.modes else "mean"]
        else:
            self.pools_prompt = settings.get("include_prompt", True)
            self.lower_case = bool(files.settings("sentence_bert_config.json").get("do_lower_case"))
            self._read_prompt()
            self._read_layers(steps)
            if files.settings(PROMPTS).get("truncate_dim"):
                warn("encoder_part_unused", name=files.name, part="truncate_dim")
        self.width = len(self.vector(np.zeros((1, width), np.float32)))

    def _read_prompt(self) -> None:
        settings = self._files.settings(PROMPTS)
        prompts = {
            name: prompt for name, prompt in (settings.get("prompts") or {}).items() if prompt
        }
        self.prompt = prompts.get(settings.get("default_prompt_name"), "")
        if prompts and not self.prompt:
            warn("encoder_prompts_unused", name=self._files.name, prompts=list(prompts))

    def _read_layers(self, steps: list[tuple[str, str]]) -> None:
        for kind, folder in steps:
            if kind == "Normalize":
                self.layers.append(None)
            elif kind == "Dense" and (layer := self._dense(folder)):
                self.layers.append(layer)
            elif kind not in ("Transformer", "Pooling", "Dropout"):
                warn("encoder_part_unused", name=self._files.name, part=folder or kind)

    def _dense(self, folder: str) -> Dense | None:
        settings, paths = self._files.settings(f"{folder}/config.json"), self._files.paths
        activation = settings.get("activation_function", "Tanh").rpartition(".")[2]
        if activation not in _ACTIVATIONS:
            return None
        if settings.get("use_residual"):
            warn("encoder_part_unused", name=self._files.name, part=f"{folder}: use_residual")
        tensors = stored_tensors(
            paths[name] for file in WEIGHTS if (name := f"{folder}/{file}") in paths
        )
        weight = as_floats(tensors["linear.weight"])
        return Dense(
            weight.T, as_floats(tensors.get("linear.bias", np.zeros(len(weight)))), activation
        )

    def vector(self, tokens: np.ndarray, skipped: int = 0) -> np.ndarray:
        """One text's vector. The first `skipped` tokens belong to a prompt that is not pooled."""
        x = np.concatenate([pooled(mode, tokens, skipped) for mode in self.modes])
        for layer in self.layers:
            x = (
                unit_rows(x)
                if layer is None
                else _ACTIVATIONS[layer.activation](x @ layer.weight + layer.bias)
            )
        return x


def pooled(mode: str, tokens: np.ndarray, skipped: int) -> Any:
    kept = tokens[min(skipped, len(tokens) - 1) :]
    places = np.arange(len(tokens) - len(kept), len(tokens), dtype=np.float32) + 1
    ways: dict[str, Callable[[], Any]] = {
        "cls": lambda: kept[0],
        "max": lambda: kept.max(axis=0),
        "mean": lambda: kept.mean(axis=0),
        "mean_sqrt_len_tokens": lambda: kept.sum(axis=0) / len(kept) ** 0.5,
        "weightedmean": lambda: places @ kept / places.sum(),
        "lasttoken": lambda: kept[-1],
    }
    return ways[mode]()


def _modes(settings: dict[str, Any]) -> list[str]:
    named = settings.get("pooling_mode") or [
        mode for mode, key in _MODES.items() if settings.get(f"pooling_mode_{key}")
    ]
    return [named] if isinstance(named, str) else list(named) or ["mean"]
