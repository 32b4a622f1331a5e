"""Sentences here are in none of the shipped fast scorer's training files."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assin_sts
from assin_sts.corpora.datasets import load_dataset
from assin_sts.evaluation.metrics import pearson
from assin_sts.models.folder import SHIPPED, load_model
from assin_sts.text.normalisation import normalise
from recipes.scorers.corpus import beyond_corpora
from recipes.scorers.near_copies import OTHER_MEANING, near_copies
from tests.builders import pairs_of

FAST = assin_sts.load("fast")


def test_it_needs_no_download(cli, bare_machine):
    assert (
        float(
            cli(
                "score", "--model", "fast", "O carro bateu no muro", "O automóvel bateu na parede"
            ).stdout
        )
        > 3
    )
    assert "Recife" in cli("explain", "--model", "fast", "Moro no Recife", "Moro em Natal").stdout


def test_one_pair_loads_no_large_library():
    run = "main('score --model fast a b'.split(), standalone_mode=False)"
    code = f"import sys; from assin_sts.cli import main; {run}; print(*sys.modules)"
    modules = set(
        subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, check=True
        ).stdout.split()
    )
    assert "numpy" in modules
    assert not modules & {"scipy", "pandas", "simplemma", "wordfreq", "onnxruntime", "nltk"}


def test_it_is_small():
    assert sum(path.stat().st_size for path in SHIPPED["fast"].iterdir()) < 9e6


def test_a_rewording_beats_a_negation_another_number_and_another_topic():
    others = [
        "Trinta automóveis foram vendidos pela loja",
        "A loja não vendeu 30 carros",
        "A loja vendeu 45 carros",
        "Choveu na serra ontem",
    ]
    reworded, negated, renumbered, unrelated = assin_sts.score(
        ["A loja vendeu 30 carros"] * 4, others, model=FAST
    )
    assert reworded > max(negated, renumbered) > 2 > unrelated


@pytest.mark.needs("assin2")
def test_it_beats_the_untuned_encoder_on_captions():
    pairs = load_dataset("assin2").splits["test"]
    # The untuned encoder has 0.772.
    assert pearson(load_model(SHIPPED["fast"]).score(pairs), pairs.labels) > 0.79


@given(
    couples=st.lists(
        st.tuples(*[st.text(max_size=60).filter(normalise)] * 2), min_size=1, max_size=3
    )
)
def test_any_text_gets_a_score_that_is_its_own(couples):
    model = FAST._handle.model
    together = model.score(pairs_of(*couples, ("O voo saiu de Natal", "A loja vendeu 30 carros")))[
        :-1
    ]
    assert ((together >= 1) & (together <= 5)).all()
    np.testing.assert_allclose(
        together, [model.score(pairs_of((b, a)))[0] for a, b in couples], atol=1e-3
    )


def test_near_copies_have_what_their_labels_say():
    pairs = near_copies(load_dataset("sample").splits["train"].texts, 100, 0)
    assert len(set(pairs.labels)) == 2
    for (a, b), label in zip(pairs, pairs.labels, strict=True):
        changed = set(a.lower().replace(",", "").split()) ^ set(b.lower().replace(",", "").split())
        assert a != b
        assert len(changed) <= (2 if label == OTHER_MEANING else 0)


def test_generated_pairs_leave_the_held_out_ones_out():
    train = load_dataset("sample").splits["train"]
    held_out = beyond_corpora(train, "train", np.array([], dtype=np.uint64), 0).keys()[::3]
    assert not np.isin(beyond_corpora(train, "train", held_out, 0).keys(), held_out).any()
