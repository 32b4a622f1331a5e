"""Which of a model's files an encoder needs, and which kinds of model it can run."""

import json
import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from assin_sts.errors import AssinError

_BERTS, _ROBERTAS = ("bert", "distilbert"), ("roberta", "xlm-roberta", "camembert")
WEIGHTS = ("model.safetensors", "pytorch_model.bin")
MODULES, PROMPTS, USUAL_POOLING = "modules.json", "config_sentence_transformers.json", "1_Pooling"
_PLAIN_NAME = re.compile(r"\w[\w.-]*")


def read_settings(name: str, path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise AssinError("encoder_unreadable", name=name, error=f"{path.name}: {error}") from None


def is_bert(config: dict[str, Any]) -> bool:
    """Such a model needs PyTorch only to be tuned, or to be a cross-encoder."""
    return (
        config.get("model_type", "bert") in (*_BERTS, *_ROBERTAS)
        and config.get("hidden_act", config.get("activation")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def first_position(config: dict[str, Any], version: int) -> int:
    """RoBERTa numbers its positions from one after the number of its padding token."""
    if config.get("model_type") not in _ROBERTAS:
        return 0
    return config.get("pad_token_id", 1) + 1 if version > 3 else 2


def check_pytorch() -> None:
    if not all(map(find_spec, ("torch", "transformers", "onnxscript"))):
        raise AssinError("pytorch_missing")


def _check_type(name: str, config: dict[str, Any]) -> None:
    if is_bert(config):
        return
    is_generative = any(
        kind.endswith(("CausalLM", "LMHeadModel")) for kind in config.get("architectures") or ()
    )
    has_sizes = {"hidden_size", "num_hidden_layers", "max_position_embeddings"} <= config.keys()
    if is_generative or config.get("is_encoder_decoder") or "auto_map" in config or not has_sizes:
        raise AssinError("encoder_type", name=name, kind=config.get("model_type"))
    check_pytorch()


def steps_of(modules: Any) -> list[tuple[str, str]]:
    """From modules.json: the kind and the folder of each step, such as `Dense` and `2_Dense`."""
    return [(module["type"].rpartition(".")[2], module["path"]) for module in modules]


def choose_files(
    name: str, exists: Callable[[str], bool], fetch: Callable[[str], Path], version: int
) -> list[str]:
    """Only small files are fetched, so a model of another type is refused before its weights are
    downloaded.
    """

    def first_of(*options: str) -> str:
        for file in options:
            if all(map(_PLAIN_NAME.fullmatch, file.split("/"))) and exists(file):
                return file
        raise AssinError("encoder_lacks_file", name=name, files=" or ".join(options))

    def settings(file: str) -> Any:
        return read_settings(name, fetch(file))

    try:
        _check_type(name, settings(first_of("config.json")))
        weights = first_of(*WEIGHTS, *(f"{file}.index.json" for file in WEIGHTS))
        shards = [] if weights in WEIGHTS else sorted(set(settings(weights)["weight_map"].values()))
        chosen = [
            "config.json",
            weights,
            *map(first_of, shards),
            first_of("tokenizer.json", "vocab.txt"),
        ]
        optional = [
            "tokenizer_config.json",
            "sentence_bert_config.json",
            f"{USUAL_POOLING}/config.json",
        ]
        chosen += filter(exists, optional + [MODULES, PROMPTS] * (version > 1))
        for kind, folder in steps_of(settings(MODULES)) if MODULES in chosen else ():
            if kind in ("Pooling", "Dense"):
                chosen.append(first_of(f"{folder}/config.json"))
            if kind == "Dense":
                chosen.append(first_of(*(f"{folder}/{file}" for file in WEIGHTS)))
    except (KeyError, TypeError, AttributeError) as error:
        raise AssinError("encoder_unreadable", name=name, error=repr(error)) from None
    return list(dict.fromkeys(chosen))
