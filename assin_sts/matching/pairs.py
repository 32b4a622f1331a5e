"""The one table of candidate pairs that the steps pass on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse, vstack

from assin_sts.runtime.arrays import codes_of, group_max, group_sum, look_up

Columns = dict[str, Any]  # by name: an array, or a sparse matrix, with a row for each pair
SURE = 12.0  # log odds beyond which no evidence counts
IMPOSSIBLE = -30.0
MISSING = -1  # in a column of categories, which has the type int8

# The contributions that are not named after a column of the tables.
PRIOR = "prior"
TEXT = "text"
MEANING = "meaning"
PAST_ANSWERS = "past answers"
VETO = "veto"
OTHER_ROWS = "other rows"
# A settlement has these in their place.
AMOUNT = "amount fits"
DATES = "dates fit"
REFERENCE = "reference"
OTHER_WAYS = "other explanations"
PAYER = "payer"
OWN_NAMES = (
    PRIOR,
    TEXT,
    MEANING,
    PAST_ANSWERS,
    VETO,
    OTHER_ROWS,
    AMOUNT,
    DATES,
    REFERENCE,
    OTHER_WAYS,
    PAYER,
)


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs of rows, or of records, sorted by `left`.

    `columns` has the evidence, such as "text.coverage" or "valor.level". `contributions` has what
    the model makes of it: terms in log odds, whose sum decides the pair's probability.
    """

    left: np.ndarray
    right: np.ndarray
    columns: Columns = field(default_factory=dict)
    contributions: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, name: str) -> Any:
        return self.columns[name]

    def get(self, name: str) -> np.ndarray:
        """A column of numbers, or zeros if no pair has this evidence."""
        return np.asarray(self.columns[name]) if name in self.columns else np.zeros(len(self))

    @property
    def codes(self) -> np.ndarray:
        return codes_of(self.left, self.right)

    @property
    def log_odds(self) -> np.ndarray:
        return sum(self.contributions.values(), np.zeros(len(self)))

    def in_order(self) -> list[tuple[str, np.ndarray]]:
        """The contributions as they are shown. Those of the tables' columns follow the texts'."""
        places = {name: place for place, name in enumerate(OWN_NAMES)}
        return sorted(
            self.contributions.items(), key=lambda item: places.get(item[0], places[VETO] - 0.5)
        )

    def with_columns(self, columns: Mapping[str, Any]) -> "Pairs":
        return replace(self, columns={**self.columns, **columns})

    def adding(self, contributions: Mapping[str, np.ndarray]) -> "Pairs":
        """A term is added to any earlier one that has its name."""
        sums = dict(self.contributions)
        for name, values in contributions.items():
            sums[name] = sums[name] + values if name in sums else values
        return replace(self, contributions=sums)

    def take(self, places: np.ndarray | slice) -> "Pairs":
        return Pairs(
            left=self.left[places],
            right=self.right[places],
            columns={name: values[places] for name, values in self.columns.items()},
            contributions={name: values[places] for name, values in self.contributions.items()},
        )

    def at(self, left: np.ndarray, right: np.ndarray) -> "Pairs":
        """Any pairs, with their values. A pair that is not in this table gets blanks."""
        order = np.argsort(self.codes)
        places = np.append(order, -1)[look_up(self.codes[order], codes_of(left, right))]

        def found(columns: Columns) -> Columns:
            return {name: _with_blank(values)[places] for name, values in columns.items()}

        return Pairs(left, right, found(self.columns), found(self.contributions))

    @staticmethod
    def joined(parts: Sequence["Pairs"]) -> "Pairs":
        """A part that lacks a column gets blanks in it."""
        parts = [part for part in parts if len(part) or part.columns] or parts
        if len(parts) == 1:
            return parts[0]

        left = np.concatenate([part.left for part in parts])
        order = slice(None) if (np.diff(left) >= 0).all() else np.argsort(left, kind="stable")

        def stacked(tables: list[Columns]) -> Columns:
            found = {}
            for name, some in {name: table[name] for table in tables for name in table}.items():
                values = [
                    table[name]
                    if name in table
                    else _with_blank(some[:0])[np.zeros(len(part), int)]
                    for part, table in zip(parts, tables, strict=True)
                ]
                found[name] = _stacked(values)[order]
            return found

        return Pairs(
            left=left[order],
            right=np.concatenate([part.right for part in parts])[order],
            columns=stacked([part.columns for part in parts]),
            contributions=stacked([part.contributions for part in parts]),
        )


NO_PAIRS = Pairs(np.zeros(0, dtype=int), np.zeros(0, dtype=int))


def _stacked(parts: list[Any]) -> Any:
    return vstack(parts, format="csr") if issparse(parts[0]) else np.concatenate(parts)


def _with_blank(values: Any) -> Any:
    if issparse(values):
        return _stacked([values, csr_array((1, values.shape[1]), dtype=values.dtype)])
    blank = "" if values.dtype == object else MISSING if values.dtype == np.int8 else 0
    return np.append(values, np.full(1, blank, values.dtype))


def softmax(log_odds: np.ndarray, lists: np.ndarray) -> np.ndarray:
    """The probabilities of each list's candidates, beside "no partner", whose log odds are 0."""
    size = int(lists.max(initial=-1)) + 1
    top = group_max(lists, log_odds, size)
    odds = np.exp(log_odds - top[lists])
    return np.asarray(odds / (group_sum(lists, odds, size) + np.exp(-top))[lists])


def lists_of(pairs: Pairs, is_one_table: bool) -> np.ndarray:
    """A row has one partner, so its candidates compete.

    It may have many duplicates, which do not.
    """
    return np.arange(len(pairs)) if is_one_table else pairs.left - pairs.left[:1]


def list_sum(lists: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each pair, the sum over its list."""
    return np.asarray(group_sum(lists, values, int(lists.max(initial=0)) + 1)[lists])


def list_max(lists: np.ndarray, values: np.ndarray, least: float = 0) -> np.ndarray:
    """For each pair, the greatest value of its list."""
    return np.asarray(group_max(lists, values, int(lists.max(initial=0)) + 1, least)[lists])


def best_other(lists: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each pair, the greatest value of another pair in its list, or 0."""
    best = list_max(lists, values)
    leads_alone = (values == best) & (list_sum(lists, values == best) == 1)
    return np.where(leads_alone, list_max(lists, values * ~leads_alone), best)
