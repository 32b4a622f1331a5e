"""Turn the rows of a sheet or text file into a table: find the header under any title, or see that there is none."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, dropwhile, islice, repeat
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.runtime.notices import notice, warn
from assin_sts.tables.table import CHUNK, Dialect, Table, column_key
from assin_sts.text.normalisation import fold

NumberedRow = tuple[int, list[str]]  # the row's number in the file, and its cells
HEADER_SEARCH_ROWS = 30
_COLUMN_WORDS = frozenset(
    """
    aluno amount autor bairro beneficiario cargo categoria cep cidade city cliente cnpj cod codigo coluna company cpf
    credor curso customer data date denominacao desc descricao description documento email empresa endereco entidade
    estabelecimento estado fabricante favorecido fornecedor frase historico id instituicao item label logradouro marca
    municipio name nome nota numero obs observacao ocupacao paciente pagador payee pergunta pessoa preco price product
    produto qtd quantidade question razao resposta sacado sentence sentenca servico situacao status telefone termo
    text texto tipo title titulo total uf valor value vencimento
    """.split()
)
_VALUE = re.compile(r"[(+-]?(?:R\$)?[\d .,/:*()+-]*\d[\d .,/:*()+-]*[DC%]?|\S+@\S+\.\w+")
_PERIOD = re.compile(r"(?:\d\d?[/-])?(?:19|20)\d\d(?:[/.-]\d\d?)?")  # a year or a month can name a column


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def is_column_name(cell: str) -> bool:
    """It is short, and it starts with a word such as `nome` or is written as programs write names."""
    words = re.findall(r"[a-z]+", fold(cell))
    known = bool(words) and len(words) <= 4 and not _COLUMN_WORDS.isdisjoint({words[0], words[0].removesuffix("s")})
    return known or bool(re.fullmatch(r"\w+_\w+", cell.strip()))


def named_header(records: list[NumberedRow], expected: Collection[str]) -> int | None:
    """The first of the early rows that has the most of the `expected` column names, if any has one."""
    keys = {column_key(name) for name in expected} - {""}
    hits = [len(keys & {column_key(cell) for cell in cells}) for _, cells in records[:HEADER_SEARCH_ROWS]]
    return hits.index(max(hits)) if any(hits) else None


def _is_data(rows: list[list[str]]) -> bool:
    """Whether the first row is surely a record: it has a number or a date, or a later row repeats it."""
    first = [cell.strip() for cell in rows[0]]
    values = sum(bool(_VALUE.fullmatch(cell)) and not _PERIOD.fullmatch(cell) for cell in first)
    if sum(map(is_column_name, first)) >= max(values, 1) or first == list(map(str, range(len(first)))):
        return False
    return bool(values) or any(first == [cell.strip() for cell in row] for row in rows[1:])


def _header_row(rows: list[list[str]]) -> int:
    """A title fills one cell, or few; the header fills about as many as the rows under it."""
    counts = list(map(filled, rows))
    usual = Counter(number for number in counts if number).most_common(1)[0][0]
    row = next(row for row, number in enumerate(counts) if number >= max(min(usual, 2), (usual + 1) // 2))
    names = [sum(map(is_column_name, cells)) for cells in rows] + [0]
    if row and counts[row - 1] and not names[row]:
        # pandas and R leave the name of the index column empty.
        has_index = len(rows[row - 1]) == len(rows[row]) == counts[row - 1] + 1 and not rows[row - 1][0].strip()
        if has_index or (_is_data(rows[row:]) and len(rows[row - 1]) > 1 and names[row - 1]):
            return row - 1
    # A row of merged cells that group the columns, or of notes such as "Conta: 123", is above the header.
    for later in range(row + 1, len(rows)):
        is_fuller = counts[later] > max(counts[row:later]) and not _is_data(rows[later:])
        has_gaps = not all(cell.strip() for cell in rows[row][1 : len(rows[later])]) or len(rows[row]) < counts[later]
        if is_fuller and has_gaps and (names[later] > names[row] or names[later] >= 2 or _is_data([rows[row]])):
            return later
    return row


def _may_be_data(first: list[str]) -> bool:
    """No cell is a usual name of a column, and some cell is written as names of things are."""
    return not any(map(is_column_name, first)) and any(
        (len(cell) > 2 and not cell.islower()) or " " in cell.strip() for cell in first
    )


def _find_header(
    path: Path, early: list[NumberedRow], expected: Collection[str], no_header: bool | None
) -> tuple[int, list[str]]:
    """The place of the first record, and the columns' names."""
    rows = [cells for _, cells in early]
    start = None if no_header else named_header(early, expected)
    if start is None and not no_header:
        start = _header_row(rows)
        if no_header is None and _is_data(rows[start:]):
            notice("no_header_found", path=path, row=early[start][0])
            no_header = True
        elif no_header is None and _may_be_data(rows[start]):
            warn("header_may_be_data", path=path, row=early[start][0], cell=max(rows[start], key=len)[:40])
    if start:
        notice("title_skipped", path=path, header_line=early[start][0])
    if no_header or start is None:
        return start or 0, [f"column_{number}" for number in range(1, max(map(len, rows)) + 1)]
    header = list(map(str, rows[start]))
    if start and filled(rows[start - 1]) > 1:  # a name in a cell that is merged down from the row above
        header = [name or str(above) for name, above in zip(header, chain(rows[start - 1], repeat("")), strict=False)]
    return start + 1, header


def _trimmed(records: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    """Without the empty rows before the first filled one and after the last."""
    waiting: list[NumberedRow] = []
    for record in dropwhile(lambda record: not filled(record[1]), records):
        waiting.append(record)
        if any(map(str.strip, record[1])):
            yield from waiting
            waiting.clear()


def assemble(
    path: Path,
    records: Iterable[NumberedRow],
    expected: Collection[str],
    dialect: Dialect,
    no_header: bool | None = None,
) -> Iterator[Table]:
    records = _trimmed(records)
    early = list(islice(records, HEADER_SEARCH_ROWS))
    if not early:
        raise AssinError("empty_table", path=path)
    start, header = _find_header(path, early, expected, no_header)
    width, table, blank = len(header), Table(header, [], path, [], dialect), 0
    for line, cells in chain(early[start:], records):
        if len(cells) != width:
            if width > 1 and len(cells) <= 1 and not filled(cells):
                blank += 1
                continue
            if filled(cells[width:]):
                separator = repr(dialect.separator)
                raise AssinError(
                    "too_many_cells", path=path, line=line, cells=len(cells), width=width, separator=separator
                )
            cells = [*cells[:width], *[""] * (width - len(cells))]
        if len(table.rows) == CHUNK:
            yield table
            table = Table(header, [], path, [], dialect)
        table.rows.append([*cells])
        table.lines.append(line)
    if blank:
        notice("blank_lines_skipped", path=path, lines=blank)
    yield table
