"""Separators, titles and headers: every row comes back, or a message names the doubt."""

import csv
import datetime
import io
import re
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assin_sts.data import FOLDER
from assin_sts.errors import AssinError
from assin_sts.runtime.notices import collected
from assin_sts.tables import ReadOptions, Table, read_table, write_table
from assin_sts.tables.table import as_cell
from tests.builders import saved_by_libreoffice, zipped
from tests.tables.test_reading import notices_of

WORDS = [
    "Loja",
    "sal",
    "Rua Azul",
    "12",
    "3,5",
    "ação",
    "nome",
    '"',
    ",",
    ", ",
    ";",
    "; ",
    "|",
    " | ",
    "\t",
    "\n",
    ":",
]
CELLS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map("".join).filter(str.strip)
NAMES = st.sampled_from(["nome", "Valor", "obs", "Loja", "Local de entrega", "x"])
DOUBTS = {"title_skipped", "no_header_found", "headers_skipped", "separator_in_few_rows"}


@st.composite
def tables(draw):
    header = draw(st.lists(NAMES, min_size=1, max_size=4, unique=True))
    return header, draw(
        st.lists(
            st.lists(CELLS, min_size=len(header), max_size=len(header)), min_size=1, max_size=6
        )
    )


@settings(max_examples=600)
@given(tables(), st.sampled_from(",;\t|"))
def test_what_python_writes_comes_back_or_the_doubt_is_named(tmp_path_factory, table, separator):
    header, rows = table
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([header, *rows])
    (path := tmp_path_factory.getbasetemp() / "written.csv").write_bytes(text.getvalue().encode())
    with collected() as notices:
        try:
            found = read_table(path)
        except AssinError as error:
            assert error.message.code in ("header_may_be_data", "stray_quotes")
            return
    assert (found.header, found.rows) == (header, rows) or DOUBTS & {
        one.message.code for one in notices
    }


@pytest.mark.parametrize(
    "rows",
    [
        ["Pedreiro", "Técnico (redes; cabos)", "Vigia"],
        ["Posto 1 | Norte", "Posto 2 | Sul", "Posto 3 | Leste", "Bar Azul"],
        ["Rua do Sol, 12, Bairro Novo", "Av. Norte, 7, Centro"],
        ["cal;areia", "brita;cimento"],
    ],
)
def test_a_separator_that_the_header_lacks_is_part_of_the_cells(tmp_path, rows):
    table, said = notices_of(tmp_path, "\n".join(["descricao", *rows]))
    assert (table.header, table.cells(0)) == (["descricao"], rows)
    assert ("header of one column" in said) == (len(rows) != 3)


@pytest.mark.parametrize(
    "above",
    [
        "Conta:;123\nMês:;abril\n\n",
        "Conta:;123\n",
        "Filial;Norte\n\n",
        "Vendas\n",
        "Vendas; abril; 2025\n\n",
    ],
)
def test_a_title_is_not_the_header(tmp_path, above):
    table, said = notices_of(tmp_path, f"{above}Cliente;Total\nAna;1,50\nRui;2,00\nEva;3,00\n")
    assert (table.header, len(table.rows)) == (["Cliente", "Total"], 3)
    assert "read as a title" in said


@pytest.mark.parametrize("first", ["Companhia Nacional de Sal", "Empresa Gaúcha de Gás", "arroz"])
def test_a_first_row_that_may_be_data_names_the_option(tmp_path, first):
    with pytest.raises(AssinError, match="no_header=True"):
        notices_of(tmp_path, f"{first}\nfeijão\nmilho\n")


@pytest.mark.parametrize(
    "content",
    [
        "Bar Azul;;\nLoja Sul;;\nOtica Mirante;Itu;SP\nBAR AZUL;Jaú;SP\nLoja Sul Ltda;Jaú;SP\n",
        "Bar Azul;;\nOtica Mirante;10,50;01/02/2025\nLoja Sul;7,25;03/02/2025\n",
        "Ana Lima;Itu\nRui Paz;São Paulo\nEva Reis;Belo Horizonte\n",
    ],
)
def test_rows_are_never_lost_as_a_title_or_a_header(tmp_path, content):
    with pytest.raises(AssinError, match="no_header=True"):
        notices_of(tmp_path, content)
    assert len(notices_of(tmp_path, content, no_header=True)[0].rows) == content.count("\n")


@pytest.mark.parametrize("header", ["Razão Social", "Comércio", "loja visitada", "x"])
def test_a_header_that_is_unlike_its_cells_needs_no_option(tmp_path, header):
    assert notices_of(tmp_path, f"{header}\nBar Azul\nLoja Sul\n")[0].header == [header]


def test_a_header_that_is_repeated_counts_once(tmp_path):
    table, said = notices_of(tmp_path, "Ponto;Soma\nAna;1,50\nPonto;Soma\nRui;2,00\n")
    assert (table.header, table.cells(0)) == (["Ponto", "Soma"], ["Ana", "Rui"])
    assert "1 row that repeats the header" in said


def test_cells_beyond_the_header_are_kept(tmp_path):
    table, said = notices_of(tmp_path, "nome;uf\n" + "Ana;SP\n" * 9000 + "Rui;RJ;ver\n")
    assert (table.header, table.rows[0], table.rows[-1]) == (
        ["nome", "uf", ""],
        ["Ana", "SP", ""],
        ["Rui", "RJ", "ver"],
    )
    assert "row 9002: there are 3 cells" in said


def test_quotes_as_excel_reads_them(tmp_path):
    assert notices_of(tmp_path, 'nome,n\n"Sol" Ltda,1\nCano 2" PVC,2\n')[0].cells(0) == [
        "Sol Ltda",
        'Cano 2" PVC',
    ]
    assert notices_of(tmp_path, 'nome,endereco\nAna,"Rua Azul\nCentro, Itu"\n')[1] == ""


def test_a_guessed_encoding_shows_a_word(tmp_path):
    assert (
        "gives 'Conceição' in row 3"
        in notices_of(tmp_path, "nome\nAna\nRui Conceição\n".encode("cp1252"))[1]
    )


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_cover_with_labels_is_skipped(tmp_path):
    cover, rows = (
        [["Cliente: Sol Ltda"], ["Data: abril"]],
        [["nome"], *[[f"Loja {n}"] for n in range(9)]],
    )
    assert len(read_table(workbook(tmp_path / "t.xlsx", Capa=cover, Dados=rows)).rows) == 9


@pytest.mark.parametrize("second", [["nome", "valor"], ["Valor", "Nome", "obs"]])
def test_a_table_in_several_sheets_is_refused(tmp_path, second):
    first = [["nome", "valor"], ["Bar Azul", 10]]
    path = workbook(tmp_path / "t.xlsx", Abril=first, Maio=[["Vendas"], second, ["Loja Sul", 7]])
    with pytest.raises(AssinError, match=r"Abril, Maio.*sheet="):
        read_table(path)
    assert len(read_table(path, ReadOptions(sheet="Abril")).rows) == 1
    assert read_table(workbook(path, Abril=first, Setores=[["setor"], ["Norte"]])).rows


def test_a_formula_needs_its_saved_value(tmp_path, request):
    rows = [["nome", "total", "obs"], ["Bar Azul", "=2*3", '=""'], ["Loja Sul", "=1-1", None]]
    with pytest.raises(AssinError, match=r"row 2, column 'total'.*no saved value"):
        read_table(path := workbook(tmp_path / "t.xlsx", Dados=rows))
    with zipfile.ZipFile(path) as archive:  # as XlsxWriter saves them
        parts = {
            name: re.sub(rb"<v ?/>|<v></v>", b"<v>0</v>", archive.read(name))
            for name in archive.namelist()
        }
    (zeros := tmp_path / "zeros.xlsx").write_bytes(zipped(parts))
    with pytest.raises(AssinError, match="no saved value"):
        read_table(zeros)
    calculated = read_table(saved_by_libreoffice(request, path, "xlsx"))
    assert calculated.rows == [["Bar Azul", "6", ""], ["Loja Sul", "0", ""]]


def test_a_style_that_cannot_be_read_costs_no_value(tmp_path):
    with zipfile.ZipFile(
        workbook(path := tmp_path / "t.xlsx", Dados=[["nome", "n"], ["#N/A", 7]])
    ) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert read_table(path).rows == [["#N/A", "7"]]
    path.write_bytes(
        zipped(
            parts
            | {"xl/styles.xml": parts["xl/styles.xml"].replace(b"<fill>", b"<fill/><fill>", 1)}
        )
    )
    assert read_table(path).cells(1) == ["7"]


def test_a_number_that_lost_digits_equals_nothing(cli, tmp_path):
    path = workbook(
        tmp_path / "t.xlsx",
        Dados=[["nome", "chave"], ["Loja Sul", 4.12345678901234e20], ["Bar Azul", 1234]],
    )
    run = cli("match", path, path, "--require-equal", "chave")
    assert "has lost the others" in run.stderr
    assert [line.split(";")[4] for line in run.stdout.splitlines()[1:]] == ["none", "match"]


def test_a_date_before_1900_is_written_as_text(tmp_path):
    dates = [[as_cell(datetime.date(year, 5, 13))] for year in (1888, 1988)]
    write_table(Table(["data"], dates), tmp_path / "t.xlsx")
    cells = [cell.value for cell in openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]]
    assert cells[1:] == ["1888-05-13", datetime.datetime(1988, 5, 13)]


def _saved_in_many_ways(folder, source):
    """The same table as Excel, a report and other programs save it."""
    table = read_table(source)
    lines = [table.header, *table.rows]
    for number, (separator, encoding, above, below) in enumerate(
        [
            (";", "utf-8", "", ""),
            (";", "cp1252", "", "\r\n\r\n"),
            ("\t", "utf-16", "", ""),
            (",", "utf-8-sig", "sep=,\r\n", ""),
            ("|", "utf-8", "Relatório de março\r\n\r\n", ""),
        ]
    ):
        csv.writer(text := io.StringIO(), delimiter=separator).writerows(lines)
        (path := folder / f"{number}.csv").write_bytes(
            (above + text.getvalue() + below).encode(encoding)
        )
        yield path
    for suffix in ("xlsx", "parquet", "jsonl"):
        write_table(table, path := folder / f"table.{suffix}")
        yield path


@pytest.mark.parametrize(
    ("command", "sample", "rest", "column"),
    [
        ("match", "payments", [FOLDER / "registry.csv"], "probability"),
        ("dedupe", "registry", [], "cluster"),
        ("score --pairs", "sample", ["--model", "fast"], "score"),
    ],
)
def test_the_way_of_saving_changes_no_result(cli, tmp_path, command, sample, rest, column):
    results = set()
    for path in _saved_in_many_ways(tmp_path, FOLDER / f"{sample}.csv"):
        cli(*command.split(), path, *rest, "--out", tmp_path / "out.jsonl")
        out = read_table(tmp_path / "out.jsonl")
        results.add(tuple(out.cells(out.header.index(column))))
    assert len(results) == 1
