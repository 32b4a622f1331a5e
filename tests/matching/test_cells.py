"""Which cells are equal, from a file and from a DataFrame."""

import pandas as pd
import pytest

import assin_sts
from assin_sts.errors import AssinError
from assin_sts.matching.schema.cleaning import clean_texts
from assin_sts.matching.schema.keys import comparable_cells
from assin_sts.runtime.notices import collected
from assin_sts.tables import read_table

EQUAL = [
    ("1.500", "1500,00"),
    ("R$ 2.300", "2300"),
    ("(72,40)", "-72,40"),
    ("72,40-", "−72,40"),
    ("72,40 D", "-72,40"),
    ("3.100,00 C", "+3100"),
    ("1,23E+01", "12,30"),
    ("07/04/2025", "2025-04-07"),
    ("2025/04/07", "7.4.2025"),
    ("7 de abril de 2025", "07/abr/25"),
    ("07/04/2025 00:00:00", "2025-04-07"),
    ("São Paulo", "SAO PAULO"),
    ("012.345.678-90", "1234567890"),
    ("12.ABC.345/01DE-35", "12abc34501de35"),
    ("+55 21 98765-4321", "(21) 98765-4321"),
    ("55 21 98765-4321", "(21) 98765-4321"),
    ("552187654321", "(21) 98765-4321"),
    ("+351 912 345 678", "912345678"),
    ("PT501964843", "501 964 843"),
    ("BR16727230000197", "16.727.230/0001-97"),
    ("Ana@Exemplo.com", "ana@exemplo.com"),
]
DIFFERENT = [
    ("-10,50", "10,5"),
    ("12,3", "123"),
    ("100", "10"),
    ("(72,40)", "7.240,00"),
    ("R$ 2.300", "2,30"),
    ("2/12/25", "21/2/25"),
    ("***.345.678-**", "000.003.456-78"),
    ("(21) 3765-4321", "(21) 93765-4321"),
    ("#N/D", "#N/D"),
    ("31/02/2025", "31/02/2025"),
]


def table_of(tmp_path, *cells):
    (tmp_path / "t.csv").write_text(
        "a;b\n" + "".join(f"x;{cell}\n" for cell in cells), encoding="utf-8"
    )
    return read_table(tmp_path / "t.csv")


@pytest.mark.parametrize(("first", "second"), EQUAL + DIFFERENT)
def test_cells_that_must_be_equal(tmp_path, first, second):
    a, b = comparable_cells(table_of(tmp_path, first, second), 1)
    left, right = (pd.DataFrame({"nome": ["Loja Sul"], "v": [cell]}) for cell in (first, second))
    matched = assin_sts.match(left, right, require_equal="v").decision[0] == "match"
    assert (bool(a) and a == b) == matched == ((first, second) in EQUAL)


def test_cells_that_cannot_be_read_are_counted(tmp_path):
    with collected() as notices:
        assert (
            comparable_cells(table_of(tmp_path, "01/02/2025", "31/02/2025", "30/02/2025", ""), 1)[
                1:
            ]
            == [""] * 3
        )
    assert "row 3, column 'b': '31/02/2025' cannot be read. This column has 2 such cells" in str(
        notices[0]
    )


@pytest.mark.parametrize(
    ("cell", "cause"), [("1,12E+13", "lost digits"), ("12/31/2024", "month first")]
)
def test_a_cell_that_cannot_be_compared_safely(tmp_path, cell, cause):
    with pytest.raises(AssinError, match=f"row 2, column 'b'.*{cause}"):
        comparable_cells(table_of(tmp_path, cell), 1)


def test_ignoring_the_legal_form_keeps_the_surname():
    assert clean_texts(["Rui Sá", "RUI DE SA", "Sol S/A", "Lua SA"], ["sa"]) == [
        "Rui Sá",
        "RUI DE SA",
        "Sol",
        "Lua",
    ]


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [("celular", "2187654321", "021 98765 4321"), ("nascimento", "09/06/47", "1947-06-09")],
)
def test_the_columns_name_tells_how_to_read_it(name, first, second):
    left, right = (pd.DataFrame({"nome": ["Rita Gomes"], name: [cell]}) for cell in (first, second))
    assert assin_sts.match(left, right, require_equal=name).decision[0] == "match"
    assert f"'{name}' is equal" in assin_sts.match(left, right).reason[0]


def test_a_comma_that_may_mark_thousands_is_refused_until_it_is_explained():
    left = pd.DataFrame({"nome": ["Loja Sul"] * 2, "valor": ["2,400", "80"]})
    right = pd.DataFrame({"nome": ["Loja Sul"] * 2, "valor": ["2.40", "2400.00"]})
    with pytest.raises(AssinError, match=r"'2,400'.*decimal="):
        assin_sts.match(left, right)
    assert assin_sts.match(left, right, decimal=".").right_row[0] == 2
    assert assin_sts.match(left, right, decimal=",").right_row[0] == 1


@pytest.mark.parametrize(
    ("left", "is_refused"),
    [
        (["nome,due date,total", "Loja Sul,02/06/2025,10.50"], True),
        (["nome;data", "Loja Sul;02/06/2025", "Bar Azul;02/27/2025"], True),
        (["nome;data;baixa", "Loja Sul;02/06/2025;02/27/2025"], True),
        (["nome,data,total", "Loja Sul,02/06/2025,10.50"], False),
        (["nome,date,total", "Loja Sul,02/06/2025,10.50", "Bar Azul,27/06/2025,3.10"], False),
    ],
)
def test_a_file_that_points_to_month_first_needs_the_order(cli, run, tmp_path, left, is_refused):
    right = ["nome;vencimento", "Loja Sul;2025-06-02", "Loja Sul;2025-02-06"]
    rows = run("match", left, right, options=["--date-order", "mdy"] * is_refused)
    assert rows[0]["right_row"] == ("2" if is_refused else "1")
    if is_refused:
        cli("match", tmp_path / "0.csv", tmp_path / "1.csv", fails="--date-order mdy")
