"""Statements as banks write them."""

import pytest

from assin_sts.errors import AssinError
from assin_sts.tables import read_table


def read(tmp_path, body):
    (path := tmp_path / "t.ofx").write_text(f"OFXHEADER:100\n\n<OFX>{body}</OFX>", encoding="utf-8")
    return read_table(path)


def transaction(fields, amount="10.00"):
    return f"<STMTTRN>\n<DTPOSTED>20250203120000[-3:BRT]\n<TRNAMT>{amount}\n{fields}\n</STMTTRN>\n"


@pytest.mark.parametrize(
    ("fields", "description"),
    [
        ("<CHECKNUM>\n<MEMO>TARIFA", "TARIFA"),
        ("<CHECKNUM/><MEMO>TARIFA</MEMO>", "TARIFA"),
        ("<NAME>\n<MEMO>", ""),
        ("<MEMO><![CDATA[SOL & <MAR> &amp;]]></MEMO>", "SOL & <MAR> &amp;"),
        ("<MEMO>A&#199;&#xC3;O &amp; CIA", "AÇÃO & CIA"),
        ("<MEMO>M&REGIS &LTDA", "M&REGIS &LTDA"),
        ("<MEMO>BAR <3 <DOC> <SCRIPT> A<B", "BAR <3 <DOC> <SCRIPT> A<B"),
        ("<MEMO>TARIFA\n<BANCO.EXTRA>7", "TARIFA"),
        ("<NAME>LOJA SUL</MEMO>", "LOJA SUL"),
    ],
)
def test_a_transaction_has_its_own_whole_text(tmp_path, fields, description):
    table = read(
        tmp_path, transaction(fields) + transaction("<CHECKNUM>9\n<NAME>BAR AZUL", "-7,50")
    )
    assert table.rows == [
        ["2025-02-03", description, "10.00", "", ""],
        ["2025-02-03", "BAR AZUL", "-7.50", "9", ""],
    ]


def test_a_transaction_needs_no_end_tag(tmp_path):
    body = (transaction("<MEMO>A") + transaction("<MEMO>B")).replace("</STMTTRN>", "")
    assert read(tmp_path, f"{body}<LEDGERBAL><BALAMT>5<MEMO>saldo").cells(1) == ["A", "B"]


def test_several_accounts_get_a_column(tmp_path):
    transfer = transaction("<BANKACCTTO><ACCTID>999</BANKACCTTO>")
    body = "".join(
        f"<BANKACCTFROM><ACCTID>{n}</BANKACCTFROM>{transfer * 2}" for n in ("11-1", "22-2")
    )
    table = read(tmp_path, body)
    assert (table.header[-1], table.cells(5)) == ("account", ["11-1", "11-1", "22-2", "22-2"])


def test_a_statement_that_is_cut_is_refused(tmp_path):
    (path := tmp_path / "t.ofx").write_text("<OFX>" + transaction("<MEMO>A"))
    with pytest.raises(AssinError, match="its end is missing"):
        read_table(path)
