"""A user's own feature, with no packaging."""

import json
import pickle

import numpy as np
import pytest

import assin_sts
from assin_sts import PairFeatures
from assin_sts.corpora.datasets import load_dataset
from assin_sts.features import FeatureGroup
from assin_sts.models.folder import load_model
from tests.builders import install_group
from tests.features.test_every_group import PLUGIN

PAIRS = [("um cão", "um gato preto"), ("sol", "lua")]
MINE = (
    PLUGIN
    + """
def commas(a, b):
    return {"comma_gap": abs(a.count(",") - b.count(",")), "comma_sum": (a + b).count(",")}

def broken(a, b):
    return 1 / (len(a) > 20)
"""
)


class Long(FeatureGroup):
    columns = ("both_long",)

    def __init__(self, letters=3):
        self.letters = letters

    def transform(self, pairs):
        return [min(len(a), len(b)) > self.letters for a, b in pairs]


def word_gap(a, b):
    return abs(len(a.split()) - len(b.split()))


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Mine.py").write_text(MINE)


def test_a_class_an_instance_a_function_and_a_file(mine):
    transformer = PairFeatures([Long, word_gap, "Mine.py:Length,Mine.py:commas"]).fit(PAIRS)
    assert list(transformer.get_feature_names_out()) == [
        "both_long",
        "word_gap",
        "length_gap",
        "comma_gap",
        "comma_sum",
    ]
    expected = [[1, 1, 7, 0, 0], [0, 0, 0, 0, 0]]
    assert pickle.loads(pickle.dumps(transformer)).transform(PAIRS).tolist() == expected
    assert PairFeatures(Long(letters=2)).fit_transform(PAIRS).tolist() == [[1], [1]]
    assert PairFeatures(lambda a, b: [len(a), len(b)]).fit_transform(PAIRS).tolist() == [
        [6, 13],
        [3, 3],
    ]


def test_a_folder_never_runs_the_file_that_it_was_trained_with(cli, mine, tmp_path):
    given = ["--features", "Mine.py:commas"]
    cli(
        "train",
        "--dataset",
        "sample",
        "--features",
        "lexical,Mine.py:commas",
        "--epochs",
        1,
        "--units",
        8,
        "--out",
        "m",
    )
    assert "Mine" not in (tmp_path / "m" / "model.json").read_text()
    assert "commas" in cli("explain", "--model", "m", *given, "a, b", "c").stdout
    score = float(cli("score", "--model", "m", *given, "a, b", "c").stdout)
    assert assin_sts.score(
        "a, b", "c", model=assin_sts.load("m", features="Mine.py:commas")
    ) == pytest.approx(score, abs=1e-4)
    (tmp_path / "Mine.py").write_text("open('ran', 'w')")
    cli("score", "--model", "m", "a", "b", fails="no feature group 'commas'")
    assert not (tmp_path / "ran").exists()


def test_a_notebooks_function_trains_and_runs_on_dask(cluster, tmp_path):
    def vowels(a, b):
        return abs(a.count("a") - b.count("a"))

    scorer = assin_sts.train("sample", tmp_path / "m", features=[vowels], epochs=1, units=8)
    assert "vowels" in assin_sts.explain(*PAIRS[0], model=scorer).shares
    options = {"seeds": 1, "epochs": 1, "scheduler": cluster.scheduler_address}
    assert list(assin_sts.ablate("sample", tmp_path / "s", features=[vowels], **options).cell) == [
        "basic",
        "vowels",
    ]


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ("Mine.py:Lenght", "Did you mean 'Length'"),
        ("Mine.py", "Length, commas, broken"),
        ("other.py:x", "other.py does not exist"),
        ("Mine.py:broken", "Mine.py, line 16: ZeroDivisionError"),
        ("Mine.py:np", "is not a feature group"),
    ],
)
def test_a_fault_gets_one_message(cli, mine, features, message):
    cli("features", "build", "--dataset", "sample", "--features", features, fails=message)


def test_a_stored_model_keeps_a_plug_in_whose_name_the_product_took_later(
    cli, tmp_path, monkeypatch
):
    install_group(
        tmp_path,
        monkeypatch,
        "sounds",
        PLUGIN.replace("Length", "Sounds").replace('"length"', '"sounds"'),
    )
    assert "length_gap" not in PairFeatures("sounds").fit(PAIRS).get_feature_names_out()
    own = f"{tmp_path / 'my_sounds.py'}:Sounds"
    cli(
        "train",
        "--dataset",
        "sample",
        "--features",
        own,
        "--epochs",
        1,
        "--out",
        tmp_path / "model",
    )
    assert load_model(tmp_path / "model").features.columns == ["length_gap"]


def test_self_trained_vectors_treat_training_pairs_as_new_ones():
    splits = load_dataset("sample").splits
    transformer = PairFeatures("embedding")
    train, test = (
        transformer.fit_transform(list(splits["train"])),
        transformer.transform(list(splits["test"])),
    )
    assert transformer.transform(list(splits["train"]))[:, 1].min() == 1
    assert train[:, 1].mean() == pytest.approx(test[:, 1].mean(), abs=0.06)


def test_the_report_on_columns(cli, mine, tmp_path):
    command = [
        "features",
        "report",
        "--dataset",
        "sample",
        "--features",
        "lexical,Mine.py:Length",
        "--out",
        "r",
    ]
    found = {row["column"]: row for row in json.loads(cli(*command, "--json").stdout)["columns"]}
    train = load_dataset("sample").splits["train"]
    gaps = [abs(len(a) - len(b)) for a, b in train]
    assert found["length_gap"]["correlation"] == pytest.approx(
        np.corrcoef(gaps, train.labels)[0, 1]
    )
    assert (found["jaccard"]["overlaps_with"], found["jaccard"]["group"]) == ("dice", "lexical")
    assert found["jaccard"]["overlap"] > 0.95
    assert all(abs(row["shift"]) < 1 and row["cost_ms"] > 0 for row in found.values())
    assert {path.name for path in (tmp_path / "r").glob("*.pdf")} == {"columns.pdf", "overlap.pdf"}
