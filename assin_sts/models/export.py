"""Write a model's encoder as a folder that sentence-transformers loads."""

import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from assin_sts.embeddings.encoders.checkpoint import stored_tensors
from assin_sts.embeddings.encoders.files import EncoderFiles
from assin_sts.embeddings.encoders.layout import MODULES, USUAL_POOLING, WEIGHTS
from assin_sts.embeddings.encoders.sentence_encoder import SentenceEncoder
from assin_sts.embeddings.encoders.transformer import common_name, weight_files
from assin_sts.errors import AssinError
from assin_sts.models.folder import check_destination
from assin_sts.models.model import Model
from assin_sts.runtime.atomic import staged, write_json
from assin_sts.runtime.notices import notice, warn


def export_encoder(model: Model, folder: Path) -> None:
    if (encoder := model.network.token_encoder) is None:
        raise AssinError("nothing_to_export", name=model.network.name)
    check_destination(folder)
    files, replaced = encoder.transformer.files, weight_files(encoder.transformer.files)
    with staged(folder) as draft:
        for name, path in files.paths.items():
            if path not in replaced and not name.endswith(".index.json"):
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, draft / name)
        save_file(_merged_weights(encoder), draft / WEIGHTS[0], {"format": "pt"})
        _write_steps(encoder, draft)
        _name_the_tokeniser(files, draft)
    if encoder.ignore_case:
        warn("export_reads_case")
    notice("encoder_exported", folder=folder)


def _merged_weights(encoder: SentenceEncoder) -> dict[str, np.ndarray]:
    """The checkpoint under its own names, with the adapter added to each dense layer."""
    transformer = encoder.transformer
    return {
        name: np.array(stored[:])
        if len(stored.shape) != 2
        else np.ascontiguousarray(transformer.tensor(common_name(name), encoder.tuning))
        for name, stored in stored_tensors(weight_files(transformer.files)).items()
        if not name.endswith("position_ids")
    }


def _write_steps(encoder: SentenceEncoder, folder: Path) -> None:
    """The steps after the transformer. The last one gives vectors of length 1, as `encode` does."""
    transformer = encoder.transformer
    steps = [(step["type"], step["path"]) for step in transformer.files.settings(MODULES)]
    if not steps:
        steps = [
            ("sentence_transformers.models.Transformer", ""),
            ("sentence_transformers.models.Pooling", USUAL_POOLING),
        ]
        pooling = {
            "word_embedding_dimension": transformer.width,
            "pooling_mode": transformer.pooling.modes[0],
        }
        write_json(folder / USUAL_POOLING / "config.json", pooling)
    steps.append(("sentence_transformers.models.Normalize", f"{len(steps)}_Normalize"))
    modules = [
        {"idx": n, "name": str(n), "path": path, "type": kind}
        for n, (kind, path) in enumerate(steps)
    ]
    write_json(folder / MODULES, modules)
    settings = {
        "max_seq_length": transformer.limit,
        "do_lower_case": transformer.pooling.lower_case or encoder.ignore_case,
    }
    write_json(folder / "sentence_bert_config.json", settings)


def _name_the_tokeniser(files: EncoderFiles, folder: Path) -> None:
    """Without this file, transformers infers the tokeniser from the architecture, and MiniLM's is
    not BERT's.
    """
    if "tokenizer.json" in files.paths and "tokenizer_config.json" not in files.paths:
        padding = files.settings("tokenizer.json").get("padding") or {}
        settings = {
            "tokenizer_class": "PreTrainedTokenizerFast",
            "pad_token": padding.get("pad_token", "[PAD]"),
        }
        write_json(folder / "tokenizer_config.json", settings)
