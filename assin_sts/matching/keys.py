"""Cells that must be equal, in one form: `R$ 1.500,00` equals `1500`, and a CNPJ equals its bare digits."""

import re
import unicodedata
from decimal import Decimal

from assin_sts.errors import AssinError
from assin_sts.tables import Table
from assin_sts.text.normalisation import fold, normalise

_AMOUNT = re.compile(r"(?:r\$|us\$|[$€])? ?(-?) ?(?:r\$ ?)?(\d[\d., ]*?) ?€?", re.ASCII)
_DATE = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4})|(\d{4})[/.-](\d\d?)[/.-](\d\d?)", re.ASCII)
_EXPONENT = re.compile(r"-?\d[.,]\d+e([+-]\d\d?)", re.ASCII)
_NO_VALUE = re.compile(r"n/[ad]|nan|null|#(n/[ad]|[a-z/0]+[!?])")  # two unknown values are not equal


def comparable_cells(table: Table, column: int) -> list[str]:
    """Empty for a cell that has no value."""
    cells = [fold(unicodedata.normalize("NFKC", normalise(cell))) for cell in table.cells(column)]
    endings = {found[1] for cell in cells if (found := re.search(r"\d([.,])\d\d?\D*$", cell))}
    decimal = endings.pop() if len(endings) == 1 else table.dialect.decimal
    forms = []
    for row, cell in enumerate(cells):
        try:
            forms.append(_one_form(cell, decimal))
        except ValueError as error:
            raise AssinError(str(error), place=table.where(row, column), cell=cell) from None
    return forms


def _one_form(cell: str, decimal: str) -> str:
    if _NO_VALUE.fullmatch(cell):
        return ""
    if date := _DATE.fullmatch(cell):
        day, month, year = date.group(1, 2, 3) if date[1] else date.group(6, 5, 4)
        if int(month) > 12:
            raise ValueError("month_first")
        return f"{year}-{int(month)}-{int(day)}"
    if exponent := _EXPONENT.fullmatch(cell):
        if int(exponent[1]) >= 10:
            raise ValueError("digits_lost")
        cell, decimal = f"{Decimal(cell.replace(',', '.')):f}", "."
    if amount := _AMOUNT.fullmatch(cell):
        whole, fraction = amount[2].replace(" ", ""), ""
        # The last mark is decimal unless it is repeated, or it has three digits after it and is not the file's.
        parts = re.fullmatch(r"(.*)([.,])(\d+)", whole)
        if parts and parts[2] not in parts[1] and (len(parts[3]) != 3 or parts[2] == decimal or not parts[1].isdigit()):
            whole, fraction = parts[1], parts[3]
        return amount[1] + (re.sub(r"\D", "", whole).lstrip("0") or "0") + f".{fraction}".rstrip("0").rstrip(".")
    bare = re.sub(r"[\W_]", "", cell)
    return bare.lstrip("0") or bare
