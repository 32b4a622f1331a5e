import openpyxl
import pytest

from assin_sts.errors import AssinError
from assin_sts.tables import ReadOptions, read_table
from assin_sts.tables.numbers import parse_numbers

ROWS = [["maçã, pêra", "00000000191", "NA"], ['diz "olá"', "null", "=1+1"]]
CLEAN = 'a,b,c\n"maçã, pêra",00000000191,NA\n"diz ""olá""",null,=1+1\n'
SEMICOLONS = 'a;b;c\r\nmaçã, pêra;00000000191;NA\r\n"diz ""olá""";null;=1+1\r\n'


def read(tmp_path, content, name="t.csv", expected=(), **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(tmp_path / name, ReadOptions(**options), expected)


@pytest.mark.parametrize("expected", [(), ("a", "b")])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN + ",,\n,,\n",
        *(SEMICOLONS.encode(name) for name in ("utf-8-sig", "cp1252", "mac_roman", "cp850", "utf-16", "utf-16-be")),
        "sep=;\n" + SEMICOLONS,
        "Relatório de maio;;\n;;\n" + SEMICOLONS,
        "Relatório\n\n" + CLEAN,
        SEMICOLONS.replace(";", "\t"),
    ],
)
def test_files_as_people_save_them(tmp_path, content, expected):
    table = read(tmp_path, content, expected=expected)
    assert (table.header, table.rows) == (["a", "b", "c"], ROWS)


def test_a_late_accent_decides_the_encoding(tmp_path):
    table = read(tmp_path, ("a;b\n" + "x;y\n" * 50_000 + "ação;é\n").encode("cp1252"))
    assert table.rows[-1] == ["ação", "é"]


@pytest.mark.parametrize("rows", [["Arroz 1,5 kg", "Leite 0,5 l"], ["Silva, Ana", "Souza, Rui"], ["Sal", "", "Mel"]])
def test_one_column_stays_one_column(tmp_path, rows):
    table = read(tmp_path, "produto\n" + "\n".join(rows))
    assert (table.header, table.cells(0)) == (["produto"], rows)


def test_bare_quotes_in_a_tab_separated_file(tmp_path):
    assert read(tmp_path, 'a\tb\n"Sim" disse ele\tx\n').rows == [['"Sim" disse ele', "x"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\nx,y\nx,y,z\n", "row 3: there are 3 cells, but the header has 2"),
        ('a,b\nx,y\n"x,y\nz,w\n', "row 3: a double quote"),
        ("a,b\né,é\n".encode() + "é,é\n".encode("cp1252"), "row 3: this row is not UTF-8"),
        ("<!DOCTYPE html><html>", "web page"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a text file"),
        (b"PK\x03\x04 cut", "not a whole XLSX"),
        (b"PAR1 cut", "not a whole Parquet"),
    ],
)
def test_bad_files_are_named(tmp_path, content, message):
    with pytest.raises(AssinError, match=rf"t\.csv.*{message}"):
        read(tmp_path, content, expected=["a"])


def test_json_lines_keep_numbers_as_written(tmp_path):
    table = read(tmp_path, '{"a": 4.50, "b": null}\n\n{"a": "x", "c": [1]}\n', "t.jsonl")
    assert table.rows == [["4.50", "", ""], ["x", "", "[1]"]]
    with pytest.raises(AssinError, match="row 2: this is not a JSON object"):
        read(tmp_path, '{"a": 1}\n[1]\n', "t.jsonl")


def test_workbook_sheets_and_padded_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Leia-me"])
    sheet = book.create_sheet("Dados")
    for row in (["Título"], [], ["cpf", "nota"], [191, 4.5]):
        sheet.append(row)
    sheet["A4"].number_format = "00000000000"
    book.save(tmp_path / "t.xlsx")
    for table in (
        read_table(tmp_path / "t.xlsx", expected=["cpf"]),
        read_table(tmp_path / "t.xlsx", ReadOptions(sheet="Dados")),
    ):
        assert (table.rows, table.lines) == ([["00000000191", "4.5"]], [4])
    with pytest.raises(AssinError, match=r"no sheet 'X'.*Dados"):
        read_table(tmp_path / "t.xlsx", ReadOptions(sheet="X"))


def test_decimal_marks(tmp_path):
    assert parse_numbers(read(tmp_path, "a;n\nx;4,5\nx;3,125\nx; 2\n"), 1, [0, 1, 2]) == [4.5, 3.125, 2]
    doubtful = read(tmp_path, "a;n\nx;1.234\n")
    with pytest.raises(AssinError, match=r"row 2, column 'n'.*decimal='.'"):
        parse_numbers(doubtful, 1, [0])
    assert [parse_numbers(doubtful, 1, [0], mark) for mark in ".,"] == [[1.234], [1234]]


@pytest.mark.parametrize("cell", ["nan", "inf", "alto", "1e999", "4,5,6"])
def test_a_cell_that_is_not_a_number(tmp_path, cell):
    with pytest.raises(AssinError, match=r"row 2.*not a number"):
        parse_numbers(read(tmp_path, f"a;n\nx;{cell}\n"), 1, [0])
