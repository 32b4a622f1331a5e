"""Entailment has a direction, and works with every architecture."""

import json
from itertools import product
from xml.etree import ElementTree

import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.metrics import f1_score, log_loss

import assin_sts
from assin_sts.corpora.datasets import SAMPLE, load_dataset
from assin_sts.corpora.splits import training_and_validation
from assin_sts.models.folder import load_model
from tests.builders import RECIPES, fitted, values

LONG, SHORT = "Um menino pequeno come pão na praça", "Um menino come pão"


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """A sentence entails its shorter form, and the shorter form does not entail it."""
    rows = []
    for who, what, where in product(
        "homem gato velho rapaz juiz".split(),
        "lê canta corre dorme".split(),
        "rua casa sala".split(),
    ):
        long, short = f"Um {who} alegre {what} na {where}", f"Um {who} {what}"
        rows += [(long, short, "Entailment"), (short, long, "None")]
    path = tmp_path_factory.mktemp("entailment") / "pairs.csv"
    pd.DataFrame(rows, columns=["premise", "hypothesis", "entailment"]).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module", params=["bilstm", "encoder", "ensemble", "fast"])
def folder(request, cli, dataset):
    recipe = [
        *RECIPES[request.param],
        "--features",
        "direction",
        "--units",
        8,
        "--batch-size",
        8,
        "--epochs",
        4,
    ]
    teacher = ["--teacher", dataset.with_name("encoder")] * (
        request.param == "fast" and dataset.with_name("encoder").exists()
    )
    out = dataset.with_name(request.param)
    cli(
        "train",
        "--dataset",
        dataset,
        "--task",
        "entailment",
        *recipe,
        *teacher,
        "--patience",
        0,
        "--out",
        out,
    )
    return out


def test_the_order_of_the_texts_decides(folder):
    found = assin_sts.score(
        pd.DataFrame({"text_a": [LONG, SHORT, SHORT, ""], "text_b": [SHORT, LONG, SHORT, "a"]}),
        model=folder,
    )
    assert list(found)[2:] == ["entailment", "probability"]
    assert list(found.entailment[:3]) == ["Entailment", "None", "Entailment"]
    assert (found.probability[:3] > 0.5).all()
    assert found.iloc[3, 2:].isna().all()
    why = assin_sts.explain(SHORT, LONG, model=folder)
    assert why.score == pytest.approx(1 - found.probability[1], abs=1e-4)
    assert why.score == pytest.approx(why.baseline + sum(why.shares.values()), abs=1e-3)
    assert why.entailment == "None"


def test_numpy_gives_the_loss_that_tensorflow_measured(folder, dataset):
    model, splits = load_model(folder), load_dataset(str(dataset), task="entailment").splits
    if model.head == "kernel":
        assert model.training["validation"]["macro_f1"] == 1
        return
    validation = training_and_validation("", splits, 0, directed=True)[1]
    logits = model.raw_output(*model.inputs(validation))
    loss = log_loss(validation.labels, softmax(logits, axis=1))
    assert loss == pytest.approx(
        model.training["history"][-1]["validation_loss"], rel=1e-2, abs=1e-4
    )


def test_three_classes_and_the_xml_of_the_official_script(cli, tmp_path):
    options = [
        "--dataset",
        "sample",
        "--features",
        "overlap,direction",
        "--task",
        "entailment",
        "--epochs",
        3,
    ]
    cli("train", *options, "--units", 8, "--out", model := tmp_path / "m")
    report = json.loads(
        cli(
            "evaluate",
            "--model",
            model,
            "--dataset",
            "sample",
            "--json",
            "--out",
            tmp_path / "p.xml",
        ).stdout
    )
    data, written = (
        load_dataset("sample", task="entailment"),
        list(ElementTree.parse(tmp_path / "p.xml").iter("pair")),
    )
    gold = [data.classes[int(label)] for label in data.splits["test"].labels]
    assert data.classes == ("None", "Entailment", "Paraphrase")
    assert [(pair.findtext("t"), pair.findtext("h")) for pair in written] == list(
        data.splits["test"]
    )
    assert report["macro_f1"] == pytest.approx(
        f1_score(gold, [pair.get("entailment") for pair in written], average="macro")
    )
    assert (
        assin_sts.evaluate("sample", predictions=tmp_path / "p.xml").macro_f1[0]
        == report["macro_f1"]
    )
    cli("dedupe", SAMPLE, "--model", model, fails="Drop --model")


def test_an_ablation_finds_the_directional_group(dataset, tmp_path):
    found = assin_sts.ablate(
        dataset, tmp_path / "s", task="entailment", cells=["lexical", "length_ratio"], seeds=1
    )
    assert list(found.cell) == ["basic", "lexical", "length_ratio", "all"]
    assert found.macro_f1[2] == found.accuracy[2] == 1


@pytest.mark.needs("assin2", "assin1-br", "assin1-pt")
def test_assins_classes_and_reversed_pairs():
    data = load_dataset("assin2", task="entailment")
    train, validation = training_and_validation("", data.splits, 0, directed=True)
    assert (
        data.classes
        == load_dataset("assin1+2", task="entailment").classes
        == ("None", "Entailment")
    )
    assert data.splits["test"].labels.sum() == 1224
    assert len(train) + len(validation) > 6500
    assert not set(train.keys()) & {*validation.keys(), *data.splits["test"].keys()}


@pytest.mark.needs("wordnet")
def test_the_directional_groups():
    found = values(fitted("direction"), LONG, SHORT)
    assert (found["a_covered"], found["b_covered"], found["b_in_order"]) == (
        pytest.approx(3 / 5),
        1,
        1,
    )
    found = values(fitted("hypernyms"), "O gato dorme", "O animal dorme")
    assert {name for name, value in found.items() if value} == {"a_more_specific", "b_more_general"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--features", "direction"], "--task entailment"),
        (["--task", "entailment", "--mode", "threshold"], "no threshold mode"),
        (["--dropout", 1], "--dropout is 1.0"),
        (["--arch", "encoder", "--freeze", "--units", 4], "would change nothing"),
    ],
)
def test_options_that_do_not_fit(cli, options, message):
    cli("train", "--dataset", "sample", *options, fails=message)


@pytest.mark.needs("minilm")
def test_the_shipped_model_answers_with_no_training(cli, tmp_path):
    specific, general = "Um gato preto dorme no sofá da sala", "Um gato dorme no sofá"
    assert "entailment Entailment" in cli("score", "--task", "entailment", specific, general).stdout
    assert assin_sts.score(general, "Um homem dirige um caminhão", task="entailment") < 0.1
    # With no class for paraphrases among the labels, a paraphrase counts as an entailment.
    rows = [
        (general, general.upper(), "Entailment"),
        (specific, general, "Entailment"),
        (general, "Chove muito", "None"),
    ]
    assert assin_sts.evaluate(rows, task="entailment").accuracy[0] == 1
    cli(
        "score",
        "--task",
        "entailment",
        "--model",
        "fast",
        specific,
        general,
        fails="is a model for similarity",
    )


@pytest.mark.needs("minilm")
def test_a_contradiction_has_its_class_unless_the_corpus_lacks_it(cli):
    pairs = [("A loja abre aos domingos", "A loja não abre aos domingos", "None")]
    pairs += [("Um gato preto dorme no sofá", "Um gato dorme no sofá", "Entailment")]
    assert "Contradiction" in cli("score", "--task", "entailment", *pairs[0][:2]).stdout
    assert assin_sts.evaluate(pairs, task="entailment", split="all").accuracy[0] == 1
