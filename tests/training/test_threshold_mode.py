import csv
import io
import json
from itertools import product

import numpy as np
import pytest

from assin_sts.corpora.binary import as_binary, margins_of
from assin_sts.corpora.datasets import load_dataset
from assin_sts.models.folder import load_model
from tests.builders import TINY_ENCODER, pairs_of

TRAIN = ["train", "--mode", "threshold", "--epochs", 15]
ENCODER = ["--encoder", TINY_ENCODER]
FOODS, BRANDS = (
    "arroz feijão café leite milho trigo aveia cacau".split(),
    "Aurora Boreal Campina Dourado Estrela".split(),
)
NAMES = [f"{food} {brand} {size} kg" for food, brand, size in product(FOODS, BRANDS, (1, 5))]


def labelled(path, wrong_per_right=3, words=("1", "0")):
    rows = [(name, f"pacote de {name}", words[0]) for name in NAMES] + [
        (name, name, words[0]) for name in NAMES[:9]
    ]
    rows += [
        (a, f"pacote de {NAMES[(i + k) % 80]}", words[1])
        for i, a in enumerate(NAMES)
        for k in range(1, 1 + wrong_per_right)
    ]
    path.write_text(
        "text_a,text_b,label\n" + "".join(",".join(row) + "\n" for row in rows), encoding="utf-8"
    )
    return path


@pytest.fixture(scope="module")
def products(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("products")
    dataset = labelled(folder / "pairs.csv", words=("Sim", "não"))
    cli(*TRAIN, *ENCODER, "--epochs", 60, "--dataset", dataset, "--out", folder / "model")
    return folder / "model", dataset


def test_it_learns_and_reports(cli, products, tmp_path):
    model, dataset = products
    result = cli(
        "evaluate", "--model", model, "--dataset", dataset, "--json", "--plot", tmp_path / "r.svg"
    )
    report = json.loads(result.stdout)
    assert list(report) == [
        "pairs",
        "accuracy",
        "f1",
        "false_match_rate",
        "precision",
        "threshold",
        "calibration_error",
    ]
    assert report["f1"] > 0.9
    assert "Warning" not in result.stderr
    assert "<svg" in (tmp_path / "r.svg").read_text()
    assert all(
        (model / name).read_bytes().startswith(b"\x89PNG")
        for name in ("distances.png", "reliability.png")
    )


def test_score_adds_four_columns(cli, products, tmp_path):
    (tmp_path / "f.csv").write_text(
        f"text_a,text_b\nx,x\n{NAMES[0]},pacote de {NAMES[41]}\nx,\n", encoding="utf-8"
    )
    same, other, empty = csv.DictReader(
        io.StringIO(cli("score", "--model", products[0], "--pairs", tmp_path / "f.csv").stdout)
    )
    assert list(same) == ["text_a", "text_b", "distance", "similar", "accuracy", "probability"]
    assert (same["distance"], same["similar"], same["accuracy"]) == ("0", "1", "100")
    assert other["similar"] == "0"
    assert float(other["probability"]) < 0.2 < 0.8 < float(same["probability"])
    assert list(empty.values())[2:] == [""] * 4


def test_a_target_moves_the_threshold(cli, products, trained):
    def threshold(rate):
        command = [
            "evaluate",
            "--model",
            products[0],
            "--dataset",
            products[1],
            "--json",
            "--max-false-match-rate",
            rate,
        ]
        return json.loads(cli(*command).stdout)["threshold"]

    assert threshold(0.1) < threshold(0.5)
    cli(
        "score",
        "--model",
        trained("basic"),
        "a",
        "b",
        "--min-precision",
        0.9,
        fails="--mode threshold",
    )


@pytest.mark.parametrize(
    "options",
    [
        [*ENCODER, "--features", "none", "--distance", "manhattan"],
        [*ENCODER, "--features", "lexical", "--distance", "euclidean"],
        ["--embeddings", "assin", "--features", "lexical", "--epochs", 3],
    ],
    ids=["plain", "features", "bilstm"],
)
def test_numpy_gives_tensorflows_loss_on_graded_labels(cli, tmp_path, options, monkeypatch):
    # These learn too little.
    monkeypatch.setattr("assin_sts.training.thresholds._check_held_out", lambda *_: None)
    cli(
        *TRAIN,
        "--dataset",
        "sample",
        "--cut",
        3.5,
        "--patience",
        0,
        *options,
        "--out",
        tmp_path / "model",
    )
    check_numpy_against_tensorflow(
        load_model(tmp_path / "model"), "bilstm" if "--embeddings" in options else "encoder"
    )


def check_numpy_against_tensorflow(model, architecture):
    distances, similar = model.recorded("held_out")
    assert model.network.name == architecture
    assert np.mean((distances - ~similar) ** 2) == pytest.approx(
        model.training["history"][-1]["validation_loss"], rel=1e-3
    )
    forward, backward = model.distances(
        pairs_of(("um cão", "o gato mia"), ("o gato mia", "um cão"))
    )
    assert forward == pytest.approx(backward)


def test_numpy_gives_tensorflows_loss_with_a_tuned_encoder(cli, tmp_path):
    # Cut here, since tuning on grades softens the loss's labels.
    sample = load_dataset("sample").everything()
    with (tmp_path / "cut.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [
            (*pair, int(label > 3.5)) for pair, label in zip(sample, sample.labels, strict=True)
        ]
        csv.writer(file).writerows([("text_a", "text_b", "label"), *rows])
    options = [*ENCODER, "--features", "lexical", "--distance", "euclidean", "--tune"]
    cli(
        *TRAIN,
        "--dataset",
        tmp_path / "cut.csv",
        "--patience",
        0,
        *options,
        "--out",
        tmp_path / "model",
    )
    check_numpy_against_tensorflow(load_model(tmp_path / "model"), "encoder")


def test_margins_are_shares_of_the_scale(tmp_path):
    rows = (
        "".join(f"a{grade},b{grade},{grade},train\n" for grade in (1, 3, 5))
        + "b3,a3,4,dev\nc,d,2,test\n"
    )
    (tmp_path / "f.csv").write_text("text_a,text_b,label,split\n" + rows)
    pairs = pairs_of(("b5", "a5"), ("a1", "b1"), ("a3", "b3"))
    assert margins_of(pairs, load_dataset(str(tmp_path / "f.csv")), 3).tolist() == [
        0.5,
        -0.5,
        0.125,
    ]


def test_tuning_learns_from_grades_where_there_are_any(cli, tmp_path):
    def adapter(name, words):
        dataset, options = (
            labelled(tmp_path / f"{name}.csv", 1, words),
            ["--features", "lexical", "--tune"],
        )
        if name == "graded":
            dataset.write_text(dataset.read_text().replace("5 kg,5\n", "5 kg,4\n"))
        cli(*TRAIN, *ENCODER, "--dataset", dataset, *options, "--out", tmp_path / name)
        model = load_model(tmp_path / name)
        assert model.training["validation"]["accuracy"] > 0.8
        return model.network.weights["gates"]

    assert not np.allclose(adapter("graded", ("5", "1")), adapter("binary", ("1", "0")), rtol=0.05)


def test_one_match_in_forty(cli, tmp_path):
    dataset = labelled(tmp_path / "rare.csv", wrong_per_right=40)
    cli(
        *TRAIN,
        *ENCODER,
        "--dataset",
        dataset,
        "--features",
        "lexical,numbers",
        "--out",
        tmp_path / "model",
    )
    assert (
        json.loads(
            cli("evaluate", "--model", tmp_path / "model", "--dataset", dataset, "--json").stdout
        )["f1"]
        > 0.8
    )


def test_a_collapsed_network_saves_nothing(cli, tmp_path):
    # The encoder knows none of these characters, so every text gets the same vector.
    rows = "".join(f"{chr(0x4E00 + i)},{chr(0x4F00 + i)},{i % 2}\n" for i in range(60))
    (tmp_path / "f.csv").write_text("text_a,text_b,label\n" + rows, encoding="utf-8")
    cli(
        *TRAIN,
        *ENCODER,
        "--dataset",
        tmp_path / "f.csv",
        "--features",
        "none",
        "--out",
        tmp_path / "m",
        fails="collapsed",
    )
    assert not (tmp_path / "m").exists()


def test_negatives_for_true_matches_alone(tmp_path):
    rows = [f"{name},pacote de {name}\n" for name in NAMES] + [f",sem par {i}\n" for i in range(30)]
    (tmp_path / "f.csv").write_text("text_a,text_b\n" + "".join(rows), encoding="utf-8")
    matches = load_dataset(str(tmp_path / "f.csv"), matches=True)

    def negatives(kind):
        pairs = as_binary(matches, None, kind, 0).splits["train"]
        assert [b == f"pacote de {a}" for a, b in pairs] == (pairs.labels == 1).tolist()
        assert pairs.labels.mean() == 0.25
        return list(pairs.take(pairs.labels == 0))

    assert np.mean([b.startswith("sem par") for _, b in negatives("random")]) > 0.7
    assert all(len(set(a.split()) & set(b.split())) >= 2 for a, b in negatives("near"))


@pytest.mark.parametrize(
    ("size", "message"), [(40, "5 of each are the least"), (160, "does not separate")]
)
def test_marks_that_teach_nothing_point_to_reviews(cli, tmp_path, size, message):
    labels = np.random.default_rng(1).permutation(size) % 2
    rows = "".join(
        f"{NAMES[i % 80]},{NAMES[(7 * i + i // 80 + 1) % 80]},{y}\n" for i, y in enumerate(labels)
    )
    (tmp_path / "f.csv").write_text("text_a,text_b,label\n" + rows, encoding="utf-8")
    # It learns the training pairs by heart.
    options = ["--features", "none", "--patience", 0, "--epochs", 150]
    run = cli(
        *TRAIN,
        *ENCODER,
        "--dataset",
        tmp_path / "f.csv",
        "--out",
        tmp_path / "m",
        *options,
        fails=message,
    )
    assert "--reviews" in run.stderr
    assert not (tmp_path / "m").exists()
