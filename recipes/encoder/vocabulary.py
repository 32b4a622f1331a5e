"""Keep the teacher's word pieces that lower-case Portuguese needs."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from assin_sts.embeddings.encoders.bert import Bert

_MARKS = 4  # the first pieces are <s>, <pad>, </s> and <unk>


def kept_pieces(teacher: Bert, texts: Sequence[str], size: int) -> np.ndarray:
    """The numbers of single characters, which spell any word, and then of the pieces that `texts`
    use most.
    """
    pieces = [piece for piece, _ in teacher.files.settings("tokenizer.json")["model"]["vocab"]]
    tokeniser = Tokenizer.from_file(str(teacher.files.paths["tokenizer.json"]))
    tokeniser.no_padding()
    used = [
        number for encoding in tokeniser.encode_batch_fast(list(texts)) for number in encoding.ids
    ]
    counts = np.bincount(used, minlength=len(pieces)).astype(float)
    single = [len(p) == 1 and p == p.lower() for p in pieces]
    counts[
        np.array(single)
        | np.char.isdecimal(np.char.lstrip(pieces, "▁")) & (np.char.str_len(pieces) < 5)
    ] = np.inf
    counts[:_MARKS] = np.inf
    return np.sort(np.argsort(-counts, kind="stable")[: min(size, np.count_nonzero(counts))])


def trimmed_tokeniser(teacher: Bert, kept: np.ndarray) -> dict[str, Any]:
    """The settings of a tokeniser with these pieces alone. It lowers the case itself."""
    settings = teacher.files.settings("tokenizer.json")
    return settings | {
        "model": settings["model"]
        | {"vocab": [settings["model"]["vocab"][number] for number in kept]},
        "added_tokens": settings["added_tokens"][:_MARKS],
        "normalizer": {
            "type": "Sequence",
            "normalizers": [{"type": "NFKC"}, {"type": "Lowercase"}],
        },
    }


def tokenised(settings: dict[str, Any], texts: Sequence[str]) -> list[list[int]]:
    tokeniser = Tokenizer.from_str(json.dumps(settings))
    tokeniser.no_padding()
    return [encoding.ids for encoding in tokeniser.encode_batch_fast(list(texts))]
