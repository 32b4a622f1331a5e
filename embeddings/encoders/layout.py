"""Which of a model's files an encoder needs, and which kinds of model it can run."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from assin_sts.errors import AssinError

# The first position number of each model type.
FAMILY = {"bert": 0, "distilbert": 0, "roberta": 2, "xlm-roberta": 2, "camembert": 2}
WEIGHTS = ("model.safetensors", "pytorch_model.bin")
MODULES, PROMPTS, USUAL_POOLING = "modules.json", "config_sentence_transformers.json", "1_Pooling"
_PLAIN_NAME = re.compile(r"\w[\w.-]*")


def read_settings(name: str, path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise AssinError("encoder_unreadable", name=name, error=f"{path.name}: {error}") from None


def model_type(name: str, config: dict[str, Any]) -> str:
    kind = config.get("model_type", "bert")
    is_plain = config.get("hidden_act", config.get("activation")) == "gelu"
    if (
        kind not in FAMILY
        or not is_plain
        or config.get("position_embedding_type", "absolute") != "absolute"
    ):
        raise AssinError("encoder_type", name=name, kind=kind, types=list(FAMILY))
    return str(kind)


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
        model_type(name, settings(first_of("config.json")))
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
