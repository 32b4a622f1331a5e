import json
import shutil

import pytest

from assin_sts.corpora.datasets import load_dataset
from assin_sts.models import folder as model_folder
from assin_sts.text.normalisation import tokenise
from tests.builders import nlpl_archive, random_vectors


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(trained("bilstm"), tmp_path / "model")


def test_the_manifest_records_what_scoring_depends_on(copy):
    manifest = json.loads((copy / "model.json").read_text())
    expected = {
        "format_version": 2,
        "mode": "regression",
        "architecture": "bilstm",
        "label_scale": [1, 5],
        "text_version": 1,
    }
    assert expected.items() <= manifest.items()
    assert manifest["features"]["lexical"] == ["jaccard", "dice", "token_cosine"]
    assert manifest["training"]["settings"]["seed"] == 0
    assert {path.suffix for path in copy.rglob("*.*")} == {".json", ".safetensors", ".npy", ".f32"}


@pytest.mark.parametrize(
    "change", [{"format_version": 3}, {"text_version": 2}, {"architecture": "new"}, {"mode": "new"}]
)
def test_a_newer_folder_asks_for_an_upgrade(cli, copy, change):
    (copy / "model.json").write_text(
        json.dumps(json.loads((copy / "model.json").read_text()) | change)
    )
    cli("score", "--model", copy, "a", "b", fails="Upgrade")


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors", "vectors/vectors.f32"])
def test_a_damaged_folder_names_the_file(cli, copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-20])
    cli("score", "--model", copy, "a", "b", fails=name)


def test_large_published_vectors_are_named_by_checksum(
    cli, publisher, tmp_path, bare_machine, monkeypatch
):
    words = sorted(
        {token for text in load_dataset("sample").splits["train"].texts for token in tokenise(text)}
    )
    publisher.files["63.zip"] = nlpl_archive(words, random_vectors(words))
    monkeypatch.setenv("ASSIN_STS_SOURCE_NLPL63", publisher.url)
    monkeypatch.setattr(model_folder, "LARGEST_STORED", 0)
    model = tmp_path / "model"
    cli(
        "train",
        "--dataset",
        "sample",
        "--embeddings",
        "nlpl63",
        "--features",
        "embedding",
        "--epochs",
        1,
        "--out",
        model,
    )
    assert not (model / "vectors").exists()
    score = cli("score", "--model", model, "o gato", "o carro").stdout

    shutil.rmtree(bare_machine)
    assert cli("score", "--model", model, "o gato", "o carro").stdout == score
    shutil.rmtree(bare_machine)
    publisher.files["63.zip"] = nlpl_archive(words, random_vectors(words, seed=1))
    cli("score", "--model", model, "o gato", "o carro", fails="other 'nlpl63' vectors")
