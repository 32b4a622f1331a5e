import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import assin_sts
from assin_sts.corpora.datasets import SAMPLE
from tests.builders import TINY_ENCODER

PAIRS = pd.read_csv(SAMPLE)


@pytest.fixture(scope="module")
def model(trained):
    return assin_sts.load(trained("bilstm"))


def test_every_form_gives_the_command_lines_scores(cli, model):
    expected = [
        row["score"]
        for row in json.loads(
            cli("score", "--model", model.folder, "--pairs", SAMPLE, "--json").stdout
        )
    ]
    a, b = PAIRS.text_a, PAIRS.text_b
    assert assin_sts.score(a[0], b[0], model=str(model.folder)) == pytest.approx(
        expected[0], abs=1e-4
    )
    assert assin_sts.explain(a[0], b[0], model=model).score == pytest.approx(expected[0], abs=1e-4)
    np.testing.assert_allclose(assin_sts.score(list(a), b, model=model), expected, atol=1e-4)
    np.testing.assert_allclose(assin_sts.score(PAIRS, model=model).score, expected, atol=1e-4)
    assert assin_sts.score([], [], model=model).shape == (0,)


def test_a_frame_keeps_its_index_its_types_and_its_own_score(model):
    frame = pd.DataFrame(
        {"x": ["pão", None, "mel"], "y": ["pão", "sal", pd.NA], "score": [1, 2, 3]}, index=[7, 7, 2]
    )
    scored = assin_sts.score(frame, columns=("x", "y"), model=model)
    pd.testing.assert_frame_equal(scored.drop(columns="score_2"), frame)
    np.testing.assert_array_equal(scored.score_2, [5, np.nan, np.nan])


def test_match_and_dedupe(model):
    left = pd.DataFrame(
        {"nome": ["Loja Sul", "Loja Sul", ""], "valor": [10.0, 20.0, np.nan]}, index=list("abc")
    )
    right = pd.DataFrame({"loja": ["Loja Sul", "Loja Sul"], "total": [20, 10]})
    found = assin_sts.match(left, right, model=model, require_equal="valor=total")
    assert found[["left_row", "right_row", "decision", "total"]][:2].values.tolist() == [
        [1, 2, "match", 10],
        [2, 1, "match", 20],
    ]
    assert found.right_row.isna().tolist() == [False, False, True]
    assert assin_sts.match(["mel"], ["sal", "mel"], model=model, top=1).right_row.tolist() == [2]
    assert assin_sts.dedupe(left, model=model).cluster.to_dict() == {"a": 1, "b": 1, "c": 2}


def test_training_on_a_frame_equals_training_on_its_file(trained, tmp_path):
    model = assin_sts.train(
        PAIRS, tmp_path / "m", arch="encoder", encoder=TINY_ENCODER, features=["lexical"], epochs=1
    )
    again = assin_sts.train(
        SAMPLE, tmp_path / "n", arch="encoder", encoder=TINY_ENCODER, features="lexical", epochs=1
    )
    assert (model.mode, model.scale) == ("regression", (1, 5))
    pd.testing.assert_frame_equal(
        assin_sts.score(PAIRS, model=model), assin_sts.score(PAIRS, model=again)
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: assin_sts.score(["a"], ["a", "b"], model=m), "one length"),
        (lambda m: assin_sts.score("ab", model=m), "Give score two texts"),
        (lambda m: assin_sts.score("a" * 20_001, "b", model=m), "first text is over the limit"),
        (lambda m: assin_sts.match("left.csv", ["a"], model=m), "Give a list or a DataFrame"),
        (lambda m: assin_sts.train([("a", "b", 1), ("c", "d", "x")]), "dataset, row 2"),
        (lambda m: assin_sts.train("sample", arch="bert"), "no architecture 'bert'"),
        (lambda m: assin_sts.load("nowhere"), "is not a folder"),
    ],
)
def test_bad_input(model, call, message):
    with pytest.raises(assin_sts.AssinError, match=message):
        call(model)


def test_the_transformer_in_a_pipeline():
    features = assin_sts.PairFeatures("lexical,embedding,centrality,overlap")
    pipeline = make_pipeline(features, StandardScaler(), Ridge(10))
    assert (
        cross_val_score(
            pipeline, PAIRS, PAIRS.label, cv=KFold(3, shuffle=True, random_state=0)
        ).mean()
        > 0.15
    )
    with pytest.raises(NotFittedError):
        clone(features).transform(PAIRS)
    couples = PAIRS[["text_a", "text_b"]].to_numpy()
    predicted = pipeline.fit(couples, PAIRS.label).predict(couples)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(pipeline)).predict(PAIRS), predicted)


def test_training_rows_get_their_graph_features_out_of_fold():
    features = assin_sts.PairFeatures(["lexical", "centrality"]).set_output(transform="pandas")
    folded, seen = features.fit_transform(PAIRS), features.transform(PAIRS)
    assert (folded.degree_max < seen.degree_max).mean() > 0.9
    pd.testing.assert_series_equal(folded.jaccard, seen.jaccard)
    assert features.transform([("a b c", "b c d")]).jaccard[0] == 0.5


@pytest.mark.parametrize("library", [pl.DataFrame, pa.table])
def test_polars_and_arrow_tables_give_what_pandas_gives(library):
    cells = {
        "text_a": ["Padaria Sol", "Bar Azul"],
        "text_b": ["PADARIA SOL", None],
        "n": [2**60 + 1, None],
    }
    ours, theirs = pd.DataFrame(cells, dtype=object), library(cells)
    assert (
        assin_sts.score(theirs, model="fast").score[0]
        == assin_sts.score(ours, model="fast").score[0]
    )
    assert list(assin_sts.match(theirs, theirs["text_b"]).decision) == list(
        assin_sts.match(ours, ours.text_b).decision
    )
    assert assin_sts.dedupe(theirs).n[0] == 2**60 + 1


@pytest.mark.parametrize(
    ("rows", "name"),
    [(pl.LazyFrame({"a": ["x"]}), "polars.LazyFrame"), ([object()], "a object"), (7, "a int")],
)
def test_other_objects_are_refused_by_name(rows, name):
    with pytest.raises(assin_sts.AssinError, match=name):
        assin_sts.dedupe(rows)
