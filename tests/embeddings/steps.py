"""The tiny RoBERTa, with each of the steps that a sentence-transformers model can have
around it.
"""

import json
import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

ENCODERS = Path(__file__).parent.parent / "fixtures" / "encoders"
PROMPT = {"prompts": {"query": "busca, "}, "default_prompt_name": "query"}
VARIANTS = {
    "dense": {"pooling": ["cls_token"], "dense": True},
    "max": {"pooling": ["max_tokens"]},
    "joined": {
        "pooling": ["mean_tokens", "mean_sqrt_len_tokens", "weightedmean_tokens", "lasttoken"]
    },
    "prompt": {"prompts": PROMPT},
    "unpooled prompt": {"prompts": PROMPT, "include_prompt": False},
    "lower case": {"lower": True},
}


def write_variant(name, folder):
    variant, steps = VARIANTS[name], {"": "Transformer", "1_Pooling": "Pooling"}
    shutil.copytree(ENCODERS / "roberta", folder)
    modes = {f"pooling_mode_{mode}": True for mode in variant.get("pooling", ["mean_tokens"])}
    pooling = {"word_embedding_dimension": 16, "pooling_mode_mean_tokens": False} | modes
    files = {
        "tokenizer_config.json": {
            "tokenizer_class": "PreTrainedTokenizerFast",
            "pad_token": "[PAD]",
            "sep_token": "[SEP]",
        },
        "sentence_bert_config.json": {
            "max_seq_length": 64,
            "do_lower_case": variant.get("lower", False),
        },
        "config_sentence_transformers.json": variant.get("prompts", {}),
        "1_Pooling/config.json": pooling | {"include_prompt": variant.get("include_prompt", True)},
    }
    if variant.get("dense"):
        steps |= {"2_Dense": "Dense", "3_Normalize": "Normalize"}
        activation = "torch.nn.modules.activation.Tanh"
        files["2_Dense/config.json"] = {
            "in_features": 16,
            "out_features": 6,
            "activation_function": activation,
        }
    files["modules.json"] = [
        {"idx": i, "name": str(i), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for i, (path, kind) in enumerate(steps.items())
    ]
    for file, content in files.items():
        (folder / file).parent.mkdir(exist_ok=True)
        (folder / file).write_text(json.dumps(content))
    if variant.get("dense"):
        values = np.sin(np.arange(102, dtype=np.float32) ** 2) / 3
        layer = {"linear.weight": values[:96].reshape(6, 16), "linear.bias": values[96:]}
        save_file(layer, folder / "2_Dense" / "model.safetensors")
    return folder
