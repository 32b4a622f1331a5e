import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr

import assin_sts
from assin_sts.corpora.datasets import load_dataset
from tests.builders import FIXTURES

MODEL = FIXTURES / "models" / "v1-fast"
TEST = load_dataset("sample").splits["test"]
NEARLY = TEST.labels + np.random.default_rng(0).normal(0, 0.2, len(TEST))


def test_models_and_files_of_predictions(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("evaluate", "--model", MODEL, "--dataset", "sample", "--out", "same.xml")
    pd.DataFrame({"id": TEST.ids, "prediction": NEARLY})[::-1].to_csv("good.csv", index=False, sep=";", decimal=",")
    found = json.loads(
        cli("compare", "--dataset", "sample", MODEL, "same.xml", "good.csv", "--json", "--out", "r").stdout
    )
    model, same, good = (one["pearson"] for one in found["systems"])
    assert (same, good) == (pytest.approx(model, abs=1e-4), pytest.approx(pearsonr(NEARLY, TEST.labels)[0]))
    assert [one["gain"] for one in found["comparisons"]] == pytest.approx([0, good - model, good - same], abs=1e-4)
    assert [one["significant"] for one in found["comparisons"][1:]] == [True, True]
    assert max(one["p_holm"] / one["p"] for one in found["comparisons"]) == pytest.approx(3)
    assert rf"\textbf{{{good:.3f}}}" in (tmp_path / "r" / "results.tex").read_text()
    assert json.loads(cli("evaluate", "--dataset", "sample", "--predictions", "good.csv", "--json").stdout)[
        "pearson"
    ] == pytest.approx(good)


def test_python_takes_lists_and_gives_frames():
    found = assin_sts.compare("sample", {"ours": assin_sts.load(MODEL), "theirs": NEARLY, "copy": list(NEARLY)})
    assert list(found.systems.system) == ["ours", "theirs", "copy"]
    assert (found.comparisons.gain[2], found.comparisons.p_holm[2]) == (0, 1)
    assert found._repr_html_().count("<table") == 2
    assert assin_sts.evaluate("sample", model=MODEL).pearson[0] == pytest.approx(found.systems.pearson[0])


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (NEARLY[:-1], "34 predictions for 35 pairs"),
        (pd.DataFrame(list(TEST)[1:], columns=["text_a", "text_b"]).assign(score=1), "no prediction for 1 of the 35"),
        (pd.DataFrame({"id": TEST.ids, "label": TEST.labels}), "no column of predictions"),
        ([*NEARLY[1:], None], "row 35.*empty"),
    ],
)
def test_predictions_that_do_not_fit(predictions, message):
    with pytest.raises(assin_sts.AssinError, match=message):
        assin_sts.evaluate("sample", predictions=predictions)


def test_sentence_vectors():
    scorer = assin_sts.load(MODEL)
    vectors = scorer.encode(["O voo foi cancelado", None, "Bom dia"], task_name="STS", batch_size=2)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 0, 1], abs=1e-5)
    np.testing.assert_allclose(scorer.encode([{"text": ["Bom dia"]}]), [scorer.encode("Bom dia")])
    assert scorer.encode([]).shape == (0, vectors.shape[1])
