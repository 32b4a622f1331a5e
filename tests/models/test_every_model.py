"""What holds for every architecture."""

import json
import shutil
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assin_sts
from assin_sts.corpora.datasets import load_dataset
from assin_sts.models.folder import load_model
from assin_sts.text.normalisation import normalise
from tests.builders import RECIPES, pairs_of

TEXTS = st.one_of(
    st.text(max_size=40), st.sampled_from(load_dataset("sample").splits["test"].texts)
).filter(normalise)


@pytest.fixture(scope="module", params=RECIPES)
def folder(request, trained):
    return trained(request.param)


@pytest.fixture(scope="module")
def model(folder):
    return load_model(folder)


@given(couples=st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
def test_scores_are_in_range_symmetric_and_alone(model, couples):
    together = model.score(pairs_of(*couples))
    assert ((together >= 1) & (together <= 5)).all()
    np.testing.assert_allclose(
        together, [model.score(pairs_of((b, a)))[0] for a, b in couples], atol=1e-3
    )


def test_empty_equal_and_decomposed_texts(model):
    decomposed = unicodedata.normalize("NFD", "maçã é fruta")
    scores = model.score(
        pairs_of(
            (" ", "a"), ("maçã é fruta", decomposed), ("pão", decomposed), ("pão", "maçã é fruta")
        )
    )
    assert np.isnan(scores[0])
    assert scores[1] == 5
    assert scores[2] == pytest.approx(scores[3])


def test_the_folder_scores_as_the_model_did_before_it_was_saved(model):
    dev = load_dataset("sample").splits["dev"]
    assert np.mean((model.score(dev) - dev.labels) ** 2) == pytest.approx(
        model.training["validation"]["mse"], rel=1e-4
    )


@pytest.mark.parametrize("name", ["bilstm", "basic", "fast"])
def test_numpy_gives_the_loss_that_tensorflow_measured(trained, name):
    model, dev = load_model(trained(name)), load_dataset("sample").splits["dev"]
    loss = np.mean((model.raw_output(*model.inputs(dev)) - (dev.labels - 1) / 4) ** 2)
    assert loss == pytest.approx(model.training["history"][-1]["validation_loss"], rel=1e-3)


def test_a_moved_folder_scores_the_same_without_tensorflow(folder, model, tmp_path, bare_machine):
    shutil.copytree(folder, tmp_path / "moved")
    texts = ["O voo foi cancelado", "Cancelaram dois voos"]
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "assin_sts",
        "score",
        "--model",
        "moved",
        *texts,
    ]
    run = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=True)
    assert float(run.stdout) == pytest.approx(model.score(pairs_of(texts))[0], abs=1e-4)
    assert not {line.split("|")[-1].strip() for line in run.stderr.splitlines()} & {
        "tensorflow",
        "keras",
    }
    assert str(folder.parent) not in (folder / "model.json").read_text(encoding="utf-8")


def test_an_explanation_adds_up(cli, folder, model):
    texts = "A Helena não comprou 2 kg de xptoz", "A Maria comprou 3 kg de arroz"
    why = json.loads(cli("explain", "--model", folder, *texts, "--json").stdout)
    assert why["score"] == pytest.approx(model.score(pairs_of(texts))[0], abs=1e-4)
    assert why["baseline"] + sum(why["shares"].values()) == pytest.approx(why["score"], abs=1e-3)
    assert list(why["shares"]) == [model.network.name, *model.features.layout()]
    assert [list(found.values()) for found in why["differences"]] == [
        ["negation", "não", ""],
        ["number", "2 kg", "3 kg"],
        ["name", "Helena", "Maria"],
    ]
    if "encoder" not in model.network.needs:  # whose test weights are random
        assert {"word_a": "comprou", "word_b": "comprou", "similarity": 1} in why["aligned"]
        assert "xptoz" in why["unknown_words"]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (("O jogo foi adiado", "Adiaram o jogo"), []),
        (("Paulo vendeu o carro", "Ana vendeu o carro"), [("name", "Paulo", "Ana")]),
        (("Vence em março", "Vence em abril"), [("date", "março", "abril")]),
    ],
)
def test_an_explanation_tells_names_from_verbs_and_keeps_accents(texts, expected):
    differences = assin_sts.explain(*texts, model="fast").differences
    assert [(one.kind, one.text_a, one.text_b) for one in differences] == expected
