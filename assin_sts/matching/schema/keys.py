"""Cells that must be equal, in one form: `R$ 1.500,00` equals `1500`, and a CNPJ equals its bare
digits.
"""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from functools import partial

from assin_sts.matching.schema.kinds.identifier import column_family
from assin_sts.tables import Table
from assin_sts.tables.values import amount_reader, date_order, read_column
from assin_sts.text.cells.dates import looks_like_date, names_a_birth, read_date
from assin_sts.text.cells.identifiers import MASK, read_identifier
from assin_sts.text.normalisation import fold, normalise

# Digits; in anything shorter, such as 12-3 and 1-23, the marks between digits matter.
_SHORTEST_CODE = 6


def comparable_cells(table: Table, column: int) -> list[str]:
    """Empty for a cell that has no value, or that cannot be read."""
    read_amount = amount_reader(table, column)
    name, cells = table.header[column], sorted(set(table.cells(column)) - {""})
    family = column_family(fold(name), cells[:: len(cells) // 200 + 1]) or ""
    read = partial(
        one_form,
        read_amount=read_amount,
        family=family,
        is_past=names_a_birth(name),
        order=date_order(table, column),
    )
    return [form or "" for form in read_column(table, column, read)]


def one_form(
    cell: str,
    read_amount: Callable[[str], Decimal | None],
    family: str = "",
    is_past: bool = False,
    order: str = "dmy",
) -> str | None:
    plain = fold(unicodedata.normalize("NFKC", normalise(cell)))
    if looks_like_date(plain):
        date = read_date(plain, is_past, order)
        return date.isoformat() if date else None
    identifier = read_identifier(plain, family)
    if identifier and identifier.kind not in ("code", "invoice"):
        return None if MASK in identifier.value else identifier.value
    if (amount := read_amount(cell)) is not None:
        return f"{amount.normalize() + 0:f}"
    if MASK in plain and any(map(str.isdigit, plain)):
        return None
    is_code = "," not in plain and sum(map(str.isdigit, plain)) >= _SHORTEST_CODE
    kept = "" if is_code else r"(?!(?<=\d)[,./:-]\d)"
    bare = re.sub(rf"{kept}[\W_]", "", plain)
    return bare.lstrip("0") or bare
