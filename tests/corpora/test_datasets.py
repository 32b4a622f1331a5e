import logging

import numpy as np
import pytest

from assin_sts.corpora.datasets import DATASETS, FileOptions, load_dataset
from assin_sts.corpora.pair_files import Layout
from assin_sts.corpora.splits import merge_repeats, training_and_validation
from assin_sts.errors import AssinError
from assin_sts.text.pairs import Pairs

SIZES = {
    "assin2": [6500, 500, 2448],
    "assin1": [5000, 1000, 4000],
    "assin1-pt": [2500, 500, 2000],
    "assin1-br": [2500, 500, 2000],
    "assin1+2": [11500, 1500, 6448],
    "sick": [4500, 500, 4927],
    "sick-br": [4439, 495, 4906],
}


def unordered(pairs):
    return {frozenset(map(str.lower, texts)) for texts in pairs}


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return str(path)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.needs(*DATASETS[name])) for name in SIZES]
)
def test_published_sizes(name):
    dataset = load_dataset(name)
    assert [len(pairs) for pairs in dataset.splits.values()] == SIZES[name]
    assert 1 <= dataset.everything().labels.min() < dataset.everything().labels.max() <= 5


@pytest.mark.needs("assin2")
def test_assin2s_leak_is_reported_and_kept_out_of_validation(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("assin_sts"), "handlers", [caplog.handler])
    with caplog.at_level(logging.INFO, "assin_sts"):
        splits = load_dataset("assin2").splits
    assert "of the 500 dev pairs are also in train, 10 of the 2,448 test pairs" in caplog.text
    train, validation = map(unordered, training_and_validation("assin2", splits, 0))
    assert len(validation) > 350
    assert not train & validation
    assert train | validation == (
        unordered(splits["train"]) | unordered(splits["dev"])
    ) - unordered(splits["test"])


def test_repeats_merge_in_either_order():
    merged = merge_repeats(Pairs.of(["a", "c", "B"], ["b", "d", "a"], [1, 5, 2]))
    assert (list(merged), merged.labels.tolist()) == ([("a", "b"), ("c", "d")], [1.5, 5])


def test_a_users_file_in_portuguese_on_its_own_scale(tmp_path):
    rows = "".join(f"a{i};b{i};{i % 10},5\nb{i};a{i};{i % 10}\n" for i in range(50))
    path = write(tmp_path / "notas.csv", "Frase 1;Frase 2;NOTA\n" + rows)
    dataset = load_dataset(path)
    assert dataset.scale == (0, 10)
    assert [len(unordered(pairs)) for pairs in dataset.splits.values()] == [35, 5, 10]
    assert len(unordered(dataset.everything())) == 50
    assert list(load_dataset(path).splits["test"]) == list(dataset.splits["test"])
    assert list(load_dataset(path, seed=1).splits["test"]) != list(dataset.splits["test"])


def test_named_columns_and_extra_files(tmp_path):
    for name in ("train", "dev", "test"):
        write(tmp_path / f"{name}.csv", f"x,y,z\n{name},b,2\n")
    options = FileOptions(
        Layout("x", "y", "z"), tmp_path / "dev.csv", tmp_path / "test.csv", (0, 100)
    )
    dataset = load_dataset(str(tmp_path / "train.csv"), options)
    assert {name: list(pairs) for name, pairs in dataset.splits.items()} == {
        n: [(n, "b")] for n in dataset.splits
    }
    assert dataset.scale == (0, 100)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.csv", "text_a,text_b,label\na,b,1\n,b,2\n", "row 3: a text is empty"),
        ("f.csv", "text_a,text_b,label\na,b,\n", "row 2, column 'label': the cell is empty"),
        ("f.csv", "text_a,text_b,label,split\na,b,1,later\n", "row 2: 'later' is not a split"),
        ("f.csv", "text_a,other,label\na,b,1\n", "no column 'text_b'.*text_b="),
        ("f.csv", "text_a,text_b,label\n", "no labelled pairs"),
        pytest.param(
            "f.csv",
            "text_a,text_b,label\n" + "a" * 200_000 + ",b,1\n",
            "no labelled pairs",
            id="long",
        ),
        ("f.xml", "<corpus><pair><t>a</t>", "not well-formed XML"),
        ("f.xml", '<!DOCTYPE c [<!ENTITY e "x">]><c>&e;</c>', "declares XML entities"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_files(tmp_path, name, content, message):
    with pytest.raises(AssinError, match=f"{name}.*{message}"):
        load_dataset(write(tmp_path / name, content))


def test_the_sample_covers_the_scale_with_no_leak():
    dataset = load_dataset("sample")
    assert len(unordered(dataset.everything())) == len(dataset.everything()) > 150
    assert all(np.ptp(pairs.labels) > 3.5 for pairs in dataset.splits.values())
