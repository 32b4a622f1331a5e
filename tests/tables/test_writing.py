import csv
import datetime
import io
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assin_sts.errors import AssinError
from assin_sts.tables import Table, check_output, read_table, write_table
from assin_sts.tables.delimited import write_stream
from assin_sts.tables.table import Dialect, for_spreadsheet

CELLS = st.text(st.sampled_from('aç 0,;"\t\n=.\u2028'), max_size=8).map("x{}".format)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl"])
@given(rows=st.lists(st.lists(CELLS, min_size=2, max_size=2), min_size=1, max_size=4))
def test_cells_come_back_unchanged(tmp_path, suffix, rows):
    write_table(Table(["a", "b"], rows), tmp_path / f"t{suffix}")
    assert read_table(tmp_path / f"t{suffix}", expected=["a"]).rows == rows


@pytest.mark.parametrize("separator", ",;\t")
@given(
    row=st.lists(
        st.none() | st.integers(0) | st.text('aç ,;"\t\r\n', max_size=4), min_size=1, max_size=3
    )
)
def test_cells_are_quoted_as_the_csv_module_quotes_them(separator, row):
    ours, theirs = io.StringIO(), io.StringIO()
    write_stream([Table(["a"], [row], dialect=Dialect(separator))], ours)
    csv.writer(theirs, delimiter=separator).writerow(row)
    assert ours.getvalue() == f"a\n{theirs.getvalue()[:-2]}\n"


def test_output_keeps_the_dialect_and_every_column(tmp_path):
    (tmp_path / "in.csv").write_bytes("nome;score\nJoão;4,50\n".encode("cp1252"))
    write_table(
        read_table(tmp_path / "in.csv").with_columns({"score": [3.25]}), tmp_path / "out.csv"
    )
    assert (tmp_path / "out.csv").read_bytes() == "nome;score;score_2\nJoão;4,50;3,25\n".encode(
        "utf-8-sig"
    )


def test_a_workbook_holds_text_as_text_and_scores_as_numbers(tmp_path):
    write_table(Table(["a", "score"], [["=1+1", 2.5]]), tmp_path / "t.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [("=1+1", "s"), (2.5, "n")]


def test_the_input_is_never_overwritten(tmp_path):
    (tmp_path / "in.csv").write_text("a,b\n1,2\n")
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    with pytest.raises(AssinError, match="also an input"):
        write_table(read_table(tmp_path / "in.csv"), tmp_path / "link.csv")


def test_a_workbooks_numbers_and_dates_come_back_as_they_were(tmp_path):
    book, row = openpyxl.Workbook(), [1500.5, 12, datetime.datetime(2024, 3, 5), True, "007"]
    book.active.append(list("abcde"))
    book.active.append(row)
    book.active["A2"].number_format = '"R$" #,##0.00'
    book.save(tmp_path / "in.xlsx")
    for name in ("out.xlsx", "out.parquet"):
        write_table(read_table(tmp_path / "in.xlsx"), tmp_path / name)
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert ([cell.value for cell in cells], cells[0].number_format) == (row, '"R$" #,##0.00')
    assert list(pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()[0].values()) == row


def test_parquet_and_json_values_come_back_as_they_were(tmp_path):
    columns = {
        "n": pyarrow.array([None, 2], "int8"),
        "s": ["", None],
        "l": [[1], []],
        "d": [Decimal("1.50"), None],
    }
    pyarrow.parquet.write_table(original := pyarrow.table(columns), tmp_path / "in.parquet")
    write_table(read_table(tmp_path / "in.parquet"), tmp_path / "out.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").equals(original)
    (tmp_path / "in.jsonl").write_text(
        line := '{"n": 7, "x": 4.5, "s": "007", "b": false, "o": {"k": [1]}, "z": null}\n'
    )
    write_table(read_table(tmp_path / "in.jsonl"), tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == line


def test_a_csv_guards_formulas_and_not_numbers(tmp_path):
    cells = [
        "=1+1",
        "@SOMA(1)",
        "+A1",
        "-2+3",
        "\t=A1",
        "-150,00",
        "+7",
        "-1 250,00",
        "--",
        "'assim",
        "a=b",
    ]
    write_table(Table(["a"], [[cell] for cell in cells]), tmp_path / "t.csv")
    written = (tmp_path / "t.csv").read_text("utf-8-sig").replace('"', "").splitlines()[1:]
    assert written == [f"'{cell}" for cell in cells[:5]] + cells[5:]


@pytest.mark.parametrize("guard", [for_spreadsheet, lambda table: table])
@given(
    cells=st.lists(st.text(st.sampled_from("'=+-@ \t\r\n1,aé"), max_size=5), min_size=1, max_size=8)
)
def test_any_cell_survives_the_guard(tmp_path, guard, cells):
    write_table(guard(Table(["id", "a"], [["x", cell] for cell in cells])), tmp_path / "t.csv")
    assert read_table(tmp_path / "t.csv", expected=["a"]).cells(1) == cells


def test_characters_that_xml_cannot_hold(tmp_path):
    rows = [["a\x0bb"], ["c\uffff"], ["_x0041_"]]
    write_table(Table(["nome"], rows), tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").rows == rows


def test_a_file_that_cannot_be_replaced_keeps_the_result_beside_it(tmp_path, monkeypatch):
    def replace(draft, target, rename=Path.replace):
        if target.name == "t.csv":
            raise PermissionError(13, "The file is open in another program")
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(AssinError, match=r"t\.new-1\.csv"):
        write_table(Table(["a"], [["b"]]), tmp_path / "t.csv")
    assert (tmp_path / "t.new-1.csv").read_text() == "a\nb\n"


def test_the_destination_is_checked_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(AssinError, match="Not a directory"):
        check_output(tmp_path / "file" / "t.csv")
