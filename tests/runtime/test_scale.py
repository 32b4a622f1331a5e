"""Streams, clusters and approximate search give the results of the plain way."""

import csv
import random
import sys
import tracemalloc

import numpy as np
import pytest

from assin_sts.corpora.datasets import SAMPLE, load_dataset
from assin_sts.matching import preparing
from assin_sts.models.architectures.bilstm import BiLstm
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
