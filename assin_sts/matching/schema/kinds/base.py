"""A comparison is one kind of column: it reads cells, proposes candidates, gives evidence, and says
it in words.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import ClassVar, NamedTuple

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.messages import Message
from assin_sts.tables import Table
from assin_sts.text.cells import UnsafeCell

Values = dict[str, np.ndarray]  # one table's cells, as its comparison has read them


@dataclass(frozen=True)
class Field:
    """Columns of two tables that hold the same information."""

    left: tuple[int, ...]
    right: tuple[int, ...]
    kind: str = "text"
    tolerance: str = ""
    # These are set when the matcher is fitted, so that later rows are read in the same way.
    name: str = ""  # its columns of the pairs, and its contribution, go by this name
    is_one_table: bool = False
    settings: dict[str, str] = field(default_factory=dict)

    def columns(self, side: int) -> tuple[int, ...]:
        """Side 0 is the left table."""
        return self.right if side else self.left

    def with_settings(self, **settings: str) -> "Field":
        return replace(self, settings=self.settings | settings)


class Role(Enum):
    """What a column says about its row."""

    IDENTITY = auto()  # whom the row is about, as a CPF does
    # Where to find them; a household or a building shares all such columns at once.
    CONTACT = auto()
    ATTRIBUTE = auto()  # what tells namesakes apart, as a town or a date of birth does
    DETAIL = auto()  # which of their rows it is, as an amount or a date does


class Level(NamedTuple):
    """A level of agreement, as in Fellegi and Sunter's model."""

    code: str  # of its message
    m_probability: float  # the share of true pairs at this level, before the tables are seen
    differs: bool = False
    vetoes: bool = False  # whatever the tables show


class Agreement(NamedTuple):
    """Each array has a value for each pair."""

    level: np.ndarray  # a place in `levels`, or `MISSING`
    u_probability: np.ndarray  # of that level, for a right row that is not the partner
    gap: np.ndarray  # for the level's message
    related_u: np.ndarray  # the same for a relative's row, or for another row of the same person
    # A hash of the two values, if one may be another name for the other.
    values: np.ndarray | None = None


class Comparison(ABC):
    """A kind of column, with its levels of agreement from the closest on."""

    kind: ClassVar[str]
    label: ClassVar[str]  # the code of the message that names the kind
    tolerances: ClassVar[str] = ""  # examples of the tolerances that it takes
    levels: Sequence[Level]
    role: Role = Role.DETAIL
    # Whether values that differ rule out a match, in tables where they seldom differ.
    can_veto = True
    # Whether it is worth comparing even if rows with matching texts disagree in it.
    tells_namesakes_apart = False

    def __init__(self, field: Field) -> None:
        self.field = field
        if field.tolerance and not self.takes(field.tolerance):
            code = "bad_tolerance" if self.tolerances else "no_tolerance"
            raise AssinError(
                code, tolerance=field.tolerance, kind=self.kind, examples=self.tolerances
            )

    @classmethod
    @abstractmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        """Whether a column is of this kind, from its folded name and a sample of its
        filled cells.
        """

    @classmethod
    def takes(cls, tolerance: str) -> bool:
        return False

    @classmethod
    def fitted(cls, field: Field, left: Table, right: Table) -> Field:
        """The field with its name and its settings."""
        return replace(
            field,
            name=", ".join(left.header[column] for column in field.left),
            is_one_table=left is right,
        )

    def tuned(self, left: Values, right: Values, i: np.ndarray, j: np.ndarray) -> Field:
        """The field with what the seed matches `i` and `j` show."""
        return self.field

    @abstractmethod
    def read(self, table: Table, side: int) -> Values: ...

    def prepared(self, values: Values, entities: np.ndarray) -> Values:
        """The right table's values with their frequencies.

        Rows about different things differ in `entities`.
        """
        return values

    @abstractmethod
    def sort_keys(self, values: Values) -> tuple[np.ndarray, np.ndarray]:
        """Rows, in order, and a key for each. Rows with near keys become candidates."""

    def content(self, values: Values, rows: int) -> np.ndarray:
        """A number for each row, which is equal for equal values."""
        owners, keys = self.sort_keys(values)
        return np.bincount(owners, keys + 1e-3, rows)

    @abstractmethod
    def compare(self, left: Values, right: Values, i: np.ndarray, j: np.ndarray) -> Agreement: ...

    def differs(self, level: np.ndarray) -> np.ndarray:
        return np.asarray(np.array([*(one.differs for one in self.levels), False])[level])

    def vetoes(self, level: np.ndarray) -> np.ndarray:
        return np.asarray(np.array([*(one.vetoes for one in self.levels), False])[level])

    def say(self, level: int, gap: float) -> Message:
        return Message(
            self.levels[level].code, name=self.field.name, gap=int(gap) if gap % 1 == 0 else gap
        )


def share_of(cells: Sequence[str], holds: Callable[[str], object]) -> float:
    """The share of cells for which `holds` gives anything but None or False."""

    def tried(cell: str) -> bool:
        try:
            return (result := holds(cell)) is not None and result is not False
        except UnsafeCell:
            return False

    return sum(map(tried, cells)) / max(len(cells), 1)
