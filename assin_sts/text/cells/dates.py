"""Dates with the day first or the year first, in digits or with the month's Portuguese name."""

import re
from datetime import datetime
from functools import lru_cache
from typing import ClassVar

from dateutil import parser

from assin_sts.text.cells import UnsafeCell
from assin_sts.text.normalisation import fold
from assin_sts.text.quantities import MONTHS

NO_YEAR = 4  # the year of a date that is written without one; it is a leap year
_ENGLISH = parser.parserinfo.MONTHS
_NAMES = [
    (name, name[:3], english[0].lower()) for name, english in zip(MONTHS, _ENGLISH, strict=True)
]
_MONTH = "|".join(name for names in _NAMES for name in names)
_TIME = r"(?:(?:[ t]| as | - )\d\d?[:h]\d\d(?::\d\d(?:\.\d+)?)?(?: ?(?:z|[+-]\d\d:?\d\d))?)?"
_DATE = re.compile(
    rf"""(?: (?P<year_first>\d{{4}}(?P<mark>[/.-])\d\d?(?P=mark)\d\d?)
       | \d\d?(?P<other_mark>[/.-])(?P<month>\d\d?)(?P=other_mark)(?:\d{{4}}|\d\d)
       | \d\d?[º°o]?(?:[/. -]|\ de\ )(?:{_MONTH})\.?(?P<year>(?:[/. -]|\ de\ )(?:\d{{4}}|\d\d))?
       | (?P<day_and_month>[0-3]\d/(?:0\d|1[0-2])) )""".replace("\n       ", "")
    + _TIME.replace(" ", r"\ "),
    re.VERBOSE | re.ASCII,
)
_UNORDERED = re.compile(r"^\s*(\d\d?)([/.-])(\d\d?)(?!\d)", re.ASCII)


class _Portuguese(parser.parserinfo):
    MONTHS: ClassVar = [*_NAMES]  # type: ignore[misc]
    WEEKDAYS: ClassVar = []  # type: ignore[misc]
    JUMP: ClassVar = [*parser.parserinfo.JUMP, "de", "as"]  # type: ignore[misc]

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """The library's rule depends on today's date."""
        return year if year >= 100 else year + (1900 if year > 50 else 2000)


_PARSER = parser.parser(_Portuguese())


def names_a_birth(column: str) -> bool:
    return re.search(r"nasc|birth|aniversario|^d[ .]?n\.?$|^dob$", fold(column.strip())) is not None


def looks_like_date(cell: str) -> bool:
    return _DATE.fullmatch(fold(cell.strip())) is not None


def day_and_month(cell: str) -> tuple[int, int] | None:
    """The first two numbers of a date whose order is not sure, such as `03/04/2026`."""
    found = _UNORDERED.match(cell)
    return (int(found[1]), int(found[3])) if found and looks_like_date(cell) else None


@lru_cache(maxsize=1 << 16)
def read_date(cell: str, is_past: bool = False, order: str = "dmy") -> datetime | None:
    """The time of day is kept, and its zone is not.

    With `is_past`, the year of `15/03/48` is 1948.
    """
    if order == "mdy":
        cell = _UNORDERED.sub(r"\3\2\1", cell)
    found = _DATE.fullmatch(fold(cell.strip()))
    if not found:
        return None
    if int(found["month"] or 0) > 12:
        raise UnsafeCell("month_first")
    written, year_first = re.sub(r"(?<=\d)[º°o]", "", found[0]).upper(), bool(found["year_first"])
    try:
        read: datetime = _PARSER.parse(
            written,
            datetime(NO_YEAR, 1, 1),
            ignoretz=True,
            dayfirst=not year_first,
            yearfirst=year_first,
        )
    except (ValueError, OverflowError):
        return None
    # The library tries other orders for a day that does not exist.
    if int(re.findall(r"\d+", written)[2 * year_first]) != read.day:
        return None
    is_ahead = is_past and read > datetime.now() and str(read.year) not in written
    return read.replace(year=read.year - 100) if is_ahead else read
