import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

import assin_sts
from assin_sts.models.heads import trees
from assin_sts.training.trees import _as_arrays

TREES = ["train", "--dataset", "sample", "--arch", "trees", "--features", "overlap,strings"]


def test_the_stored_trees_predict_as_scikit_learns():
    x = np.random.default_rng(0).normal(size=(900, 4)).astype(np.float32)
    fitted = HistGradientBoostingClassifier(max_iter=20).fit(x[:400], x[:400, :3].argmax(axis=1))
    stored = _as_arrays(fitted._predictors, fitted._baseline_prediction)
    np.testing.assert_allclose(trees(stored, x[:, :1], x[:, 1:]), fitted.decision_function(x))


@pytest.mark.parametrize("options", [[], ["--mode", "threshold"], ["--task", "entailment"]])
def test_each_mode_puts_a_rewording_above_a_stranger(cli, tmp_path, options):
    cli(*TREES, *options, "--seeds", 2, "--out", tmp_path / "model")
    text, others = (
        "O voo para Recife foi cancelado",
        ["O voo para Recife foi cancelado hoje", "Bom dia"],
    )
    near, far = assin_sts.score(others, text, model=tmp_path / "model")
    assert near > far
    assert "overlap" in assin_sts.explain(text, others[0], model=tmp_path / "model").shares
    assert {path.suffix for path in (tmp_path / "model").iterdir()} <= {
        ".json",
        ".safetensors",
        ".png",
    }


def test_options_that_trees_cannot_use(cli):
    cli(*TREES[:-1], "none", fails="reads only features")
    cli(*TREES, "--batch-size", 8, fails="--batch-size would change nothing")
