"""In a CSV file, an apostrophe keeps a cell from running as a formula."""

import re
from collections.abc import Iterable

_NUMBER = r"""[\d.,]*\s*%?$ | \s*R\$\s*[\d.,]+$ | [\d.,]+[eE][+-]?\d+$
    | -+$ | (?<=-)\s?\d+(?:\s\d{3})*(?:[.,]\d+)*$"""
# A cell that has apostrophes before such a start gets one more, so that reading can tell ours from
# its own.
_FORMULA = re.compile(rf"'*\s*(?:[=@]|[+-](?!{_NUMBER}))", re.VERBOSE)


def may_have_any(cells: Iterable[str]) -> bool:
    return bool(re.search(r"\0['\s]*[=@+-]", "\0" + "\0".join(cells)))


def guarded(cell: str) -> str:
    """A number such as -150,00 is no formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
