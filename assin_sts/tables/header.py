"""Turn the rows of a sheet or text file into a table: find the header under any title, or see that
there is none.
"""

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
    aluno amount autor bairro beneficiario cargo categoria cep cidade city cliente cnpj cod codigo
    coluna company cpf credor curso customer data date denominacao desc descricao description
    documento email empresa endereco entidade estabelecimento estado fabricante favorecido
    fornecedor frase historico id instituicao item label logradouro marca municipio name nome nota
    numero obs observacao ocupacao paciente pagador payee pergunta pessoa preco price product
    produto qtd quantidade question razao resposta sacado sentence sentenca servico situacao status
    telefone termo text texto tipo title titulo total uf valor value vencimento completo fantasia
    social
    """.split()
)
_VALUE = re.compile(r"[(+-]?(?:R\$)?[\d .,/:*()+-]*\d[\d .,/:*()+-]*[DC%]?|\S+@\S+\.\w+")
# A year or a month can name a column.
_PERIOD = re.compile(r"(?:\d\d?[/-])?(?:19|20)\d\d(?:[/.-]\d\d?)?")


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def without_empty_end(cells: list[str]) -> list[str]:
    return cells[: next((end for end in range(len(cells), 0, -1) if cells[end - 1].strip()), 0)]


def is_value(cell: str) -> bool:
    """A number, a date, a document or an e-mail address."""
    return bool(_VALUE.fullmatch(cell.strip())) and not _PERIOD.fullmatch(cell.strip())


def is_column_name(cell: str, exactly: bool = False) -> bool:
    """It is written as programs write names, or it is short and starts with a word such as `nome`.

    `Empresa Brasileira` starts so too. With `exactly`, all the words must be such words.
    """
    words = re.findall(r"[a-z]{2,}", re.sub(r"\bd[aeo]s?\b", "", fold(cell)))
    known = [not _COLUMN_WORDS.isdisjoint({word, word.removesuffix("s")}) for word in words]
    return (0 < len(words) <= 4 and (all(known) if exactly else known[0])) or bool(
        re.fullmatch(r"\w+_\w+", cell.strip())
    )


def named_header(records: list[NumberedRow], expected: Collection[str]) -> int | None:
    """The first of the early rows that has the most of the `expected` column names, if any
    has one.
    """
    keys = {column_key(name) for name in expected} - {""}
    hits = [
        len(keys & {column_key(cell) for cell in cells})
        for _, cells in records[:HEADER_SEARCH_ROWS]
    ]
    return hits.index(max(hits)) if any(hits) else None


def _is_data(cells: list[str]) -> bool:
    """Whether a row is surely a record: it has more numbers and dates than names of columns."""
    is_numbering = [cell.strip() for cell in cells] == list(map(str, range(len(cells))))
    return sum(map(is_value, cells)) > sum(map(is_column_name, cells)) and not is_numbering


def header_row(rows: list[list[str]]) -> int:
    """A title fills one cell, or few; the header fills about as many as the rows under it."""
    counts = list(map(filled, rows))
    usual = Counter(number for number in counts if number).most_common(1)[0][0]
    row = next(
        row for row, number in enumerate(counts) if number >= max(min(usual, 2), (usual + 1) // 2)
    )
    names = [sum(map(is_column_name, cells)) for cells in rows]
    if row and counts[row - 1] and not names[row]:
        # pandas and R leave the name of the index column empty.
        has_index = (
            len(rows[row - 1]) == len(rows[row]) == counts[row - 1] + 1
            and not rows[row - 1][0].strip()
        )
        if has_index or (_is_data(rows[row]) and len(rows[row - 1]) > 1 and names[row - 1]):
            return row - 1
    # A row of merged cells that group the columns, or of notes such as "Conta:;123", is above the
    # header.
    is_note = [
        0 < sum(cell.strip().endswith(":") for cell in cells) < filled(cells) for cells in rows
    ]
    for later in range(row + 1, len(rows) - 1):
        if counts[later] < max(usual, 2) or is_note[later] or _is_data(rows[later]):
            continue
        has_gaps = (
            not all(cell.strip() for cell in rows[row][1 : len(rows[later])])
            or len(rows[row]) < counts[later]
        )
        is_fuller = has_gaps and counts[later] > max(counts[row:later])
        is_named = names[later] > names[row] or (
            is_fuller and (names[later] >= 2 or _is_data(rows[row]))
        )
        starts_block = not counts[later - 1] and names[later] == counts[later]
        if ((is_fuller or starts_block) and is_named) or all(
            is_note[i] or not counts[i] for i in range(row, later)
        ):
            return later
    return row


def _shape(cell: str) -> str:
    """How a cell is written, where that can tell the name of a column from its contents."""
    if is_value(cell):
        return "value"
    if re.fullmatch(r"\s*[^\W\d]\d*\s*", cell):
        return "letter"
    words = "word" if len(cell.split()) == 1 else "words"
    return f"lower-case {words}" if cell.islower() else words


def _is_surely_header(first: list[str], below: list[list[str]]) -> bool:
    """It has a usual name of a column, or a cell whose shape the cells under it do not have."""
    if (
        any(is_column_name(cell, exactly=True) for cell in first)
        or sum(map(is_column_name, first)) > 1
    ):
        return True
    shapes = {column: _shape(cell) for column, cell in enumerate(first) if cell.strip()}
    are_names = not {"words", "value"} & set(shapes.values())
    for column, shape in shapes.items():
        under = [_shape(cells[column]) for cells in below if filled(cells[column : column + 1])]
        if shape != "value" and set(under) == {"value"}:
            return True
        if shape.startswith("lower-case") and 4 * sum("lower-case" in one for one in under) < len(
            under
        ):
            return True
        if are_names and (shape not in under or set(shapes.values()) == {"letter"}):
            return True
    return False


def _find_header(
    path: Path, early: list[NumberedRow], expected: Collection[str], no_header: bool | None
) -> tuple[int, list[str]]:
    """The place of the first record, and the columns' names if the file has any."""
    rows = [cells for _, cells in early]
    named = None if no_header else named_header(early, expected)
    start = 0 if no_header else header_row(rows) if named is None else named
    first = rows[start]
    if no_header is None and named is None:
        below = rows[start + 1 :]
        is_header = _is_surely_header(first, [cells for cells in below if cells != first])
        no_header = _is_data(first) or (not is_header and first in below)
        if no_header and not start:
            notice("no_header_found", path=path, row=early[start][0])
        elif no_header or not is_header:
            cell = max(first, key=len)[:40]
            raise AssinError("header_may_be_data", path=path, row=early[start][0], cell=cell)
    if start:
        notice("title_skipped", path=path, header_line=early[start][0])
    if no_header:
        return start, []
    # A name in a cell that is merged down from the row above.
    if start and filled(rows[start - 1]) > 1:
        first = [
            name or above
            for name, above in zip(first, chain(rows[start - 1], repeat("")), strict=False)
        ]
    return start + 1, list(map(str, first))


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
    width: int,
    expected: Collection[str],
    dialect: Dialect,
    no_header: bool | None = None,
) -> Iterator[Table]:
    """`width` is that of the widest row.

    As in a spreadsheet, cells beyond the header are in columns with no name.
    """
    records = _trimmed(records)
    early = list(islice(records, HEADER_SEARCH_ROWS))
    if not early:
        raise AssinError("empty_table", path=path)
    start, names = _find_header(path, early, expected, no_header)
    # The title is wider.
    if width > len(names) > 0 and any(filled(cells[width - 1 :]) for _, cells in early[:start]):
        rest = list(records)
        width, records = (
            max(len(without_empty_end(cells)) for _, cells in [(0, names), *early[start:], *rest]),
            iter(rest),
        )
    header = (
        [*names, *[""] * (width - len(names))]
        if names
        else [f"column_{n}" for n in range(1, width + 1)]
    )
    width, table, blank, repeats, is_wider = (
        len(header),
        Table(header, [], path, [], dialect),
        0,
        0,
        False,
    )
    for line, cells in chain(early[start:], records):
        if names and cells == names:  # a report repeats its header on each page
            repeats += 1
            continue
        if (
            len(cells) > len(names) > 0
            and not is_wider
            and (is_wider := bool(filled(cells[len(names) :])))
        ):
            separator = repr(dialect.separator)
            warn(
                "too_many_cells",
                path=path,
                line=line,
                cells=len(cells),
                width=len(names),
                separator=separator,
            )
        if len(cells) != width:
            if width > 1 and len(cells) <= 1 and not filled(cells):
                blank += 1
                continue
            cells = [*cells[:width], *[""] * (width - len(cells))]
        if len(table.rows) == CHUNK:
            yield table
            table = Table(header, [], path, [], dialect)
        table.rows.append([*cells])
        table.lines.append(line)
    if blank:
        notice("blank_lines_skipped", path=path, lines=blank)
    if repeats:
        notice("headers_skipped", path=path, rows=repeats)
    yield table
