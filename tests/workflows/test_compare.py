import json

import numpy as np
import pandas as pd
import pytest
from pylatexenc.latexwalker import LatexWalker
from scipy.stats import mannwhitneyu, pearsonr

import assin_sts
from assin_sts.corpora.datasets import load_dataset
from assin_sts.evaluation.metrics import ranking_report
from tests.builders import FIXTURES

MODEL = FIXTURES / "models" / "v1-fast"
TEST = load_dataset("sample").splits["test"]
NEARLY = TEST.labels + np.random.default_rng(0).normal(0, 0.2, len(TEST))


def test_models_and_files_of_predictions(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("evaluate", "--model", MODEL, "--dataset", "sample", "--out", "same.xml")
    pd.DataFrame({"id": TEST.ids, "prediction": NEARLY})[::-1].to_csv(
        "good.csv", index=False, sep=";", decimal=","
    )
    found = json.loads(
        cli(
            "compare", "--dataset", "sample", MODEL, "same.xml", "good.csv", "--json", "--out", "r"
        ).stdout
    )
    model, same, good = (one["pearson"] for one in found["systems"])
    assert (same, good) == (
        pytest.approx(model, abs=1e-4),
        pytest.approx(pearsonr(NEARLY, TEST.labels)[0]),
    )
    assert [one["gain"] for one in found["comparisons"]] == pytest.approx(
        [0, good - model, good - same], abs=1e-4
    )
    assert [one["significant"] for one in found["comparisons"][1:]] == [True, True]
    assert max(one["p_holm"] / one["p"] for one in found["comparisons"]) == pytest.approx(3)
    assert rf"\textbf{{{good:.3f}}}" in (tmp_path / "r" / "results.tex").read_text()
    assert json.loads(
        cli("evaluate", "--dataset", "sample", "--predictions", "good.csv", "--json").stdout
    )["pearson"] == pytest.approx(good)


def test_python_takes_lists_and_gives_frames():
    found = assin_sts.compare(
        "sample", {"ours": assin_sts.load(MODEL), "theirs": NEARLY, "copy": list(NEARLY)}
    )
    assert list(found.systems.system) == ["ours", "theirs", "copy"]
    assert (found.comparisons.gain[2], found.comparisons.p_holm[2]) == (0, 1)
    assert found._repr_html_().count("<table") == 2
    assert assin_sts.evaluate("sample", model=MODEL).pearson[0] == pytest.approx(
        found.systems.pearson[0]
    )


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (NEARLY[:-1], "34 predictions for 35 pairs"),
        (
            pd.DataFrame(list(TEST)[1:], columns=["text_a", "text_b"]).assign(score=1),
            "no prediction for 1 of the 35",
        ),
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


def test_several_data_sets_with_a_baseline_and_their_mean(cli, tmp_path):
    binary = pd.DataFrame(list(TEST), columns=["text_a", "text_b"]).assign(
        label=1 * (TEST.labels > 3)
    )
    binary.to_csv(path := tmp_path / "binary.csv", index=False)
    command = ["compare", "--dataset", "sample", "--dataset", path, "fast", "tfidf"]
    found = json.loads(cli(*command, "--json", "--out", tmp_path / "report").stdout)
    systems = pd.DataFrame(found["systems"]).set_index(["dataset", "system"])
    both = systems.pearson.drop("mean", level=0).groupby("system").mean()
    assert systems.pearson["mean"].to_dict() == pytest.approx(both.to_dict())
    assert (systems.pearson_low < systems.pearson).all()
    assert [one["dataset"] for one in found["comparisons"]] == ["sample", "binary.csv", "mean"]
    scores = assin_sts.score(binary, model="fast").score
    ones, zeros = scores[binary.label == 1], scores[binary.label == 0]
    assert systems.auc["binary.csv", "fast"] == pytest.approx(
        mannwhitneyu(ones, zeros)[0] / len(ones) / len(zeros)
    )
    assert list(
        assin_sts.compare(["sample", binary], ["fast", "tfidf"]).systems.pearson
    ) == pytest.approx(list(systems.pearson))
    LatexWalker(
        (tmp_path / "report" / "results.tex").read_text(), tolerant_parsing=False
    ).get_latex_nodes()


def test_the_cut_off_of_f1_is_not_chosen_on_its_own_pairs():
    """One similar pair has the lowest score. Only a cut-off that saw it could catch it."""
    scores, similar = np.arange(20.0), np.array([True, *[False] * 9, *[True] * 10])
    scores[10:] += 10
    assert ranking_report(scores, similar)["f1"] == pytest.approx(2 * 10 / (10 + 11))


@pytest.mark.needs("pt-asag", "lx-simlex", "lx-wordsim")
@pytest.mark.parametrize(
    ("name", "size", "top"), [("pt-asag", 9862, 3), ("lx-simlex", 999, 10), ("lx-wordsim", 352, 10)]
)
def test_the_data_sets_beyond_assin_are_read_whole(name, size, top):
    labels = load_dataset(name).everything().labels
    assert (len(labels), labels.max()) == (size, top)
