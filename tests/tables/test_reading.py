import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from assin_sts.errors import AssinError
from assin_sts.runtime.notices import collected
from assin_sts.tables import ReadOptions, read_table
from assin_sts.tables.numbers import parse_numbers
from tests.builders import saved_by_libreoffice, zipped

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
        *(
            SEMICOLONS.encode(name)
            for name in ("utf-8-sig", "cp1252", "mac_roman", "cp850", "utf-16", "utf-16-be")
        ),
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


@pytest.mark.parametrize(
    "rows", [["Arroz 1,5 kg", "Leite 0,5 l"], ["Silva, Ana", "Souza, Rui"], ["Sal", "", "Mel"]]
)
def test_one_column_stays_one_column(tmp_path, rows):
    table = read(tmp_path, "produto\n" + "\n".join(rows))
    assert (table.header, table.cells(0)) == (["produto"], rows)


def test_bare_quotes_in_a_tab_separated_file(tmp_path):
    assert read(tmp_path, 'a\tb\n"Sim" disse ele\tx\n').rows == [['"Sim" disse ele', "x"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ('a,b\nx,y\n"x,y\nz,w\n', "row 3: a double quote"),
        ("<!DOCTYPE html><html>", "web page"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a text file"),
        (b"PK\x03\x04 cut", "not a whole workbook"),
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
    assert parse_numbers(read(tmp_path, "a;n\nx;4,5\nx;3,125\nx; 2\n"), 1, [0, 1, 2]) == [
        4.5,
        3.125,
        2,
    ]
    doubtful = read(tmp_path, "a;n\nx;1.234\n")
    with pytest.raises(AssinError, match=r"row 2, column 'n'.*decimal='.'"):
        parse_numbers(doubtful, 1, [0])
    assert [parse_numbers(doubtful, 1, [0], mark) for mark in ".,"] == [[1.234], [1234]]


@pytest.mark.parametrize("cell", ["nan", "inf", "alto", "1e999", "4,5,6"])
def test_a_cell_that_is_not_a_number(tmp_path, cell):
    with pytest.raises(AssinError, match=r"row 2.*not a number"):
        parse_numbers(read(tmp_path, f"a;n\nx;{cell}\n"), 1, [0])


def notices_of(tmp_path, content, **options):
    with collected() as notices:
        table = read(tmp_path, content, **options)
    return table, " ".join(map(str, notices))


def test_files_in_two_encodings_that_were_joined_are_warned_of(tmp_path):
    _, said = notices_of(tmp_path, "a,b\né,é\n".encode() + "é,é\n".encode("cp1252"))
    # No one encoding is right for this file.
    assert re.search("row 2: '[Ã√]©' looks like an accent garbled", said)


def test_capitals_in_windows_1252(tmp_path):
    assert read(tmp_path, "nome\nLOJA “CAFÉ”\nAVÔ JOÃO\n".encode("cp1252")).cells(0) == [
        "LOJA “CAFÉ”",
        "AVÔ JOÃO",
    ]


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("t.csv.gz", gzip.compress),
        ("t.bz2", bz2.compress),
        ("t.xz", lzma.compress),
        ("t.zip", lambda b: zipped({"a.csv": b})),
    ],
)
def test_compressed_files(tmp_path, name, pack):
    assert read(tmp_path, pack(SEMICOLONS.encode("cp1252")), name).rows == ROWS
    with pytest.raises(AssinError, match="cannot be unpacked"):
        read(tmp_path, pack(SEMICOLONS.encode())[:-9], name)


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SEMICOLONS.encode("utf-16"))))
    assert read_table(Path("-")).rows == ROWS


def test_no_record_is_lost_to_the_header_in_silence(tmp_path):
    names = "Loja Azul\nBar do Rui\n"
    with pytest.raises(AssinError, match="no_header=True"):
        read(tmp_path, names)
    assert read(tmp_path, names, no_header=True).cells(0) == ["Loja Azul", "Bar do Rui"]
    assert read(tmp_path, "Ana;12,50\nRui;7,00\n").rows == [["Ana", "12,50"], ["Rui", "7,00"]]
    indexed = read(tmp_path, ",cliente\n0,Ana\n1,Rui\n")
    assert (indexed.header, indexed.cells(1)) == (["", "cliente"], ["Ana", "Rui"])


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ('item;n\n"tubo;1\ncano;2\nluva 3";3\nfio;4\n', "2 to 4"),
        ('item,n\r\nfio,4\r\n"tubo,1\r\ncano",2\r\n', "3 to 4"),
        ('item;n\n"tubo;1\n\ncano\nfita;2\nluva";3\n', "2 to 6"),
        ('item\n"tubo\ncano\nluva 3/4"\nfio\n', "2 to 4"),
    ],
)
def test_stray_quotes_name_their_rows(tmp_path, content, rows):
    with pytest.raises(AssinError, match=f"rows {rows}"):
        read(tmp_path, content)


def test_cells_with_lines_are_no_stray_quotes(tmp_path):
    assert len(read(tmp_path, 'endereco\r\n"Rua Azul\nApto 12"\r\n').rows) == 1
    assert len(read(tmp_path, 'texto\n"Oi\nsala 12"\n"Bom dia\nAna"\n"Olá\nRui"\n').rows) == 3


def test_a_workbook_as_an_office_makes_it(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Controle de clientes"])
    sheet = book.create_sheet("Lista")
    for row in (
        ["Pessoa", None, "Cobrança", None],
        ["nome", "cpf", "valor", "obs"],
        ["Ana", 191, 2.5, "a_x000D_\nb"],
    ):
        sheet.append(row)
    sheet.merge_cells("A1:B1")
    sheet["B3"].number_format = r"000\.000\.000\-00"
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx")
    assert (table.header, table.rows) == (
        ["nome", "cpf", "valor", "obs"],
        [["Ana", "000.000.001-91", "2.5", "a\r\nb"]],
    )


@pytest.mark.parametrize("kind", ["xls", "ods", "strict"])
def test_other_kinds_of_workbook(tmp_path, request, kind):
    book = openpyxl.Workbook()
    for row in (["nome", "valor", "cpf"], ["João", 12, "00000000191"], ["Ação", 4.5, None]):
        book.active.append(row)
    book.save(path := tmp_path / "t.xlsx")
    if kind == "strict":
        usual, strict = (
            b"schemas.openxmlformats.org/spreadsheetml/2006",
            b"purl.oclc.org/ooxml/spreadsheetml",
        )
        with zipfile.ZipFile(path) as archive:
            parts = {name: archive.read(name).replace(usual, strict) for name in archive.namelist()}
        path.write_bytes(zipped(parts))
    else:
        path = saved_by_libreoffice(request, path, kind)
    assert read_table(path).rows == [["João", "12", "00000000191"], ["Ação", "4.5", ""]]


def test_a_file_with_no_accent_is_plain_utf_8(tmp_path):
    table, said = notices_of(tmp_path, "nome,obs\nAna,'=1\n")
    assert (table.rows, table.dialect.bom, said) == ([["Ana", "=1"]], False, "")
