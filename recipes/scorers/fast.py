"""Build the shipped `fast` scorer: `python -m recipes.scorers.fast NEW_FOLDER [TEACHER_FOLDER]`.

With no second folder, the default scorer is its teacher.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.corpora.datasets import Dataset
from assin_sts.embeddings.sources import DISTILLED, open_provider
from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.features.base import unpack_words
from assin_sts.models.architectures.fast import vectors_and_weights
from assin_sts.models.architectures.instant import inputs_by_spelling, table_rows
from assin_sts.models.folder import check_destination, load_model
from assin_sts.models.model import Model
from assin_sts.runtime.weights import Weights
from assin_sts.text.normalisation import common_words, fold, lemmatise, rarity
from assin_sts.text.pairs import Pairs
from assin_sts.text.plain import as_figure, plain_words, word_hashes
from assin_sts.training.fast import Lexicon, learn_from
from assin_sts.training.run import train_model
from assin_sts.training.settings import choose_settings
from assin_sts.training.setup import Trained, TrainingSetup
from assin_sts.training.teacher_pairs import teacher_pairs
from recipes import command
from recipes.scorers.corpus import beyond_corpora, labelled_corpus, provenance

FEATURES = "changes,quick_overlap,familiarity"
_FORMS = 250_000  # of the most frequent words; each is in the table if its lemma has a vector
_VARIED_WORDS = 250_000
# The student reads one generated pair in five: more of them lower its accuracy on ASSIN 2.
_BEYOND_STEP = 5
_TEACHER_MEMORY = 5 << 30  # bytes of token vectors, so that the teacher encodes each text once


def word_table() -> Weights:
    """`hashes` and `rows` lead from a word without accents to its lemma's `inputs`: a vector, and
    then a rarity.

    It is built from the frequencies of Portuguese and from the encoder alone, so no corpus is in
    it.
    """
    words = list({fold(word): word for word in reversed(common_words(_FORMS))}.values())[::-1]
    words = [word for word in words if as_figure(fold(word)) == fold(word)]  # `dois` is read as `2`
    lemmas, (vectors, known) = (
        list(map(lemmatise, words)),
        open_provider(DISTILLED).vectors.lookup(words),
    )
    first: dict[str, int] = {}  # each lemma's most frequent form
    for place in np.flatnonzero(known).tolist():
        first.setdefault(lemmas[place], place)
    numbers = {lemma: row for row, lemma in enumerate(first)}
    rows, rarities = (
        np.array([numbers.get(lemma, -1) for lemma in lemmas]),
        np.array(list(map(rarity, words))),
    )
    sums = np.zeros((len(first), vectors.shape[1]))
    # A frequent form counts more.
    np.add.at(sums, rows[known], vectors[known] * 100.0 ** -rarities[known, None])
    hashes, places = np.unique(
        word_hashes([fold(words[i]) for i in np.flatnonzero(rows >= 0)]), return_index=True
    )
    inputs = np.column_stack([unit_rows(sums), rarities[list(first.values())]]).astype(np.float32)
    return {"hashes": hashes, "rows": rows[rows >= 0][places].astype(np.uint16), "inputs": inputs}


def _lexicon(table: Weights) -> Lexicon:
    def inputs(words: Sequence[str]) -> np.ndarray:
        values = table["inputs"][rows := table_rows(table, words)]
        values[rows < 0] = inputs_by_spelling(list(compress(words, rows < 0)), values.shape[1] - 1)
        return np.asarray(values)

    def lemmas(words: Sequence[str]) -> list[str]:
        return [str(row) if row >= 0 else "" for row in table_rows(table, words).tolist()]

    return Lexicon(plain_words, inputs, lemmas, min_uses=8)


def _worked_out(table: Weights, network: Weights) -> Weights:
    """Apply the projection and the corrections to every row, and keep the vectors in int8."""
    values = table["inputs"] @ network["projection"]
    values[list(map(int, unpack_words(network["lemmas"])))] += network["corrections"][1:]
    values = vectors_and_weights(values).astype(np.float32)
    whole = np.round(values[:, :-1] * 127 / abs(values[:, :-1]).max(axis=1, keepdims=True))
    own = {
        "vectors": whole.astype(np.int8),
        "steps": 1 / np.linalg.norm(whole, axis=1),
        "word_weights": values[:, -1],
    }
    return (
        own
        | {key: table[key] for key in ("hashes", "rows")}
        | {key: network[key] for key in ("projection", "gap_reader")}
    )


def taught_pairs(setup: TrainingSetup, teacher: Model) -> Pairs:
    encoder = teacher.network.token_encoder
    with encoder.larger_cache(_TEACHER_MEMORY) if encoder else nullcontext():
        return teacher_pairs(
            setup.train.pairs, setup.held_out, teacher, setup.settings.seed, _VARIED_WORDS
        )


def _train(teacher: Model, setup: TrainingSetup) -> Trained:
    taught, table = taught_pairs(setup, teacher), word_table()
    beyond = beyond_corpora(setup.train.pairs, "train", setup.held_out, 0).take(
        slice(None, None, _BEYOND_STEP)
    )
    labelled = Pairs.joined([setup.train.pairs, beyond])
    everything = setup.examples(Pairs.joined([labelled, taught]))
    trained = learn_from(
        replace(setup, train=setup.examples(labelled)), everything, _lexicon(table)
    )
    return replace(trained, network=_worked_out(table, trained.network))


def build(
    folder: Path, teacher: Path | None = None, corpus: Dataset | None = None, **changes: Any
) -> None:
    """`corpus` and `changes` to the settings are for a trial at a small size."""
    check_destination(folder)
    learning = {"epochs": 6, "batch_size": 256, "units": 128, "learning_rate": 3e-3, "dropout": 0.2}
    settings = replace(
        choose_settings("fast", features=FEATURES, **learning | changes), architecture="instant"
    )
    corpus = corpus or labelled_corpus()
    train_model(
        corpus,
        settings,
        folder,
        trainer=partial(_train, load_model(teacher, int8=True)),
        record=provenance(corpus),
    )


if __name__ == "__main__":
    command.run(build, __doc__, most_arguments=2)
