"""What holds for every group. A new one is checked for free."""

import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load, save

from assin_sts.corpora.datasets import load_dataset
from assin_sts.errors import AssinError
from assin_sts.features.registry import BUILT_IN, PAPER, parse_groups
from tests.builders import fitted, install_group, pairs_of

WORDS = "o gato não come 2 peixes 1,5 L Ana dois um abrir fechar AB12 ab-12 maio ! cães".split()
TEXTS = st.one_of(st.text(max_size=30), st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join))
RESOURCES = {name: ["wordnet"] for name in ("wordnet", "phrases", "hypernyms", "relations")}
RESOURCES["syntax"] = ["pt_core_news_md"]


@pytest.fixture(
    scope="module",
    params=[pytest.param(n, marks=pytest.mark.needs(*RESOURCES.get(n, ()))) for n in BUILT_IN],
)
def group(request):
    return fitted(request.param, load_dataset("sample").splits["train"].texts)


@given(couples=st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
def test_finite_symmetric_and_alone(group, couples):
    together = group.transform(pairs_of(*couples))
    assert together.shape == (len(couples), len(group.columns))
    assert np.isfinite(together).all()
    alone_and_swapped = np.vstack(
        [group.transform(pairs_of((a, b) if group.directional else (b, a))) for a, b in couples]
    )
    np.testing.assert_allclose(together, alone_and_swapped, atol=1e-5)


def test_state_restores_without_pickle(group):
    pairs, copy = load_dataset("sample").splits["test"], type(group)(group._provider)
    copy.restore(load(save(group.state())))
    np.testing.assert_array_equal(copy.transform(pairs), group.transform(pairs))


def test_names_of_groups():
    assert parse_groups("paper") == PAPER
    assert parse_groups("negation, Lexical") == ("lexical", "negation")
    assert parse_groups("none") == ()
    with pytest.raises(AssinError, match="Did you mean 'neighbours'"):
        parse_groups("neighbors")


PLUGIN = """
import numpy as np
from assin_sts.features import FeatureGroup

class Length(FeatureGroup):
    name = "length"
    columns = ("length_gap",)

    def transform(self, pairs):
        return np.array([[abs(len(a) - len(b))] for a, b in pairs])
"""


def test_a_users_group_plugs_in(cli, tmp_path, monkeypatch):
    model = tmp_path / "model"
    with monkeypatch.context() as patch:
        install_group(tmp_path, patch, "length", PLUGIN)
        assert "length_gap" in cli("features", "list").stdout
        cli("train", "--dataset", "sample", "--features", "length", "--epochs", 1, "--out", model)
        assert "length" in cli("explain", "--model", model, "um", "outro texto").stdout
        patch.setattr(sys.modules["my_length"].Length, "columns", ("renamed",))
        cli("score", "--model", model, "a", "b", fails="other feature columns")
    cli("score", "--model", model, "a", "b", fails="no feature group 'length'")
