"""Streams, clusters and approximate search give the results of the plain way."""

import csv
import pickle
import random
import shutil
import sys
import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array

from assin_sts.corpora.datasets import SAMPLE, load_dataset
from assin_sts.features.given import GivenGroup
from assin_sts.matching import preparing
from assin_sts.models.architectures.bilstm import BiLstm
from assin_sts.models.handle import ModelHandle
from assin_sts.runtime.workers import open_workers
from assin_sts.tables import read_chunks, read_table, write_chunks
from assin_sts.text import nearest
from benchmarks.texts import write

SCORE = ["score", "--pairs", SAMPLE]


@pytest.fixture
def tables(tmp_path):
    pairs = list(load_dataset("sample").everything())
    return [
        write(tmp_path / f"{side}.csv", ["text"], [[pair[side]] for pair in pairs])
        for side in (0, 1)
    ]


def test_score_and_match_on_a_cluster(cli, cluster, trained, tables, monkeypatch):
    monkeypatch.setattr(BiLstm, "chunk", 50)
    for command in (SCORE, ["match", *tables]):
        command = [*command, "--model", trained("bilstm")]
        assert (
            cli(*command, "--scheduler", cluster.scheduler_address).stdout == cli(*command).stdout
        )


def test_features_on_local_processes(cli, tmp_path, monkeypatch):
    for name, options in (("here", []), ("dask", ["--scheduler", "local:2"])):
        monkeypatch.setenv("ASSIN_STS_HOME", str(tmp_path / name))
        groups = ["--features", "lexical,embedding,neighbours,overlap"]
        cli(
            "features",
            "build",
            "--dataset",
            "sample",
            *groups,
            *options,
            "--out",
            tmp_path / f"{name}.csv",
        )
    assert (tmp_path / "dask.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()


def test_a_scheduler_that_cannot_be_used(cli, monkeypatch):
    cli(*SCORE, "--scheduler", "nonsense://", fails="No Dask scheduler")
    monkeypatch.setitem(sys.modules, "distributed", None)
    cli(*SCORE, "--scheduler", "local", fails='".[dask]"')


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_a_table_streams(tmp_path, suffix, monkeypatch):
    monkeypatch.setattr("assin_sts.tables.text_file._SAMPLE", 1 << 16)
    rows = [[str(number), "ação " * 30] for number in range(40_000)]
    path = tmp_path / f"copy{suffix}"
    assert write_chunks(read_chunks(write(tmp_path / "big.csv", ["n", "text"], rows)), path) == len(
        rows
    )
    assert read_table(path).rows == rows
    peaks = []
    for read in (
        lambda: max(len(chunk.rows) for chunk in read_chunks(path)),
        lambda: read_table(path),
    ):
        tracemalloc.start()
        read()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[0] < 0.75 * peaks[1]


def test_a_late_error_comes_before_any_output(cli, trained, tmp_path):
    (path := tmp_path / "in.csv").write_text("text_a,text_b\n" + "a,b\n" * 9000 + 'a,"b\n')
    assert not cli("score", "--model", trained("basic"), "--pairs", path, fails="row 9002").stdout


def test_the_indexed_search_finds_the_exact_best():
    draw = np.random.default_rng(0)
    items = (
        draw.normal(size=(300, 31))[draw.integers(300, size=10_000)]
        + draw.normal(0, 0.5, (10_000, 31))
    ).astype("f4")
    items /= np.linalg.norm(items, axis=1, keepdims=True)
    queries = items[:300] + draw.normal(0, 0.05, (300, 31)).astype("f4")
    assert (
        np.mean(
            nearest.nearest_dense(queries, items, 5, exact=False)[:, 0]
            == (queries @ items.T).argmax(axis=1)
        )
        > 0.97
    )


def test_large_tables_keep_their_matches(cli, trained, tmp_path, monkeypatch):
    texts, draw = load_dataset("sample").everything().texts, random.Random(0)
    typed = [
        text[: (place := draw.randrange(len(text)))] + text[place + 1 :] for text in texts[:100]
    ]
    paths = [write(tmp_path / f"{len(rows)}.csv", ["text"], zip(rows)) for rows in (typed, texts)]
    monkeypatch.setattr(preparing, "LARGE", 100)
    runs = [
        cli("match", *paths, "--model", trained("fast"), "--top", 1, *flag)
        for flag in ([], ["--exact"])
    ]
    rough, exact = (
        [row["right_row"] for row in csv.DictReader(run.stdout.splitlines())] for run in runs
    )
    assert ["approximate" in run.stderr for run in runs] == [True, False]
    assert np.mean(np.array(rough) == exact) >= 0.97


def test_a_worker_needs_no_folder_of_the_user(trained, tmp_path):
    """The folder is gone when the pickles are opened, as it is on another machine."""
    folder = shutil.copytree(trained("basic"), tmp_path / "work" / "model")
    (code := folder.with_name("idea.py")).write_text("def gap(a, b):\n    return 7\n")
    pairs = load_dataset("sample").splits["dev"]
    expected = ModelHandle(folder).model.score(pairs)
    sent = pickle.dumps((ModelHandle(folder), GivenGroup(f"{code}:gap")))
    shutil.rmtree(folder.parent)
    handle, group = pickle.loads(sent)
    assert handle.model.score(pairs).tolist() == expected.tolist()
    assert group.make(None).transform([("a", "b")]).tolist() == [[7]]


def test_what_a_worker_cannot_open_is_an_error_and_ends_no_worker(cluster):
    class Unopenable:
        def __reduce__(self):
            return int, ("no number",)

    with open_workers(cluster.scheduler_address) as workers:
        for shared, task in ((Unopenable(), 1), (1, Unopenable())):
            with pytest.raises(ValueError, match="no number"):
                list(workers.in_order(max, shared, [task] * 3))
        assert list(workers.in_order(max, 2, [1, 3])) == [2, 3]


@pytest.mark.parametrize("tile", [7, 1000])
def test_the_sparse_search_equals_the_whole_product(tile, monkeypatch):
    monkeypatch.setattr(nearest, "_TILE", tile)
    draw = np.random.default_rng(0)
    queries, items = (draw.random((n, 40)) * (draw.random((n, 40)) < 0.08) for n in (30, 50))
    products = queries @ items.T
    expected = np.where(-np.sort(-products) > 0, np.argsort(-products), -1)[:, :9]
    found = nearest.nearest_sparse(csr_array(queries), csr_array(items), 9)
    assert found.tolist() == expected.tolist()
