"""In a CSV file for a spreadsheet, an apostrophe keeps a cell from running as a formula."""

import re

# A cell that has apostrophes before such a start gets one more, so that reading can tell ours from its own.
_FORMULA = re.compile(r"'*\s*(?:[=@]|[+-](?![\d.,]*\s*%?$|\s*R\$\s*[\d.,]+$))")
FIRST_CHARACTERS = frozenset("'=@+- \t\r\n")


def would_run(cell: str) -> bool:
    """A number such as -150,00 is no formula."""
    return cell[:1] != "'" and bool(_FORMULA.match(cell))


def guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
