"""Statements as banks export them, and `--settle`."""

import itertools

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assin_sts
from assin_sts.matching.decide.sums import find_sums
from assin_sts.matching.labels.labels import Label, LabelledRow
from assin_sts.runtime.notices import collected
from assin_sts.tables import read_table
from assin_sts.workflows.match import MatchOptions, match
from benchmarks.generated import LAYOUTS, as_table, hard_month, month
from benchmarks.generated_tables import measured
from benchmarks.matching_tasks import mean
from tests.matching.test_matcher import PAYMENTS, REGISTRY, partners

PAYERS = ["Vidraçaria Cristal Azul", "Marcenaria Bom Corte", "Irene Baptista Fraga"]
SGML = """OFXHEADER:100\r\nDATA:OFXSGML\r\nCHARSET:1252\r\n\r\n<OFX><BANKTRANLIST>
<STMTTRN><TRNTYPE>CREDIT<DTPOSTED>20260504100000[-3:BRT]<TRNAMT>1250,40<FITID>1
<MEMO>PIX Vidraçaria São João & Cia
</STMTTRN><STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20260505<TRNAMT>9,90<FITID>2<NAME>Tarifa<MEMO>Manutenção</STMTTRN>
</BANKTRANLIST></OFX>"""
XML = """<?xml version="1.0" encoding="UTF-8"?><?OFX OFXHEADER="200"?><OFX><BANKTRANLIST>
<STMTTRN><TRNTYPE>CREDIT</TRNTYPE><DTPOSTED>20260504</DTPOSTED><TRNAMT>1250.40</TRNAMT><FITID>1</FITID>
<MEMO>PIX Vidraçaria São João &amp; Cia</MEMO></STMTTRN>
<STMTTRN><DTPOSTED>20260505</DTPOSTED><TRNAMT>-9.90</TRNAMT><FITID>2</FITID><NAME>Tarifa</NAME><CHECKNUM></CHECKNUM>
<MEMO>Manutenção</MEMO></STMTTRN></BANKTRANLIST></OFX>"""


def settled(payments, bills, payer=PAYERS[0]):
    """The decisions for one payer's amounts, which are a day apart."""
    left, right = (
        pd.DataFrame(
            {
                "nome": payer,
                "valor": amounts,
                "data": pd.date_range("2026-05-01", periods=len(amounts)),
            }
        )
        for amounts in (payments, bills)
    )
    found = assin_sts.match(left, right, settle=True).query("decision != 'none'")
    return [
        (row.left_row, row.right_row, row.settled if row.decision == "match" else row.reason)
        for row in found.itertuples()
    ]


@pytest.mark.parametrize("content", [SGML.encode("cp1252"), XML.encode()], ids=["sgml", "xml"])
def test_ofx(cli, tmp_path, content):
    (path := tmp_path / "extrato.ofx").write_bytes(content)
    assert [row[:3] for row in read_table(path).rows] == [
        ["2026-05-04", "PIX Vidraçaria São João & Cia", "1250.40"],
        ["2026-05-05", "Tarifa Manutenção", "-9.90"],
    ]
    path.write_bytes(content[:-30])
    cli("match", path, REGISTRY, fails="cannot be read as an OFX statement")


def test_a_refund_is_no_payment_even_if_the_signs_are_opposite():
    names = [*PAYERS, "Lavanderia Espuma", "Chaveiro Central", "Pet Shop Focinho", "Gráfica Pena"]
    books = pd.DataFrame({"nome": names, "valor": np.arange(7) * 111.5 + 200})
    for sign in (1, -1):
        bank = books.assign(valor=books.valor * sign * [-1, *[1] * 6])
        found = assin_sts.match(bank, books)
        assert partners(found) == {row: row for row in range(2, 8)}
        assert "other direction" in found.reason[0]


def test_sums_instalments_fees_and_second_payments():
    assert settled([1010.5], [300.25, 555.0, 710.25]) == [(1, 1, 300.25), (1, 3, 710.25)]
    assert settled([200.0, 350.0], [550.0, 990.0]) == [(1, 1, 200), (2, 1, 350)]
    assert settled([90.0, 90.0], [90.0] * 3) == [(1, 1, 90), (2, 2, 90)]
    assert settled([497.5], [500.0]) == [(1, 1, 497.5)]
    first, second = settled([480.0, 480.0], [480.0])
    assert first == (1, 1, 480)
    assert "second payment" in second[2]
    assert all(
        reason.startswith("One possibility")
        for _, _, reason in settled([500.0], [100.0, 400.0, 200.0, 300.0])
    )


@given(st.lists(st.integers(1, 40), min_size=2, max_size=8), st.integers(2, 120))
def test_sums_equal_brute_force(amounts, total):
    sets = (one for size in range(2, 9) for one in itertools.combinations(sorted(amounts), size))
    expected, found = (
        {one for one in sets if sum(one) == total},
        find_sums(np.array(amounts), total, total).sets,
    )
    assert len(found) == min(len(expected), 2)
    assert {tuple(sorted(amounts[place] for place in one)) for one in found} <= expected


def test_a_payer_with_200_open_bills():
    bills = np.random.default_rng(0).integers(10**6, 10**8, 200) / 100
    found = settled([round(bills[17] + bills[140], 2)], bills)
    assert {17 + 1, 140 + 1} <= {bill for _, bill, _ in found}


def assert_confirming_changes_nothing(result):
    (left, right), before = result.outcome.tables, result.outcome.settlement.ledger
    labels = [
        Label(LabelledRow.of(left, i), LabelledRow.of(right, j), True) for i, j in before.settled
    ]
    after = result.with_labels(labels).outcome.settlement.ledger
    assert (after.settled, after.totals()) == (before.settled, before.totals())


ROWS = st.lists(
    st.tuples(st.sampled_from(PAYERS), st.sampled_from([-100, 50, 99, 100, 102, 150, 250, 300.1])),
    min_size=1,
    max_size=8,
)


@given(ROWS, ROWS)
def test_no_money_is_made_or_lost(payments, bills):
    tables = (
        as_table("t", "nome;valor", [(name, f"{amount:.2f}") for name, amount in rows])
        for rows in (payments, bills)
    )
    result = match(*tables, MatchOptions(settle=True, compare=["nome", "valor:amount"]))
    found, totals = (
        pd.DataFrame(result.table.rows, columns=result.table.header),
        result.outcome.settlement.ledger.totals(),
    )
    matches = found[found.decision == "match"]
    for side, rows in (("left_row", payments), ("right_row", bills)):
        assert all(
            abs(total) <= abs(rows[int(row) - 1][1]) + 1e-9
            for row, total in matches.groupby(side).settled.sum().items()
        )
    assert (
        round(100 * matches.settled.sum())
        == totals["total_settled"]
        == totals["total_received"] - totals["total_unexplained"]
    )
    assert abs(round(100 * sum(amount for _, amount in bills))) == abs(totals["total_billed"])
    assert (
        totals["total_billed"]
        == totals["total_settled"] + totals["total_fees"] + totals["total_open"]
    )
    assert_confirming_changes_nothing(result)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_generated_month_in_each_layout(layout):
    months = [measured(month(seed, layout, 80), settle=True) for seed in (4, 5, 6)]
    assert all(found["precision"] >= 0.99 for found in months)
    assert mean(months)["recall"] >= 0.95


def test_the_open_bills_are_next_months_right_table(cli, tmp_path):
    cli("match", PAYMENTS, REGISTRY, "--settle", "--out", march := tmp_path / "march.xlsx")
    book = openpyxl.load_workbook(march)
    totals = {name.value: value.value for name, value in book["Summary"].rows}
    assert totals["Received"] == pytest.approx(totals["Settled"] + totals["Unexplained"], abs=1e-6)
    assert totals["Still open"] == pytest.approx(
        sum(row[-1].value for row in list(book["Open bills"].rows)[1:])
    )
    (april := tmp_path / "april.csv").write_text(
        "data;historico;valor\n02/04/2026;PIX POUSADA MAR DE MINAS;1.500,00\n"
    )
    said = cli(
        "match",
        april,
        march,
        "--right-sheet",
        "Títulos em aberto",
        "--settle",
        "--out",
        out := tmp_path / "april.xlsx",
    ).stderr
    assert "1,500.00 settled, and 0.00 unexplained" in said
    left_open = pd.read_excel(out, "Open bills", engine="openpyxl")
    assert "Pousada Mar de Minas" not in set(left_open.cliente)
    assert list(left_open) == [cell.value for cell in book["Open bills"][1]]


def test_settling_needs_amounts():
    with pytest.raises(assin_sts.AssinError, match="needs a column of amounts"):
        assin_sts.match(PAYERS, PAYERS, settle=True)


def booked(lines, bills, more="", **options):
    """The links of Vidraçaria Cristal Azul, beside another payer's; the total that is open; and the
    notices.
    """
    lines = [*lines, "06/05/2026;PIX MARCENARIA BOM CORTE;77,70"]
    bills = [
        *(f"{PAYERS[0]};{bill}" for bill in bills),
        f"{PAYERS[1]};900;77,70;06/05/2026" + ";" * bool(more),
    ]
    left = as_table(
        "statement",
        "data;historico;valor",
        [line.replace("*", "VIDRACARIA CRISTAL AZUL").split(";") for line in lines],
    )
    right = as_table(
        "bills", f"cliente;nf;valor;vencimento{more}", [bill.split(";") for bill in bills]
    )
    with collected() as notices:
        ledger = match(left, right, MatchOptions(settle=True, **options)).outcome.settlement.ledger
    links = {
        (i + 1, j + 1): cents / 100
        for (i, j), cents in ledger.settled.items()
        if i < len(lines) - 1
    }
    return links, ledger.totals()["total_open"] / 100, " ".join(map(str, notices))


@pytest.mark.parametrize(
    ("lines", "bills", "links", "still_open"),
    [
        (
            ["05/05/2026;PIX *;350,00"],
            ["11;700,00;05/05/2026", "12;355,10;20/12/2026"],
            {(1, 1): 350},
            705.1,
        ),
        (
            ["04/06/2026;PIX *;1.030,00"],
            ["11;1.000,00;05/05/2026", "12;2.000,00;01/07/2026"],
            {(1, 1): 1000},
            2000,
        ),
        (
            ["05/05/2026;PIX *;420,00"],
            ["11;500,00;05/05/2026", "12;-80,00;01/05/2026"],
            {(1, 1): 500, (1, 2): -80},
            0,
        ),
        (
            ["05/05/2026;PIX *;500,00", "07/05/2026;DEVOLUCAO PIX;-500,00"],
            ["11;500,00;05/05/2026"],
            {},
            500,
        ),
        (
            ["05/05/2026;PIX * NF 88/2;90,00"],
            ["88/1;90,00;05/04/2026", "88/2;90,00;05/05/2026"],
            {(1, 2): 90},
            90,
        ),
        (
            ["05/05/2026;PIX * 05/2026;90,00"],
            ["2025;90,00;05/05/2026", "2026;130,00;05/06/2026"],
            {(1, 1): 90},
            130,
        ),
        (["05/05/2026;TED 4412 OTICA REAL;40,00"], ["4412;500,00;05/05/2026"], {}, 500),
        (["05/05/2026;DEPOSITO EM DINHEIRO;500,00"], ["11;500,00;05/05/2026"], {}, 500),
    ],
    ids=[
        "half",
        "late",
        "credit note",
        "returned",
        "instalment",
        "year",
        "stray number",
        "no payer",
    ],
)
def test_money_is_booked_where_a_bookkeeper_would(lines, bills, links, still_open):
    assert booked(lines, bills)[:2] == (links, still_open)


def test_the_ledger_is_read_as_it_is_exported():
    bills = ["11;500,00;01/05/2026;Pago", "12;500,00;05/05/2026;Em aberto"]
    assert booked(["05/05/2026;PIX *;500,00"], bills, ";status")[:2] == ({(1, 2): 500}, 0)
    assert booked(["05/05/2026;PIX *;120,00"], ["11;500,00;05/05/2026;120,00"], ";saldo")[:2] == (
        {(1, 1): 120},
        0,
    )


def test_balance_lines_are_found_by_their_arithmetic_and_checked():
    lines = [
        "01/05/2026;POSICAO;1.000,00",
        "05/05/2026;PIX *;500,00",
        "05/05/2026;TARIFA;-9,90",
        "05/05/2026;POSICAO;1.490,10",
    ]
    assert "Received 577.70" in booked(lines, ["11;500,00;05/05/2026"])[2]
    lines = [["SALDO ANTERIOR", "100,00"], ["PIX BAR AZUL", "20,00"], ["SALDO FINAL", "150,00"]]
    with collected() as notices:
        match(
            as_table("s", "nome;valor", lines),
            as_table("b", "nome;valor", [["Bar Azul", "20,00"]]),
            MatchOptions(settle=True),
        )
    assert "off by 30.00" in " ".join(map(str, notices))


def test_a_payment_with_no_amount_goes_to_review_and_is_counted():
    bills = pd.DataFrame({"nome": PAYERS, "valor": [10.5, 20.5, 30.5]})
    with collected() as notices:
        found = assin_sts.match(bills.assign(valor=[10.5, None, 30.5]), bills, settle=True, top=1)
    assert list(found.decision) == ["match", "review", "match"]
    assert "leave out 1 payment and 0 bills" in " ".join(map(str, notices))


def test_a_payment_processor_names_no_payer():
    past = as_table("past", "historico;cliente", [["PIX RECEBIDO PAGLEVE", PAYERS[0]]])
    links, _, _ = booked(
        ["05/05/2026;PIX RECEBIDO PAGLEVE;123,00"], ["11;500,00;05/05/2026"], examples=[past]
    )
    assert not links


@pytest.mark.parametrize("seed", range(2))
def test_a_month_of_hard_kinds(seed):
    tables = hard_month(seed, payers=60, large_payer=60)
    found = measured(tables, settle=True)
    assert found["precision"] >= 0.995 and found["recall"] >= 0.92 and found["with review"] == 1
    for one in (tables, month(seed, "signed", 60)):
        assert_confirming_changes_nothing(match(one.left, one.right, MatchOptions(settle=True)))
