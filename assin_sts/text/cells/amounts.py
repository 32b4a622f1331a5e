"""Amounts as banks, accountants and spreadsheets write them."""

import re
from collections.abc import Iterable
from decimal import Decimal

from assin_sts.text.cells import UnsafeCell

_CURRENCY = r"(?:r\$|us\$|[$€£]|brl|eur|usd)"
_AMOUNT = re.compile(
    rf"""(?P<open>\()?\ ?(?P<before>[+-])?\ ?{_CURRENCY}?\ ?(?P<inner_open>\()?
    (?P<after_currency>[+-])?\ ?
    (?P<digits>\d(?:[\d.,]|\ (?=\d{{3}}\b))*|[.,]\d+)\ ?{_CURRENCY}?\ ?(?P<close>\))?
    \ ?(?P<after>[+-]|(?:(?<=\ )|(?<=[.,]\d\d))[cd])?""",
    re.VERBOSE | re.ASCII,
)
_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?e([+-]\d\d?)", re.ASCII)
_MINUS_SIGNS = str.maketrans("−–—\xa0\u202f", "---  ")
_LOCALES = {",": "pt_BR", ".": "en_US"}
_MAX_DIGITS = 28


def _parts(cell: str) -> re.Match[str] | None:
    return _AMOUNT.fullmatch(cell.strip().lower().translate(_MINUS_SIGNS).removeprefix("'"))


def _own_decimal_mark(digits: str) -> str | None:
    """The decimal mark that these digits prove.

    `1.500` proves nothing, and `1.500.000` proves the comma.
    """
    marks = re.findall("[.,]", digits)
    if not marks:
        return None
    if marks.count(marks[-1]) > 1:
        return "," if marks[-1] == "." else "."
    return None if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) else marks[-1]


def column_decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that a column's cells prove, if they agree."""
    marks = {_own_decimal_mark(parts["digits"]) for cell in cells if (parts := _parts(cell))} - {
        None
    }
    return marks.pop() if len(marks) == 1 else None


def with_decimal_mark(cell: str, own: str | None, wanted: str) -> str:
    """`R$ 1.500,25` as `R$ 1500.25`. `own` is the column's mark. Any other cell stays as it is."""
    parts = _parts(cell)
    mark = parts and (_own_decimal_mark(parts["digits"]) or own)
    if not parts or not mark or mark == wanted:
        return cell
    return cell.replace(parts["digits"], parts["digits"].replace(wanted, "").replace(mark, wanted))


def read_amount(cell: str, decimal: str | None = ",") -> Decimal | None:
    """`(150,00)`, `150,00-` and `150,00 D` are negative.

    `decimal` decides only a case such as `1.500`. If it is None, `1.500` is 1500 as in Portuguese,
    and `1,500` is refused: Portuguese would give it three decimals, which money seldom has.
    """
    from babel.numbers import NumberFormatError, parse_decimal

    if exponent := _EXPONENT.fullmatch(cell.strip().lower()):
        if int(exponent[1]) >= 10:
            raise UnsafeCell("digits_lost")
        return Decimal(exponent[0].replace(",", "."))
    parts = _parts(cell)
    if not parts or bool(parts["open"] or parts["inner_open"]) != bool(parts["close"]):
        return None
    digits = parts["digits"].replace(" ", "")
    if len(digits) > _MAX_DIGITS:
        return None
    mark = _own_decimal_mark(digits) or decimal
    if not mark and "," in digits:
        raise UnsafeCell("ambiguous_mark")
    if not mark or ("r$" in cell.lower() and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits)):
        mark = ","
    grouped = ("." if mark == "," else ",") in digits
    try:
        value = (
            parse_decimal(digits, _LOCALES[mark], strict=grouped)
            if not digits.isdigit()
            else Decimal(digits)
        )
    except NumberFormatError:
        return None
    negative = parts["close"] or {parts["before"], parts["after_currency"], parts["after"]} & {
        "-",
        "d",
    }
    return -value if negative else value
