"""Work out what each column of a table holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse

from assin_sts.matching.schema.kinds import KINDS, TEXT_KINDS
from assin_sts.matching.schema.kinds.amount import CREDIT, DEBIT, is_direction
from assin_sts.matching.schema.kinds.identifier import column_family
from assin_sts.tables import Table
from assin_sts.tables.reviewed import added_columns
from assin_sts.tables.table import column_key
from assin_sts.tables.values import is_missing
from assin_sts.text.normalisation import fold

# Columns that number a table's own rows.
_OWN_NUMBERS = {
    "id",
    "uuid",
    "cluster",
    "index",
    "indice",
    "linha",
    "row",
    "seq",
    "n",
    "no",
    "",
    "unnamed:0",
}
_WORD = re.compile(r"(?<![\w-])[^\W\d_]{2,}(?!\w|-\d)")
LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_HOUSE_NUMBER = re.compile(
    r"(?:\w*end\w* )?(?:n|no|nº|nr|nro|num|numero|number|porta)"
    r"(?: (?:d[aeo] )?(?:end|log|porta|casa|imov)\w*)?"
)
_BALANCE = re.compile(r"saldo|balance")
_KIND_SAMPLE = 200  # distinct cells


@dataclass(frozen=True)
class Column:
    """A column, with any other that completes it: a street's house number, or an amount's
    direction.
    """

    places: tuple[int, ...]
    name: str
    kind: str  # a key of `KINDS`, or empty for a column that says nothing about its row
    family: str = ""  # for identifiers
    cells: list[str] = field(default_factory=list)  # distinct, sorted, and not missing

    def sample(self, size: int) -> list[str]:
        return self.cells[:: len(self.cells) // size + 1]

    @property
    def plain_name(self) -> str:
        return " ".join(re.sub(r"[\W_]", " ", fold(self.name)).split())

    @property
    def mean_words(self) -> float:
        return sum(len(cell.split()) for cell in self.sample(_KIND_SAMPLE)) / max(
            len(self.sample(_KIND_SAMPLE)), 1
        )


def is_text_column(name: str, cells: Sequence[str]) -> bool:
    """Most of its cells have a word.

    Two tables rarely share their row numbers and internal codes.
    """
    filled = list(filter(LETTER_OR_DIGIT.search, cells))
    has_words = 2 * sum(map(bool, map(_WORD.search, filled))) > len(filled)
    return has_words and column_key(name) not in ("id", "uuid", "cluster")


def describe(table: Table, place: int) -> Column:
    cells = sorted(filterfalse(is_missing, set(table.cells(place))))
    column = Column((place,), table.header[place], "", "", cells)
    words, sample = column.plain_name, column.sample(_KIND_SAMPLE)
    kind = (
        next(kind for kind, comparison in KINDS.items() if comparison.recognises(words, sample))
        if cells
        else ""
    )
    family = column_family(words, sample) or "" if kind == "id" else ""
    own_number = (
        column_key(column.name) in _OWN_NUMBERS
        and family in ("", "code")
        and kind not in TEXT_KINDS
    )
    if own_number or (kind in TEXT_KINDS and not is_text_column(column.name, sample)):
        kind = ""
    return replace(column, kind=kind, family=family)


def describe_table(table: Table) -> list[Column]:
    """The columns that may be compared.

    Those that this program added are left out, and so is a running balance.
    """
    added = added_columns(table)
    columns = [describe(table, place) for place in range(len(table.header)) if place not in added]
    if any(
        column.kind == "amount" and not _BALANCE.search(column.plain_name) for column in columns
    ):
        columns = [column for column in columns if not _BALANCE.search(column.plain_name)]

    def first(found: list[Column]) -> Column | None:
        return next(iter(found), None)

    def named(pattern: re.Pattern[str]) -> Column | None:
        amounts = [column for column in columns if column.kind == "amount" or not column.cells]
        return first(
            [
                c
                for c in amounts
                if any(len(w) > 2 and pattern.fullmatch(w) for w in c.plain_name.split())
            ]
        )

    credit, debit = named(CREDIT), named(DEBIT)
    if credit and debit and credit is not debit and (credit.cells or debit.cells):
        columns = _joined(columns, replace(credit, kind="amount"), debit)
    else:
        direction = first([c for c in columns if c.cells and all(map(is_direction, c.cells))])
        columns = _joined(columns, first([c for c in columns if c.kind == "amount"]), direction)
    numbers = [
        c
        for c in columns
        if _HOUSE_NUMBER.fullmatch(c.plain_name) and 0 < c.mean_words < 2 and c.places[0]
    ]
    number = first([c for c in numbers if len(max(c.sample(20), key=len)) < 9])
    streets = [c for c in columns if c.kind == "address" and number and c.places < number.places]
    return _joined(columns, first(streets[::-1]), number)


def _joined(columns: list[Column], main: Column | None, other: Column | None) -> list[Column]:
    if not main or not other:
        return columns
    both = replace(main, places=(*main.places, *other.places))
    return [
        both if column.places == main.places else column
        for column in columns
        if column.places != other.places
    ]


def text_kind(columns: Sequence[Column]) -> str:
    """A kind that any of the columns has, if no other contradicts it."""
    kinds = {column.kind for column in columns if column.kind in TEXT_KINDS} - {"text"}
    return kinds.pop() if len(kinds) == 1 else "text"
