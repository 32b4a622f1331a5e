import csv
import io
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from assin_sts.corpora.datasets import SAMPLE


@pytest.fixture
def model(trained):
    return trained("bilstm")


def test_evaluate_agrees_with_its_predictions(cli, model, tmp_path):
    result = cli(
        "evaluate", "--model", model, "--dataset", "sample", "--json", "--out", tmp_path / "p.xml"
    )
    with SAMPLE.open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "test"]
    pairs = ElementTree.parse(tmp_path / "p.xml").getroot()
    gold, scores = (
        np.array([row["label"] for row in rows], float),
        np.array([p.get("similarity") for p in pairs], float),
    )
    expected = [
        len(rows),
        stats.pearsonr(scores, gold)[0],
        stats.spearmanr(scores, gold)[0],
        np.mean((scores - gold) ** 2),
    ]
    report = json.loads(result.stdout)
    assert report.pop("pearson_low") < report["pearson"] < report.pop("pearson_high")
    assert report == pytest.approx(
        dict(zip(("pairs", "pearson", "spearman", "mse"), expected, strict=True)), abs=2e-3
    )
    assert [pair.findtext("t") for pair in pairs] == [row["text_a"] for row in rows]
    assert "Warning" not in result.stderr


def test_evaluate_warns_of_training_pairs_in_any_order(cli, model, tmp_path):
    (tmp_path / "f.csv").write_text(
        SAMPLE.read_text(encoding="utf-8").replace(
            "text_a,text_b,label,split", "text_b,text_a,label,x"
        ),
        encoding="utf-8",
    )
    assert (
        "on 143 of these 178 pairs"
        in cli("evaluate", "--model", model, "--dataset", tmp_path / "f.csv").stderr
    )


def test_score_keeps_every_row_and_column(cli, model, tmp_path):
    (tmp_path / "f.csv").write_bytes(
        "cpf;Texto A;Texto B\n007;o cão;o gato\n008;;só um\n009;igual;igual\n".encode("cp1252")
    )
    result = cli("score", "--model", model, "--pairs", tmp_path / "f.csv")
    single = json.loads(cli("score", "--model", model, "o cão", "o gato", "--json").stdout)["score"]
    assert list(csv.reader(io.StringIO(result.stdout), delimiter=";")) == [
        ["cpf", "Texto A", "Texto B", "score"],
        ["007", "o cão", "o gato", f"{single:g}".replace(".", ",")],
        ["008", "", "só um", ""],
        ["009", "igual", "igual", "5"],
    ]
    assert "1 row with an empty text" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["only one"], "Give two texts"),
        (["a", " "], "second text is empty"),
        (["--pairs", "absent.csv"], "absent.csv does not exist"),
        (["--pairs", SAMPLE, "--out", SAMPLE], "also an input"),
        (["--pairs", SAMPLE, "--out", "x.pdf"], "ends in one of"),
    ],
)
def test_score_refuses(cli, model, arguments, message):
    cli("score", "--model", model, *arguments, fails=message)
