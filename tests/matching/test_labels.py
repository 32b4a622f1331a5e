"""Labels are final, they teach the matcher, and no command loses one."""

import datetime
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest

import assin_sts
from assin_sts.matching.labels.job_folder import JobFolder
from assin_sts.tables import read_table, write_table
from assin_sts.workflows.dedupe import DedupeOptions, dedupe
from tests.builders import FIXTURES, saved_by_libreoffice
from tests.matching.test_matcher import PAYMENTS, REGISTRY, partners

RIGHT = [
    "Cooperativa Agrícola do Planalto",
    "Mercado Boa Compra",
    "Oficina do Beto",
    "Farmácia Vida Longa",
]


def marked(found, labels):
    pairs = zip(found.left_row, found.right_row.fillna(0), strict=True)
    return found.assign(reviewed=[labels.get(pair, "") for pair in pairs])


def label_file(path, labels):
    table = read_table(path)
    rows = [
        [*row[:5], labels.get((int(row[0]), int(row[1] or 0)), row[5]), *row[6:]]
        for row in table.rows
    ]
    write_table(replace(table, rows=rows, path=None), path)


@pytest.mark.parametrize("model", [None, FIXTURES / "models" / "v1-fast"])
def test_a_label_decides_its_pair_in_any_order_of_rows(model):
    left = ["COAPLAN", "Mercado Boa Compra"]
    reviews = marked(assin_sts.match(left, RIGHT, top=4, model=model), {(1, 1): "sim", (2, 2): 0})
    assert partners(assin_sts.match(left[::-1], RIGHT[::-1], reviews=reviews, model=model)) == {
        2: 4
    }


def test_next_month_starts_from_the_job(tmp_path):
    job = tmp_path / "job"
    first = assin_sts.match(["ROBERTO NUNES MECANICA"], RIGHT, top=4, job=job)
    assert not partners(first)
    assin_sts.match(["ROBERTO NUNES MECANICA"], RIGHT, reviews=marked(first, {(1, 3): 1}), job=job)
    later = assin_sts.match(
        ["Mercado Boa Compra", "Roberto Nunes Mecânica ME"], RIGHT[::-1], job=job
    )
    assert partners(later) == {1: 3, 2: 2}
    assert later["rank"].max() == 4


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_no_command_overwrites_labels(cli, tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    command = ["match", PAYMENTS, REGISTRY, "--out", out]
    cli(*command)
    label_file(out, {(1, 1): "não"})
    before = out.read_bytes()
    cli(*command, fails="--reviews")
    cli("dedupe", REGISTRY, "--out", out, fails="1 label that would be lost")
    assert out.read_bytes() == before
    for options in (["--reviews", out], ["--job", tmp_path / "job"], ["--job", tmp_path / "job"]):
        cli(*command, *options)
        assert [row[4:6] for row in read_table(out).rows if row[:2] == ["1", "1"]] == [
            ["none", "0"]
        ]


def test_a_label_on_a_row_that_is_gone_is_kept_in_a_copy(cli, tmp_path):
    out, shorter, payments = tmp_path / "out.csv", tmp_path / "shorter.csv", read_table(PAYMENTS)
    cli("match", PAYMENTS, REGISTRY, "--out", out)
    label_file(out, {(1, 1): "sim"})
    before = out.read_bytes()
    write_table(replace(payments, rows=payments.rows[-3:], path=None), shorter)
    cli("match", shorter, REGISTRY, "--reviews", out, "--out", out)
    assert (tmp_path / "out.marks-1.csv").read_bytes() == before != out.read_bytes()


def test_a_reviewed_output_of_version_1_gives_its_labels():
    old = pd.read_csv(
        FIXTURES / "reviewed-v1.csv", sep=None, engine="python", encoding="utf-8-sig"
    ).dropna(subset="reviewed")
    found = assin_sts.match(
        old.text_a.unique(), old.text_b.unique(), reviews=FIXTURES / "reviewed-v1.csv"
    )
    assert (found.reviewed != "").sum() == len(old) == 4


def test_cluster_ids_stay_and_only_a_label_merges_them(tmp_path):
    def clusters(rows, **options):
        return assin_sts.dedupe(rows, job=tmp_path / "job", **options)

    old = pd.DataFrame(
        {
            "nome": ["Ana Lima", "Ana Lima", "Rui Paz"],
            "cpf": ["012.345.678-90", "529.982.247-25", ""],
        }
    )
    ids = list(clusters(old).cluster)
    new = pd.concat(
        [pd.DataFrame({"nome": ["Abel Sá", "RUI PAZ", "Ana Lima"], "cpf": ""}), old],
        ignore_index=True,
    )
    found = clusters(new)
    assert list(found.cluster[3:]) == ids
    assert found.cluster[1] == ids[2]
    assert min(found.cluster[[0, 2]]) > max(ids)
    assert found.decision[2] == "review"
    merged = clusters(new, reviews=found.assign(reviewed=["", "", 1, "", "", ""]))
    assert merged.cluster[2] == found.cluster[found.nearest_row[2] - 1]
    assert list(merged.cluster[3:]) == ids


@pytest.mark.parametrize("kind", ["match", "dedupe"])
def test_a_job_folder_of_version_1_opens(tmp_path, kind):
    job = shutil.copytree(FIXTURES / "jobs" / f"v1-{kind}", tmp_path / "job")
    if kind == "match":
        found = assin_sts.match(["COAPLAN", "Mercado Boa Compra"], RIGHT, job=job)
        assert (partners(found), found["rank"].max()) == ({1: 1}, 4)
    else:
        assert list(assin_sts.dedupe(["Açougue Novo", *RIGHT[::-1]], job=job).cluster) == [
            5,
            2,
            4,
            3,
            1,
        ]


def test_a_job_of_another_kind_or_a_damaged_one(cli, tmp_path):
    cli("dedupe", REGISTRY, "--job", tmp_path)
    cli("match", PAYMENTS, REGISTRY, "--job", tmp_path, fails="is a job of dedupe")
    (tmp_path / "job.sqlite").write_text("x" * 200)
    cli("dedupe", REGISTRY, "--job", tmp_path, fails="cannot be used")
    (tmp_path / "job.sqlite").write_text("")
    cli("dedupe", REGISTRY, "--job", tmp_path, fails="is damaged")


def test_the_further_sheets_have_real_values(cli, tmp_path):
    cli("match", PAYMENTS, REGISTRY, "--out", tmp_path / "out.xlsx")
    _, final, left_alone, right_alone, summary, _ = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [sheet.max_row - 1 for sheet in (final, left_alone, right_alone)] == [14, 4, 7]
    assert [cell.value for cell in final[2]][3:6:2] == [datetime.datetime(2026, 3, 5), 1840]
    assert final.auto_filter.ref
    assert [row[1].value for row in summary.rows][1:3] == [14, 10]


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_amounts_add_up_in_a_brazilian_libreoffice(cli, request, tmp_path, suffix):
    (tmp_path / "l.csv").write_text("nome;valor\nLoja Sul;1.250,50\n=Bar Azul;-7,25\n")
    (tmp_path / "r.csv").write_text("nome,total\nLoja Sul,1250.5\nBar Azul,7.25\n")
    cli(
        "match",
        tmp_path / "l.csv",
        tmp_path / "r.csv",
        "--top",
        1,
        "--out",
        out := tmp_path / f"out{suffix}",
    )
    # Semicolons, quotes and UTF-8.
    options = ["--infilter=CSV:59,34,76"] if suffix == ".csv" else []
    book = openpyxl.load_workbook(saved_by_libreoffice(request, out, "xlsx", *options))
    columns = {cells[0].value: cells[1:] for cells in book.worksheets[suffix == ".xlsx"].columns}
    assert [sum(cell.value for cell in columns[name]) for name in ("valor", "total")] == [
        1243.25,
        1257.75,
    ]
    assert {cell.data_type for cell in columns["left_nome"]} == {"s"}


NAMES = [
    "Serralheria Ponto Firme",
    "SERRALHERIA PONTO FIRME LTDA",
    "Serralheria Ponto Firme ME",
    "Doceria Mel de Abelha",
]


def test_a_label_splits_a_jobs_cluster_and_the_larger_part_keeps_the_id(tmp_path):
    first = assin_sts.dedupe(NAMES, job=tmp_path)
    assert first.cluster[:3].nunique() == 1
    refused = first.assign(reviewed=["", "", 0, ""])
    split = assin_sts.dedupe(NAMES, job=tmp_path, reviews=refused)
    assert split.cluster[2] != split.cluster[first.nearest_row[2] - 1]
    assert list(split.cluster[:3]).count(first.cluster[0]) == 2
    assert split.cluster[3] == first.cluster[3]
    assert list(assin_sts.dedupe(NAMES, job=tmp_path).cluster) == list(split.cluster)
    assert list(
        assin_sts.dedupe(NAMES, job=tmp_path, reviews=refused.replace({"reviewed": {0: 1}})).cluster
    ) == list(first.cluster)


def test_changed_options_change_a_jobs_clusters_and_a_corrected_cell_does_not(tmp_path):
    rows = pd.DataFrame(
        {"nome": NAMES, "uf": ["SP", "SP", "RJ", "SP"], "obs": ["a", "b", "c", "d"]}
    )
    first = assin_sts.dedupe(rows, columns="nome", job=tmp_path)
    by_state = assin_sts.dedupe(rows, require_equal="uf", job=tmp_path)
    assert list(by_state.cluster) == [*first.cluster[:2], 3, first.cluster[3]]
    rows.loc[3, "nome"] = "Doceria Mel de Abelhas"
    assert list(assin_sts.dedupe(rows, job=tmp_path).cluster) == list(by_state.cluster)


def test_a_run_that_delivers_nothing_stores_no_clusters(tmp_path):
    def fail(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dedupe([REGISTRY], DedupeOptions(job=tmp_path), fail)
    assert JobFolder(tmp_path).clusters() == {}


def test_two_runs_at_once_share_no_id(tmp_path):
    lists = [
        [f"{trade} {word * 3}" for word in ("bra", "cle", "dri", "flo", "gru")]
        for trade in ("Padaria", "Oficina")
    ]
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(
            lambda rows: set(assin_sts.dedupe(rows, job=tmp_path).cluster), lists
        )
    assert len(first | second) == 10


def test_a_default_that_is_given_on_purpose_beats_the_job(tmp_path):
    left = ["Mercado Boa Compra", "Mercado Boa Compra Ltda"]
    assin_sts.match(left, RIGHT, top=1, one_to_one=True, job=tmp_path)
    kept = assin_sts.match(left, RIGHT, job=tmp_path)
    assert (kept["rank"].max(), len(partners(kept)) < 2) == (1, True)
    given = assin_sts.match(left, RIGHT, top=3, one_to_one=False, job=tmp_path)
    assert (given["rank"].max(), partners(given)) == (3, {1: 2, 2: 2})
