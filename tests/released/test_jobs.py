"""Job folders and reviewed outputs that earlier releases wrote.

The fixtures are never regenerated.
"""

import shutil

import pytest

from benchmarks.texts import read
from tests.builders import FIXTURES


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := shutil.copytree(FIXTURES / "jobs" / "second", tmp_path / "stored"))
    return folder


@pytest.mark.parametrize("source", [["--job", "match"], ["--reviews", "reviewed-match.csv"]])
def test_the_labels_of_match_still_decide(cli, stored, source):
    cli("match", "payments.csv", "bills.csv", *source, "--out", "out.tsv")
    lines = [
        line.split("\t") for line in (stored / "out.tsv").read_text("utf-8-sig").splitlines()[1:]
    ]
    assert [(row[0], row[1], row[4], row[5]) for row in lines if row[5]] == [
        ("1", "1", "match", "1"),
        ("2", "2", "none", "0"),
    ]


def test_a_job_of_match_keeps_its_options(cli, stored):
    run = cli("match", "payments.csv", "bills.csv", "--job", "match")
    assert "valor with total as amounts within 3%" in run.stderr
    assert "--compare, --ignore-words, --one-to-one, --top" in run.stderr
    assert "\n3;4;1;" in run.stdout


def clusters(cli, stored, *options):
    (stored / "commas.csv").write_text(
        (stored / "shops.csv").read_text("utf-8").replace(";", ","), "utf-8"
    )
    cli("dedupe", "commas.csv", *options, "--out", "out.csv")
    return [int(row["cluster"]) for row in read(stored / "out.csv")]


def test_a_job_of_dedupe_keeps_its_ids(cli, stored):
    assert clusters(cli, stored, "--job", "dedupe") == [5, 5, 4, 4, 1, 2, 3]


def test_the_labels_of_dedupe_still_decide(cli, stored):
    found = clusters(cli, stored, "--columns", "nome", "--reviews", "reviewed-dedupe.csv")
    assert found[2] == found[3]
    assert found[4] != found[5]


def test_a_job_of_version_2_keeps_its_examples(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "jobs" / "third", tmp_path / "third"))
    command = ["match", "left.csv", "right.csv", "--job", "match"]
    run = cli(*command, "--reviews", "reviewed.csv")
    assert "\n1,1,1,5,match" in run.stdout
    assert ",none,0,Mercado Boa Compra,Mercado Boa Compra" in run.stdout
    assert "\n1,1,1,5,match" not in cli(*command, "--forget", "examples").stdout


@pytest.mark.parametrize("stored", [["right.csv", "--job", "match"], ["--matcher", "matcher"]])
def test_jobs_3_and_matchers_2_keep_their_labels(cli, stored, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "jobs" / "fourth", tmp_path / "fourth"))
    lines = cli("match", "left.csv", *stored).stdout.splitlines()[1:]
    assert [line.split(",")[:5] for line in lines] == [
        ["1", "1", "1", "5", "match"],
        ["2", "3", "1", "5", "match"],
    ]
