"""What a reviewer says is what happens."""

import openpyxl
import pandas as pd
import pytest
from scipy.stats import binomtest

import assin_sts
from assin_sts.runtime.notices import collected
from assin_sts.tables import read_table
from benchmarks.generated import customer_lists
from benchmarks.texts import write
from tests.builders import saved_by_libreoffice
from tests.matching.test_labels import NAMES, RIGHT, marked
from tests.matching.test_matcher import PAYMENTS, REGISTRY, partners

FIRMS = pd.DataFrame(
    {"codigo": ["C1", "C2", "C3", "C4"], "firma": RIGHT, "cidade": ["Itu", "Itu", "Jaú", "Ubá"]}
)
PAYERS = pd.DataFrame({"nome": ["MERCADO BOA COMPRA", "FARM VIDA LONGA"]})


def said(call, *tables, **options):
    with collected() as notices:
        return call(*tables, **options), " ".join(map(str, notices))


@pytest.mark.parametrize(
    ("cells", "partner"),
    [
        ({"reviewed": "sim", "codigo": "C3"}, 3),
        ({"reviewed": "c3"}, 3),
        ({"reviewed": "Nenhum"}, None),
    ],
)
def test_the_reviewer_names_another_partner_or_none(cells, partner):
    reviewed = assin_sts.match(PAYERS, FIRMS, top=1)
    reviewed.loc[0, list(cells)] = list(cells.values())
    assert partners(assin_sts.match(PAYERS, FIRMS, reviews=reviewed)).get(1) == partner


def test_a_code_that_no_row_has_confirms_nothing():
    first = assin_sts.match(PAYERS, FIRMS, top=1)
    with pytest.raises(assin_sts.AssinError, match="'C9' is no answer"):
        assin_sts.match(PAYERS, FIRMS, reviews=first.assign(reviewed=["C9", ""]))
    found, notices = said(
        assin_sts.match,
        PAYERS,
        FIRMS,
        reviews=first.assign(reviewed=["sim", ""], codigo=["C9", "C4"]),
    )
    assert "changed to 'C9'" in notices
    assert set(found.reviewed) == {""}


def test_an_output_gives_only_its_labels_as_examples():
    reviewed = marked(assin_sts.match(PAYERS, FIRMS, top=4), {(1, 2): "não"})
    assert partners(assin_sts.match(PAYERS, FIRMS, examples=reviewed)) == {2: 4}


def test_a_label_follows_the_code_when_another_cell_changes():
    reviewed = marked(assin_sts.match(PAYERS, FIRMS, top=4), {(1, 3): "sim"})
    renamed = FIRMS.replace("Oficina do Beto", "Auto Center Roberto").iloc[::-1]
    assert partners(assin_sts.match(PAYERS, renamed, reviews=reviewed))[1] == 2


def test_a_job_lists_its_files_of_answers_and_forgets_one(cli, tmp_path):
    tables = [
        write(tmp_path / f"{n}.csv", list(one), one.values) for n, one in enumerate((PAYERS, FIRMS))
    ]
    command = ["match", *tables, "--top", 1, "--job", tmp_path / "job"]
    answers = write(tmp_path / "de-para.csv", ["De", "Para"], [["MERCADO BOA COMPRA", "C1"]])
    assert "\n1,1,1,5,match" in cli(*command, "--examples", answers).stdout
    assert "de-para.csv (1)" in cli(*command).stderr
    cli(*command, "--forget", "other.csv", fails="one of these: de-para.csv")
    assert "\n1,2,1," in cli(*command, "--forget", "de-para.csv").stdout


def test_a_job_keeps_the_columns_of_its_first_run(cli, tmp_path):
    first = cli("match", PAYMENTS, REGISTRY, "--job", tmp_path / "job").stderr
    payments = read_table(PAYMENTS)
    later = write(
        tmp_path / "later.csv",
        payments.header,
        [[day, text, "1,23"] for day, text, _ in payments.rows],
    )
    assert "as amounts" not in cli("match", later, REGISTRY).stderr
    assert first.splitlines()[0] in cli("match", later, REGISTRY, "--job", tmp_path / "job").stderr


def test_a_saved_matcher_takes_an_updated_right_table(cli, tmp_path):
    examples = pd.DataFrame({"nome": ["COAPLAN"], "codigo": ["C1"]})
    assin_sts.Matcher(FIRMS).fit(PAYERS, examples=examples).save(tmp_path / "matcher")
    updated = pd.concat(
        [pd.DataFrame([["C5", "Ótica Mirante", "Itu"]], columns=FIRMS.columns), FIRMS]
    )
    rows = pd.DataFrame({"nome": ["OTICA MIRANTE", "Coaplan"]})
    assert partners(assin_sts.Matcher.load(tmp_path / "matcher").update(updated).match(rows)) == {
        1: 1,
        2: 2,
    }
    left, right = (
        write(tmp_path / f"{n}.csv", list(one), one.values) for n, one in enumerate((rows, updated))
    )
    cli("match", left, right, "--matcher", tmp_path / "matcher", "--save", tmp_path / "matcher")
    assert "2 matched" in cli("match", left, "--matcher", tmp_path / "matcher").stderr


@pytest.mark.parametrize(
    ("past", "line", "decision"),
    [
        (["PIX RECEBIDO 26/03 COAPLAN"], "PIX RECEBIDO 13/04 COAPLAN", "match"),
        (["COAPLAN LOJA 12"], "COAPLAN LOJA 31", "review"),
        (["COAPLAN LOJA 12", "COAPLAN LOJA 407"], "COAPLAN LOJA 31", "match"),
    ],
)
def test_the_parts_of_a_line_that_vary_do_not_hide_a_known_payer(past, line, decision):
    found = assin_sts.match([line], FIRMS, examples=pd.DataFrame({"text": past, "codigo": "C1"}))
    assert (found.right_row[0], found.decision[0]) == (1, decision)


def test_a_label_that_the_cells_deny_holds_and_is_shown():
    reviewed = marked(assin_sts.match(PAYERS, FIRMS, top=4), {(1, 3): "sim"})
    found, notices = said(assin_sts.match, PAYERS, FIRMS, reviews=reviewed)
    assert partners(found)[1] == 3
    assert "strongly against the labels of 1 row, such as 1" in notices


def test_an_audit_measures_and_answers_without_unmatched_rows_do_not(tmp_path):
    tables = customer_lists(3, 200)
    left, right = (pd.DataFrame(table.rows, columns=table.header) for table in tables[:2])
    matches = partners(assin_sts.match(left, right, audit=tmp_path / "audit.csv"))
    audit = pd.read_csv(
        tmp_path / "audit.csv",
        sep=None,
        engine="python",
        encoding="utf-8-sig",
        keep_default_na=False,
    )
    assert len(audit) == 100 and all(
        matches[i] == j for i, j in zip(audit.left_row, audit.right_row, strict=True)
    )
    audit["reviewed"] = ["sim"] * 36 + ["não"] * 4 + [""] * 60
    found, notices = said(assin_sts.match, left, right, truth=audit)
    low, high = binomtest(36, 40).proportion_ci(method="wilson")
    assert found.attrs == {"precision": 0.9}
    assert f"({low:.1%} to {high:.1%})" in notices
    pairs = pd.DataFrame(
        [(left.cliente[i], right.email[j]) for i, j in tables.links],
        columns=["cliente", "right_email"],
    )
    found, notices = said(assin_sts.match, left, right, truth=pairs)
    assert set(found.attrs) == {"recall"}
    assert "cannot measure the precision" in notices and "probably at least" in notices


@pytest.mark.parametrize(
    ("language", "sheet", "none"), [("en", "Review", "no partner"), ("pt", "Revisar", "nenhum")]
)
def test_the_sheet_of_doubts_is_filled_in_libreoffice(
    cli, request, tmp_path, language, sheet, none
):
    left = write(
        tmp_path / "l.csv", ["nome"], [["Bar Azul"], ["Loja Sul"], ["Ótica Real"], ["Gesso Fino"]]
    )
    names = [
        "Bar Azul",
        "Bar Azul",
        "Loja Sul",
        "Loja Sul",
        "Ótica Real",
        "Ótica Real",
        "Gesso Fino",
        "Visão Ltda",
    ]
    right = write(
        tmp_path / "r.csv", ["codigo", "firma"], [[f"00{n}", name] for n, name in enumerate(names)]
    )
    command = ["match", left, right, "--language", language, "--out", out := tmp_path / "out.xlsx"]
    assert ("com par" in cli(*command).stderr) == (language == "pt")
    book = openpyxl.load_workbook(out)
    assert book.active.title == book.sheetnames[-1] == sheet
    assert [row[2].value for row in book.active.rows][1:] == [1, 1, 2, 2, 3, 3]
    assert none in book.active.data_validations.dataValidation[0].formula1
    book.active["A3"], book.active["A4"], book.active["B6"] = "sim", none, "007"
    confirmed = book.active["H3"].value
    book.save(out)
    saved_by_libreoffice(request, out, "xlsx").replace(out)
    cli(*command, fails="3")
    cli(*command, "--reviews", out)
    assert partners(pd.read_excel(out)) == {1: confirmed, 3: 8, 4: 7}


def test_two_clusters_are_one_question(cli, tmp_path):
    rows = [
        [name, born]
        for born in ("09/04/1971", "30/10/1998")
        for name in ("Rui Prates", "RUI PRATES", "Rui Prates ")
    ]
    command = [
        "dedupe",
        write(tmp_path / "t.csv", ["nome", "nascimento"], rows),
        "--out",
        out := tmp_path / "out.xlsx",
    ]
    assert "in 2 clusters" in cli(*command).stderr
    book = openpyxl.load_workbook(out)
    assert book["Review"].max_row == 2
    assert {"1971" in cell.value for cell in book["Review"][2][1:3]} == {True, False}
    book["Review"]["A2"] = "yes"
    book.save(out)
    assert "in 1 cluster" in cli(*command, "--reviews", out).stderr


def test_rows_that_are_labelled_as_different_never_share_a_cluster():
    first = assin_sts.dedupe(NAMES)
    reviews = first.assign(nearest_row=[2, 3, 1, 1], reviewed=[1, 1, 0, ""])
    found, notices = said(assin_sts.dedupe, NAMES, reviews=reviews)
    assert found.cluster[0] != found.cluster[2]
    assert "1 = 2 = 3" in notices


def test_a_merged_row_takes_the_values_of_its_newest_row():
    rows = pd.DataFrame(
        [["Bar Azul", "01/02/2024", "antigo", "x"]] * 2 + [["Bar Azul", "15/01/2025", "novo", ""]],
        columns=["nome", "alterado", "plano", "obs"],
    )
    merged = assin_sts.dedupe(rows, columns="nome", merged=True, keep="latest:alterado")
    assert merged.values.tolist()[0][:4] == ["Bar Azul", "15/01/2025", "novo", "x"]
    with pytest.raises(assin_sts.AssinError, match="column of dates"):
        assin_sts.dedupe(rows, merged=True, keep="latest:plano")
