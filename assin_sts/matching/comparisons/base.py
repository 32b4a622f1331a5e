"""A comparison is one kind of column: it reads cells, proposes candidates, gives evidence, and says it in words."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.messages import Message
from assin_sts.tables import Table
from assin_sts.text.cells import UnsafeCell

MISSING = -1  # the level of a pair with a cell that is empty or cannot be read


@dataclass(frozen=True)
class ColumnPair:
    """Columns of two tables that hold the same information."""

    left: tuple[int, ...]
    right: tuple[int, ...]
    kind: str = "text"
    tolerance: str = ""


class Comparison(ABC):
    kind: ClassVar[str]
    tolerances: ClassVar[str] = ""  # examples of the tolerances that it takes

    def __init__(self, columns: ColumnPair, left: Table, right: Table) -> None:
        self.columns, self.tables = columns, (left, right)
        self.name = ", ".join(left.header[column] for column in columns.left)
        if columns.tolerance and not self.takes(columns.tolerance):
            code = "bad_tolerance" if self.tolerances else "no_tolerance"
            raise AssinError(code, tolerance=columns.tolerance, kind=self.kind, examples=self.tolerances)

    @classmethod
    @abstractmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        """Whether a column is of this kind, from its folded name and a sample of its distinct, filled cells."""

    @classmethod
    def takes(cls, tolerance: str) -> bool:
        return False


class Level(NamedTuple):
    """A level of agreement, as in Fellegi and Sunter's model."""

    code: str  # of its message
    prior: float  # the share of true pairs at this level, before the tables are seen


class ValueComparison(Comparison):
    """A column whose cells are values. Its levels run from the closest to the last, at which the values differ."""

    levels: Sequence[Level]
    # True if it tells who a row is about, as a CPF does. An amount or a date tells which of that person's rows it is.
    identifies: ClassVar[bool] = False

    @abstractmethod
    def sort_keys(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """Rows of the left table (0) or the right one, and a key for each. Rows with near keys become candidates."""

    @abstractmethod
    def level(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Each pair's place in `levels`, or `MISSING`."""

    @abstractmethod
    def chance(self, left: np.ndarray, right: np.ndarray, level: np.ndarray) -> np.ndarray:
        """How likely each pair's level is for a right row that is not the partner. A frequent value says little."""

    def details(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """For each pair, the `gap` that its message may give."""
        return np.zeros(len(left))

    @property
    def can_contradict(self) -> bool:
        """Whether values that differ rule out a match, in tables where they seldom differ."""
        return True

    @property
    def tells_namesakes_apart(self) -> bool:
        """Whether it is worth comparing even if rows with matching texts disagree in it."""
        return False

    @property
    def is_strict(self) -> bool:
        """Whether values that differ always rule out a match."""
        return bool(self.columns.tolerance)

    def say(self, level: int, gap: float) -> Message:
        return Message(self.levels[level].code, name=self.name, gap=int(gap) if gap % 1 == 0 else gap)


def share_of(cells: Sequence[str], holds: Callable[[str], object]) -> float:
    """The share of cells for which `holds` gives anything but None or False."""

    def tried(cell: str) -> bool:
        try:
            return (result := holds(cell)) is not None and result is not False
        except UnsafeCell:
            return False

    return sum(map(tried, cells)) / max(len(cells), 1)
