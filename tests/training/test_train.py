import json
import signal
from random import getstate

import numpy as np
import pytest

from assin_sts.corpora.datasets import SAMPLE
from assin_sts.models.folder import load_model
from assin_sts.training import loop
from tests.builders import RECIPES, TINY_ENCODER, pairs_of

QUICK = ["train", "--dataset", "sample", "--features", "lexical"]


@pytest.mark.parametrize(
    "architecture",
    [[], ["--arch", "encoder", "--encoder", TINY_ENCODER]],
    ids=["bilstm", "encoder"],
)
def test_an_interrupted_run_ends_as_an_unbroken_one(cli, tmp_path, monkeypatch, architecture):
    command = [*QUICK, *architecture, "--epochs", 3, "--out"]
    cli(*command, tmp_path / "unbroken")

    def interrupting(batches, label, **_):
        for number, batch in enumerate(batches):
            if (label, number) == ("Epoch 2", 1):
                signal.raise_signal(signal.SIGINT)
            yield batch

    with monkeypatch.context() as patch:
        patch.setattr(loop, "progress", interrupting)
        with pytest.raises(AssertionError, match="Interrupted"):
            cli(*command, tmp_path / "resumed")
    assert not (tmp_path / "resumed").exists()
    assert (
        "Resuming an interrupted run, after 1 epoch and 2 batches"
        in cli(*command, tmp_path / "resumed").stderr
    )
    unbroken, resumed = (
        (tmp_path / name / "weights.safetensors").read_bytes() for name in ("unbroken", "resumed")
    )
    assert unbroken == resumed


@pytest.mark.parametrize("recipe", ["bilstm", "fast"])
def test_training_leaves_the_global_generator_to_other_threads(cli, trained, tmp_path, recipe):
    trained(recipe)  # libraries may draw while they are imported
    before = getstate()
    cli(
        "train", "--dataset", "sample", "--epochs", 1, *RECIPES[recipe], "--out", tmp_path / "model"
    )
    assert getstate() == before


def test_early_stopping_keeps_the_best_epoch(tmp_path):
    from assin_sts.training.backend import keras

    weight, losses = keras.Variable(0.0), iter([5, 3, 4, 3.5, 1])
    task = loop.Task(
        [weight],
        keras.optimizers.SGD(),
        lambda _: [np.arange(1)],
        lambda _: weight.assign_add(1),
        losses.__next__,
    )
    history = loop.fit(task, loop.Schedule(10, 2, 0, tmp_path / "checkpoint"))
    assert [epoch["validation_loss"] for epoch in history] == [5, 3, 4, 3.5]
    assert weight.numpy() == 2


def test_the_mean_of_several_seeds(cli, tmp_path):
    from assin_sts.models.heads import HEADS
    from assin_sts.runtime.weights import runs_of, under

    cli(*QUICK, "--epochs", 1, "--units", 8, "--seeds", 2, "--out", tmp_path / "two")
    cli(*QUICK, "--epochs", 1, "--units", 8, "--out", tmp_path / "one")
    two, one = load_model(tmp_path / "two"), load_model(tmp_path / "one")
    pairs = pairs_of(("o gato dorme", "um gato dorme"), ("bom dia", "o preço subiu"))
    signals, features = two.inputs(pairs)
    first, second = (
        HEADS[two.head](run, own, features)
        for run, own in zip(runs_of(under("head", two.weights)), np.hsplit(signals, 2), strict=True)
    )
    np.testing.assert_allclose(one.on_scale(first), one.score(pairs), atol=1e-5)
    assert not np.allclose(first, second)
    np.testing.assert_allclose(two.score(pairs), two.on_scale((first + second) / 2), atol=1e-5)
    assert "bilstm" in cli("explain", "--model", tmp_path / "two", "um gato", "o cão").stdout


def test_a_users_scale_and_the_default_folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(
        f"o item {i} é bom;o item {i + i % 2} é {['bom', 'mau'][i % 2]};{[100, 0][i % 2]}\n"
        for i in range(60)
    )
    (tmp_path / "notas.csv").write_text(
        "frase1;frase2;nota\n" + rows.replace(";o item", ";este item"), encoding="utf-8"
    )
    result = cli(
        "train",
        "--dataset",
        "notas.csv",
        "--arch",
        "encoder",
        "--encoder",
        TINY_ENCODER,
        "--freeze",
    )
    (folder,) = tmp_path.glob("runs/*")
    assert f"runs/{folder.name}" in result.stdout
    assert load_model(folder).scale == (0, 100)
    evaluated = cli("evaluate", "--model", folder, "--dataset", "notas.csv", "--json")
    assert json.loads(evaluated.stdout)["pairs"] == 12
    assert json.loads(evaluated.stdout)["pearson"] > 0.9
    assert "Warning" not in evaluated.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--dataset", "asin2"], "Did you mean 'assin2'"),
        (["--embeddings", "absent.vec"], "no vector source or file 'absent.vec'"),
        (["--out", SAMPLE.parent], "already exists"),
        (["--tune"], "always frozen"),
        (["--dataset", "few.csv"], "10 are the least"),
        (["--dataset", "flat.csv"], "has the label 3"),
        (["--dataset", "few.csv", "--scale", "0,1"], "outside --scale"),
    ],
)
def test_train_refuses_before_the_work(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "few.csv").write_text("text_a,text_b,label\na,b,1\nc,d,5\n")
    (tmp_path / "flat.csv").write_text(
        "text_a,text_b,label\n" + "".join(f"a{i},b,3\n" for i in range(40))
    )
    assert (
        "Epoch"
        not in cli(
            *(["train"] if "--dataset" in arguments else QUICK), *arguments, fails=message
        ).stderr
    )


@pytest.mark.needs("assin2", "wordnet")
def test_the_published_network_learns_assin2(cli, tmp_path):
    cli("train", "--dataset", "assin2", "--epochs", 2, "--out", tmp_path / "model")
    assert load_model(tmp_path / "model").training["validation"]["pearson"] > 0.7


def test_learning_options_are_used_and_recorded_with_the_folds(cli, tmp_path):
    options = [
        "--learning-rate",
        0.01,
        "--batch-size",
        50,
        "--units",
        6,
        "--dropout",
        0.1,
        "--folds",
        2,
    ]
    run = cli(
        "train",
        "--dataset",
        "sample",
        "--features",
        "lexical",
        "--epochs",
        1,
        *options,
        "--out",
        tmp_path / "m",
    )
    model = load_model(tmp_path / "m")
    recorded, folds = model.training["settings"], model.training["cross_validation"]
    assert [recorded[name] for name in ("learning_rate", "batch_size", "units", "dropout")] == [
        0.01,
        50,
        6,
        0.1,
    ]
    assert model.network.vectors(["um"]).shape == (1, 12)
    assert folds["figures"]["pairs"] == sum(fold["pairs"] for fold in folds["by_fold"]) == 143
    assert f"{folds['figures']['pearson']:.4f}" in run.stdout
