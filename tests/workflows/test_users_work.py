"""No run destroys what a user did, or shows it to others."""

import os
import signal
import sqlite3
import stat
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import assin_sts
from assin_sts.tables import read_table
from tests.matching.test_matcher import PAYMENTS, REGISTRY


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def frame(path):
    return pd.read_csv(path, sep=";", dtype=str, keep_default_na=False)


def names():
    return sorted(path.name for path in Path().iterdir())


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.mark.parametrize("command", [["match", PAYMENTS, REGISTRY], ["dedupe", REGISTRY]])
def test_a_column_of_notes_follows_its_rows(cli, command):
    cli(*command, "--out", "out.csv")
    cli(*command, "--out", "out.csv", "--match-at", 4.6)
    assert names() == ["out.csv"]
    noted = frame("out.csv")
    noted.insert(2, "minha nota", [f"nota {n}" * (n % 2) for n in range(len(noted))])
    noted[::-1].to_csv("out.csv", sep=";", index=False)
    edited = Path("out.csv").read_bytes()
    assert "out.old-1.csv" in cli(*command, "--out", "out.csv").stderr
    cli(*command, "--out", "out.csv")
    assert frame("out.csv")["minha nota"].tolist() == noted["minha nota"].tolist()
    assert names() == ["out.csv", "out.old-1.csv"]
    assert Path("out.old-1.csv").read_bytes() == edited


def test_a_note_whose_row_is_gone_stays_in_a_copy(cli):
    cli("match", PAYMENTS, REGISTRY, "--out", "out.csv")
    frame("out.csv").assign(nota="ver").to_csv("out.csv", sep=";", index=False)
    cli("match", PAYMENTS, REGISTRY, "--out", "out.csv")
    Path("out.old-1.csv").unlink()
    frame(PAYMENTS)[:3].to_csv("shorter.csv", sep=";", index=False)
    cli("match", "shorter.csv", REGISTRY, "--out", "out.csv")
    assert len(frame("out.old-1.csv").nota) == 42


def test_edits_of_a_workbook_are_kept(cli):
    command = ["match", PAYMENTS, REGISTRY, "--job", "job", "--out", "out.xlsx"]
    cli(*command)
    book = openpyxl.load_workbook("out.xlsx")
    final = book["Final"]
    final["C3"] = "corrigido"
    column = final.max_column + 1
    final.cell(1, column, "contato")
    final.cell(4, column, "ligar")
    book.worksheets[0]["F2"] = "sim"
    book.save("out.xlsx")
    cli(*command)
    assert openpyxl.load_workbook("out.old-1.xlsx")["Final"]["C3"].value == "corrigido"
    assert openpyxl.load_workbook("out.xlsx")["Final"].cell(4, column).value == "ligar"


@pytest.mark.parametrize(
    "command",
    [
        ["dedupe", REGISTRY, "--merged", "mine.csv"],
        ["score", "sol", "lua", "--model", "fast", "--out", "mine.csv"],
        ["dedupe", REGISTRY, "--report", "mine.json"],
    ],
)
def test_a_users_own_file_is_copied_and_keeps_its_permissions(cli, command):
    (path := Path(command[-1])).write_text("meu")
    path.chmod(0o600)
    cli(*command)
    copy = path.with_stem("mine.old-1")
    assert (copy.read_text(), mode(copy), mode(path)) == ("meu", 0o600, 0o600)


def test_only_the_owner_reads_a_job_or_a_matcher(cli):
    cli("match", PAYMENTS, REGISTRY, "--job", "job", "--save", "saved")
    assert {mode(path) for path in ("job", "saved")} == {0o700}
    assert {mode(path) for path in ("job/job.sqlite", *Path("saved").iterdir())} == {0o600}
    Path("saved").chmod(0o750)
    for path in Path("saved").iterdir():
        path.chmod(0o640)
    cli("match", PAYMENTS, REGISTRY, "--save", "saved", "--ignore-words", "pix")
    assert (mode("saved"), {mode(path) for path in Path("saved").iterdir()}) == (0o750, {0o640})


def test_the_matcher_of_another_table_needs_replace(cli):
    cli("match", PAYMENTS, REGISTRY, "--save", "saved")
    cli("match", REGISTRY, PAYMENTS, "--save", "saved", "--out", "out.csv", fails="--replace")
    assert names() == ["saved"]
    cli("match", REGISTRY, PAYMENTS, "--save", "saved", "--replace")
    assert "historico" in assin_sts.Matcher.load("saved").match(frame(REGISTRY))


def test_a_save_that_stops_at_any_step_leaves_one_whole_matcher(monkeypatch):
    old, new = (assin_sts.Matcher([name]).fit([name]) for name in ("Bar Azul", "Loja Sul"))
    found = []
    for step in count():
        old.save("saved", replace=True)
        calls = count()

        def stopping(call, calls=calls, step=step):
            def wrapped(*arguments, **options):
                if next(calls) >= step:  # as after a kill, nothing is cleaned up either
                    raise KeyboardInterrupt
                return call(*arguments, **options)

            return wrapped

        with monkeypatch.context() as patch:
            for name in ("touch", "write_bytes", "replace", "unlink"):
                patch.setattr(Path, name, stopping(getattr(Path, name)))
            try:
                new.save("saved", replace=True)
                break
            except KeyboardInterrupt:
                pass
        found.append(assin_sts.Matcher.load("saved").match(["Bar Azul"]).text_b[0])
    assert found == sorted(found)
    assert set(found) == {"Bar Azul", "Loja Sul"}
    assert len(list(Path("saved").iterdir())) == 6


def test_a_full_disk_while_a_job_is_created(cli, monkeypatch):
    def connect(*_, **__):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(sqlite3, "connect", connect)
    cli("dedupe", REGISTRY, "--job", "job", fails="disk is full")


def test_ctrl_c_while_the_modules_load():
    command = [sys.executable, "-X", "importtime", "-m", "assin_sts", "dedupe", "-"]
    for module in ("click", "numpy"):
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as run:
            next(line for line in run.stderr if module in line)
            os.kill(run.pid, signal.SIGINT)
            time.sleep(0.1)
            said = run.communicate()[1]
        assert run.returncode != 0
        assert "Traceback" not in said


def test_one_output_has_one_convention(cli):
    pd.DataFrame({"nome": ["Bar Azul"], "valor": [1500.25]}).to_excel("left.xlsx", index=False)
    Path("commas.csv").write_text("cliente,total\nBar Azul,1500.25\n")
    Path("semicolons.csv").write_text("cliente;total\nBar Azul;1.500,25\n")
    for tables, separator, amounts in (
        (["left.xlsx", "left.xlsx"], ";", ["1500,25", "1500,25"]),
        (["left.xlsx", "commas.csv"], ",", ["1500.25", "1500.25"]),
        (["left.xlsx", "semicolons.csv"], ";", ["1500,25", "1.500,25"]),
        (["commas.csv", "semicolons.csv"], ",", ["1500.25", "1500.25"]),
    ):
        cli("match", *tables, "--out", "out.csv")
        table = read_table(Path("out.csv"))
        assert (table.dialect.separator, table.rows[0][9:12:2]) == (separator, amounts)
        assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf") == (separator == ";")
