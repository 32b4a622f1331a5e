"""Choose the character between the cells of a text file."""

import csv
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from assin_sts.runtime.notices import notice, warn
from assin_sts.tables.header import filled, header_row, is_column_name, is_value, named_header

NO_SEPARATOR = "\0"  # a one-column file: `TextFile` refuses any text that holds this character
_SEPARATORS = "\t;,|"  # of two that fit equally well, the earlier one wins
Rows = list[list[str]]


def choose_separator(path: Path, lines: list[str], expected: Collection[str]) -> str:
    """A separator is in the header, or in most of the rows.

    `lines` are the first ones of the file.
    """
    readings = {
        separator: list(csv.reader(lines, delimiter=separator)) for separator in _SEPARATORS
    }
    separator = max(readings, key=lambda separator: _fit(readings[separator], expected))
    rows = [cells for cells in readings[separator] if filled(cells)]
    split = [place for place, cells in enumerate(rows) if len(cells) > 1]
    if not split:
        return NO_SEPARATOR
    in_most_rows, named = 2 * len(split) >= len(rows), named_header(list(enumerate(rows)), expected)
    if split[0] == 0:
        if not in_most_rows:
            warn("separator_in_few_rows", path=path, separator=repr(separator))
        return separator
    if (
        len(rows[named]) > 1
        if named is not None
        else _is_under_a_title(readings[separator], separator)
    ):
        return separator
    if in_most_rows:
        notice("one_column_assumed", path=path, separator=repr(separator))
    return NO_SEPARATOR


def _fit(rows: Rows, expected: Collection[str]) -> tuple[bool, bool, int, int]:
    """Whether it splits a header with an expected name, or all rows alike; how many it splits; how
    many equally.
    """
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    named, equal = named_header(list(enumerate(rows)), expected), max(widths.values(), default=0)
    return (
        named is not None and len(rows[named]) > 1,
        equal == sum(map(bool, rows)),
        widths.total(),
        equal,
    )


def _is_under_a_title(rows: Rows, separator: str) -> bool:
    """The first line has no separator.

    Tell a title over a table from `nome` over `Silva, Ana` and `Arroz 1,5 kg`.
    """
    start = next(place for place, cells in enumerate(rows) if len(cells) > 1 and filled(cells))
    above, table = (
        [cells for cells in rows[:start] if filled(cells)],
        [cells for cells in rows[start:] if filled(cells)],
    )
    first, has_values = table[0], any(map(is_value, table[0]))
    is_regular = len(table) > 1 and 2 * sum(len(cells) == len(first) for cells in table) > len(
        table
    )
    if not is_regular or header_row(rows) < start:
        return False
    if not has_values and 2 * sum(map(is_column_name, first)) >= len(first):
        return True
    # In a sentence, a space follows the mark.
    is_prose = any(cell.startswith(" ") for cell in first[1:])
    if is_prose or len(table) < len(above):
        return False
    if not filled(rows[start - 1]) or (not has_values and any(map(is_value, table[1]))):
        return True
    return separator != "," and not is_column_name(above[0][0], exactly=True)
