"""Whole commands, on files as people save them, and on machines that fail."""

import csv
import json
import resource
import subprocess
import sys
import unicodedata
import zipfile

import openpyxl
import pytest

from assin_sts.corpora.datasets import SAMPLE, load_dataset
from assin_sts.runtime.notices import collected
from assin_sts.tables import workbook
from benchmarks.texts import write

CLEAN = 'text_a,text_b,label\nMaçã verde,"Arroz 1,5 kg",4.5\nNA,null,1\nAção,None,2.25\n'
EXCEL = (
    "Maio;;\r\n;;\r\nFRASE1;Frase 2;Nota\r\nMaçã verde;Arroz 1,5 kg;4,5\r\n\r\n"
    "NA;null;1\r\nAção;None;2,25\r\n;;"
)


@pytest.mark.parametrize(
    "content",
    [
        *(EXCEL.encode(name) for name in ("cp1252", "utf-8-sig", "utf-16")),
        unicodedata.normalize("NFD", CLEAN).replace("text_a,text_b", "Texto A,Texto B").encode(),
    ],
    ids=["cp1252", "bom", "utf-16", "decomposed"],
)
def test_a_saved_file_gives_the_figures_of_a_clean_one(cli, trained, tmp_path, content):
    (tmp_path / "clean.csv").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "saved.csv").write_bytes(content)
    command = ["evaluate", "--model", trained("bilstm"), "--split", "all", "--json", "--dataset"]
    clean, saved = (
        json.loads(cli(*command, tmp_path / name).stdout) for name in ("clean.csv", "saved.csv")
    )
    assert saved == pytest.approx(clean)
    assert saved["pairs"] == 3


def test_empty_and_long_texts_are_kept_and_counted(cli, trained, tmp_path):
    long = " ".join(load_dataset("sample").splits["dev"].texts)
    path = write(
        tmp_path / "in.csv",
        ["text_a", "text_b"],
        [["", "a"], [f"{long} sim", f"{long} talvez"], [long, long]],
    )
    run = cli("score", "--model", trained("encoder"), "--pairs", path)
    empty, differing, same = (row["score"] for row in csv.DictReader(run.stdout.splitlines()))
    assert (empty, same) == ("", "5")
    assert float(differing) < 5
    assert "1 row with an empty text" in run.stderr
    assert "4 texts over the encoder's limit" in run.stderr


def test_a_workbook_that_unpacks_to_too_much_or_declares_entities(cli, tmp_path, monkeypatch):
    openpyxl.Workbook().save(tmp_path / "plain.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "plain.xlsx") as plain,
        zipfile.ZipFile(tmp_path / "odd.xlsx", "w") as odd,
    ):
        for name in plain.namelist():
            odd.writestr(
                name, b'<!DOCTYPE a [<!ENTITY b "c">]>' * ("sheet1" in name) + plain.read(name)
            )
    cli("dedupe", tmp_path / "odd.xlsx", fails="is not a whole workbook")
    monkeypatch.setattr(workbook, "MAX_UNPACKED", 1000)
    cli("dedupe", tmp_path / "plain.xlsx", fails="which is the limit")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_a_full_disk_leaves_the_old_output(trained, tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    out.write_text("old")
    run = subprocess.run(
        [
            sys.executable,
            "-B",
            "-m",
            "assin_sts",
            "score",
            "--model",
            trained("frozen"),
            "--pairs",
            SAMPLE,
            "--out",
            out,
        ],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1
    assert "free space" in run.stderr
    assert "Traceback" not in run.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_text_over_the_limit_costs_its_own_row(cli, trained, tmp_path):
    path = write(tmp_path / "in.csv", ["text_a", "text_b"], [["a " * 10_001, "b"], ["mel", "mel"]])
    run = cli("score", "--model", trained("basic"), "--pairs", path)
    assert [row["score"] for row in csv.DictReader(run.stdout.splitlines())] == ["", "5"]
    assert "row 2: the text is over the limit" in run.stderr


def test_predictions_keep_the_files_order_and_separator(cli, trained, tmp_path):
    rows = [f"frase {i};outra {i};{1 + i % 4},5" for i in range(40)]
    (tmp_path / "in.csv").write_text("\n".join(["frase1;frase2;nota", *rows]))
    dataset = ["--dataset", tmp_path / "in.csv"]
    cli("evaluate", "--model", trained("basic"), *dataset, "--out", tmp_path / "out.csv")
    written = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[1:]
    assert [";".join(line.split(";")[1:4]) for line in written] == rows


def test_a_column_of_labels_is_never_ignored_in_silence(tmp_path):
    rows = [[f"a{i}", f"b{i}", i % 2] for i in range(20)]
    known = write(tmp_path / "known.csv", ["text_a", "text_b", "similarity_score"], rows)
    assert load_dataset(str(known), matches=True).everything().labels.sum() == 10
    with collected() as notices:
        load_dataset(
            str(write(tmp_path / "other.csv", ["text_a", "text_b", "juiz"], rows)), matches=True
        )
    assert any(
        found.is_warning and "juiz" in str(found) and "label=" in str(found) for found in notices
    )


def test_a_second_dataset_is_refused(cli):
    cli("train", "--dataset", "sample", "--dataset", "assin2", fails="more than once")
