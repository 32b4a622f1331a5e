import json

import numpy as np
import pandas as pd
import pytest

import assin_sts
from assin_sts.corpora.datasets import load_dataset

ROWS = pd.DataFrame(
    [
        ("O gato não dorme", "O gato dorme", 3, "casa"),
        ("O bolo foi comido pela Ana", "Comeram o bolo", 4, "casa"),
        ("=1+1 <script>", "Custa 20 reais", 1, "loja"),
        ("bom dia", "boa tarde", 2, "loja"),
    ],
    columns=["text_a", "text_b", "label", "tema"],
)
SYSTEMS = {"old": [5, 4, 1, 2.5], "new": [3, 4, 2, 2.4]}


def test_slices_and_changed_pairs(tmp_path):
    def greeting(a, b):
        return "dia" in a + b

    found = assin_sts.diagnose(ROWS, SYSTEMS, slices=["tema", greeting], out=tmp_path / "d.html")
    errors = found.slices.pivot(index="name", columns="system", values="error")
    expected = {"negation": [0, 2], "passive": [0, 0], "names": [0, 0], "numbers": [1, 0]}
    expected |= {"tema loja": [0.7, 0.25], "greeting": [0.4, 0.5], "all": [0.35, 0.625]}
    np.testing.assert_allclose(errors.loc[list(expected)], list(expected.values()))
    assert list(found.pairs.change) == ["mended", "broken"]
    assert "=1+1 <script>" not in (tmp_path / "d.html").read_text(encoding="utf-8")
    assert ",=1+1" not in (tmp_path / "d-pairs.csv").read_text(encoding="utf-8")


def test_a_study_against_the_users_baseline_and_its_cells_as_systems(cli, tmp_path):
    study, cells = tmp_path / "study", ["--cell", "lexical,numbers", "--reference", "lexical"]
    cli("ablate", "--dataset", "sample", "--arch", "trees", *cells, "--seeds", 2, "--out", study)
    results = pd.read_csv(study / "results.csv").set_index("cell")
    assert set(results.reference.dropna()) == {"lexical"}
    mine = results.loc["lexical+numbers"]
    assert mine.gain == pytest.approx(mine.pearson - results.pearson["lexical"])
    assert mine.gain_low <= mine.gain <= mine.gain_high
    assert (study / "gains.pdf").exists()

    systems = f"{study}:lexical", f"{study}:numbers,lexical"
    cli("diagnose", "--dataset", "sample", *systems, "--out", tmp_path / "d.json")
    found = json.loads((tmp_path / "d.json").read_text(encoding="utf-8"))
    runs = [json.loads(path.read_text())["test"] for path in study.glob("cells/lexical.seed*")]
    error = abs(np.mean(runs, axis=0) - load_dataset("sample").splits["test"].labels).mean()
    assert found["slices"][0]["systems"][systems[0]]["error"] == pytest.approx(error)
    assert {"number_conflict", "jaccard"} <= found["pairs"][0].keys()
    cli("diagnose", "--dataset", "sample", f"{study}:lexicl", fails="Did you mean 'lexical'")
    cli("diagnose", "--dataset", "sample", "--split", "dev", systems[0], fails="test split")


def test_triples(cli, tmp_path):
    path = tmp_path / "triples.csv"
    rows = "gato preto;gato pretos;xyz;easy\nbom dia;olá;bom diabo;hard\nsol;sol!;mar;Easy\n"
    path.write_text("anchor;closer;farther;kind\n" + rows, encoding="utf-8")
    cli("diagnose", "--triples", path, "tfidf", "--out", tmp_path / "t.json")
    slices = json.loads((tmp_path / "t.json").read_text(encoding="utf-8"))["slices"]
    found = {one["name"]: (one["systems"]["tfidf"]["right"], one["pairs"]) for one in slices}
    assert found == {"all": (2, 3), "easy": (2, 2), "hard": (0, 1)}
    path.write_text("anchor;closer;farther\na;b;c\nd;;f\n", encoding="utf-8")
    cli("diagnose", "--triples", path, "tfidf", fails="a triple needs three texts")
    cli("diagnose", "tfidf", fails="either --dataset or --triples")


@pytest.mark.needs("assin2")
def test_the_feature_table_has_clean_splits_and_unique_ids(cli, tmp_path):
    cli("features", "build", "--features", "lexical", "--out", tmp_path / "t.csv")
    table = pd.read_csv(tmp_path / "t.csv")
    table["pair"] = [
        frozenset((a.lower(), b.lower())) for a, b in zip(table.text_a, table.text_b, strict=True)
    ]
    assert table.id.is_unique
    assert (table.groupby("pair").split.nunique() == 1).all()
    assert (table.split == "test").sum() == 2448


def test_a_groups_importance_has_an_interval(cli, tmp_path):
    command = ["features", "report", "--dataset", "sample", "--features", "overlap,sounds"]
    overlap, sounds = json.loads(cli(*command, "--json", "--out", tmp_path).stdout)["groups"]
    assert overlap["importance_low"] < overlap["importance"] < overlap["importance_high"]
    assert overlap["importance"] > sounds["importance"]
