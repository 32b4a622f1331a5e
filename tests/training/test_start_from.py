"""`train --start-from`, and the comparison with the shipped scorer that follows any training on a
user's file.
"""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from sklearn.kernel_ridge import KernelRidge

import assin_sts
from assin_sts.corpora.datasets import load_dataset
from assin_sts.models.correction import Points, kernel
from assin_sts.training import continuing
from tests.builders import FIXTURES


@pytest.fixture(scope="module")
def answers():
    pairs = load_dataset("pt-asag").everything()
    pairs = pairs.take(np.random.default_rng(0).permutation(len(pairs))[:900])
    return pd.DataFrame(list(pairs), columns=["text_a", "text_b"]).assign(label=pairs.labels)


def pearson_of(model, rows):
    return pearsonr(assin_sts.score(rows.text_a, rows.text_b, model=model), rows.label)[0]


@pytest.mark.needs("pt-asag")
def test_300_pairs_beat_the_start_and_the_folder_is_a_whole_model(cli, answers, tmp_path):
    answers[:300].to_csv(tmp_path / "own.csv", index=False)
    said = cli(
        "train",
        "--dataset",
        tmp_path / "own.csv",
        "--start-from",
        "fast",
        "--out",
        tmp_path / "one",
    ).stderr
    assert "Your model is better" in said
    model = assin_sts.load(tmp_path / "one")
    assert (model.mode, model.scale) == ("regression", (0, 3))
    assert pearson_of(model, answers[600:]) > pearson_of("fast", answers[600:]) + 0.1
    first, second, _ = answers.iloc[700]
    why = assin_sts.explain(first, second, model=model)
    assert why.baseline + sum(why.shares.values()) == pytest.approx(why.score, abs=0.01)
    assert assin_sts.score(second, first, model=model) == pytest.approx(why.score, abs=1e-3)
    again = assin_sts.train(answers[300:600], tmp_path / "two", start_from=tmp_path / "one")
    assert pearson_of(again, answers[600:]) > pearson_of(model, answers[600:]) - 0.01


@pytest.mark.needs("pt-asag")
def test_labels_that_are_noise_change_no_score(answers, tmp_path):
    noise = answers[:300].assign(label=np.random.default_rng(0).integers(1, 6, 300))
    model, rest = assin_sts.train(noise, tmp_path / "model", start_from="fast"), answers[300:400]
    np.testing.assert_allclose(
        *(assin_sts.score(rest.text_a, rest.text_b, model=one) for one in (model, "fast"))
    )


def test_leave_one_out_errors_equal_those_of_scikit_learn():
    draw = np.random.default_rng(0)
    points, targets = Points(*draw.normal(size=(3, 12, 4)) / 2), draw.normal(size=12)
    gram, (_, errors) = kernel(points, points), continuing._ridge_fits(points, points, targets)[1]
    for row, others in enumerate(~np.eye(12, dtype=bool)):
        fit = KernelRidge(alpha=continuing._PENALTIES[1], kernel="precomputed").fit(
            gram[others][:, others], targets[others]
        )
        assert errors[row] == pytest.approx(
            targets[row] - fit.predict(gram[[row]][:, others])[0], abs=1e-5
        )


def test_a_continued_folder_of_the_third_release_keeps_its_scores():
    folder = FIXTURES / "continued"
    for first, second, score in json.loads((folder / "scores.json").read_text(encoding="utf-8")):
        assert assin_sts.score(first, second, model=folder / "model") == pytest.approx(
            score, abs=1e-3
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["fast", "--epochs", 3], "Drop --epochs"),
        (["fast", "--arch", "bilstm"], "Drop --arch"),
        (["fast", "--features", "wordnet"], "Drop --features"),
        ([FIXTURES / "models" / "v1-threshold"], "in threshold mode"),
    ],
)
def test_what_does_not_go_with_it(cli, options, message, tmp_path):
    cli(
        "train",
        "--dataset",
        "sample",
        "--out",
        tmp_path / "model",
        "--start-from",
        *options,
        fails=message,
    )


def test_a_small_file_gets_a_suggestion_and_seen_pairs_no_comparison(cli, tmp_path):
    pairs = load_dataset("sample").everything()
    pd.DataFrame(list(pairs), columns=["text_a", "text_b"]).assign(label=pairs.labels).to_csv(
        tmp_path / "own.csv"
    )
    small = ["--features", "none", "--epochs", 1, "--units", 4]
    said = cli(
        "train", "--dataset", tmp_path / "own.csv", *small, "--out", tmp_path / "model"
    ).stderr
    assert "--start-from default" in said
    assert "are not compared" in said
