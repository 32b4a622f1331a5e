"""Folders that a release wrote keep their scores. The fixtures are never regenerated."""

import json

import numpy as np
import pytest

from assin_sts.models import folder
from assin_sts.models.folder import load_model
from tests.builders import FIXTURES, pairs_of

RELEASED = json.loads((FIXTURES / "models" / "scores.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", RELEASED["columns"])
def test_scores_and_features_have_not_moved(name, bare_machine):
    model, pairs = load_model(FIXTURES / "models" / name), pairs_of(*RELEASED["pairs"])
    found = model.columns(pairs) | {"features": model.features.transform(pairs)}
    for column, values in RELEASED["columns"][name].items():
        np.testing.assert_allclose(
            found[column], values, atol=1e-2 if column == "accuracy" else 1e-3, err_msg=column
        )


@pytest.mark.needs("minilm")
@pytest.mark.parametrize(("precision", "tolerance"), [("full", 1e-3), ("int8", 0.06)])
def test_the_first_default_scorer_keeps_its_scores(precision, tolerance, monkeypatch):
    """Another kind of processor rounds int8 products differently, so their tolerance is wider."""
    released = json.loads((FIXTURES / "models" / "default-scores.json").read_text(encoding="utf-8"))
    if precision == "int8":
        monkeypatch.setitem(folder.SHIPPED, "default", FIXTURES / "models" / "v1-default")
    scores = load_model(FIXTURES / "models" / "v1-default").score(pairs_of(*released["pairs"]))
    np.testing.assert_allclose(scores, released[precision], atol=tolerance)
    assert np.mean(abs(scores - released[precision])) < tolerance / 3


@pytest.mark.parametrize("name", ["lookup-2", "lookup-3", "v2-trees"])
def test_each_look_up_of_vectors_keeps_its_scores(name, bare_machine):
    models = FIXTURES / "models"
    pairs = pairs_of(
        *json.loads((models / "default-scores.json").read_text(encoding="utf-8"))["pairs"]
    )
    released = json.loads((models / "lookup-scores.json").read_text(encoding="utf-8"))[name]
    np.testing.assert_allclose(load_model(models / name).score(pairs), released, atol=2e-3)
