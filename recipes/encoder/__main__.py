"""Build the small encoder: `python -m recipes.encoder NEW_FOLDER NLTK_CORPORA MANUALS`.

It needs PyTorch.
"""

import json
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from assin_sts.embeddings.encoders.bert import Bert
from assin_sts.embeddings.encoders.checkpoint import in_int8
from assin_sts.embeddings.encoders.files import find_encoder
from assin_sts.embeddings.encoders.runtime import BertRuntime
from assin_sts.models.folder import check_destination
from assin_sts.runtime.atomic import write_json
from assin_sts.runtime.notices import log
from recipes import command
from recipes.encoder.distillation import batches_of, distil
from recipes.encoder.student import Student
from recipes.encoder.texts import read_sources, training_texts
from recipes.encoder.vocabulary import kept_pieces, tokenised, trimmed_tokeniser

LAYERS = (0, 2, 4, 7, 9, 11)  # of the teacher's twelve
UNITS = 1024  # of the 1,536 in each feed-forward layer
PIECES = 46_000
WORDS = 4_000_000
_STEPS_TO_SAVE = 100
_PROBE_BATCHES = 8  # on which the feed-forward units are chosen


def _write(folder: Path, student: Student, teacher: Bert, tokeniser: dict[str, Any]) -> None:
    sizes = {
        "num_hidden_layers": len(LAYERS),
        "intermediate_size": UNITS,
        "vocab_size": len(student.words),
    }
    config = {
        key: value
        for key, value in teacher.files.settings("config.json").items()
        if key != "_name_or_path"
    }
    write_json(folder / "config.json", config | sizes | {"pad_token_id": 1})
    write_json(
        folder / "sentence_bert_config.json",
        {"max_seq_length": teacher.limit, "do_lower_case": True},
    )
    (folder / "tokenizer.json").write_text(
        json.dumps(tokeniser, ensure_ascii=False), encoding="utf-8"
    )
    (folder / "model.safetensors").write_bytes(save(in_int8(student.tensors())))


def distilled(folder: Path, texts: list[tuple[str, str]], seed: int = 0) -> None:
    teacher = Bert(find_encoder("minilm"))
    pieces = kept_pieces(teacher, [text for both in texts for text in set(both)], PIECES)
    tokeniser = trimmed_tokeniser(teacher, pieces)
    ours, theirs = (tokenised(tokeniser, side) for side in zip(*texts, strict=True))
    batches = batches_of(ours, theirs, np.random.default_rng(seed))
    log.info(
        "%d pieces, and %d tokens in %d batches", len(pieces), sum(map(len, ours)), len(batches)
    )
    student = Student(teacher, pieces, LAYERS)
    student.narrow([group.student for batch in batches[:_PROBE_BATCHES] for group in batch], UNITS)
    steps = distil(student, BertRuntime(teacher, {}, int8=True), pieces, batches)
    while losses := list(islice(steps, _STEPS_TO_SAVE)):
        log.info("Losses: %s", np.mean(losses, axis=0).round(4))
        _write(folder, student, teacher, tokeniser)


def build(folder: Path, corpora: Path, manuals: Path) -> None:
    check_destination(folder)
    distilled(folder, training_texts(read_sources(corpora, manuals), WORDS, seed=0))


if __name__ == "__main__":
    command.run(build, __doc__, most_arguments=3)
