"""A statement and a ledger as they are exported: which lines are money, and what each bill still
owes.
"""

import re
from dataclasses import dataclass

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.candidates.index import Index
from assin_sts.matching.schema.columns import describe
from assin_sts.matching.schema.kinds.amount import AmountComparison
from assin_sts.matching.schema.kinds.base import Field
from assin_sts.matching.schema.kinds.date import DateComparison
from assin_sts.matching.schema.rows import ABSENT, Rows
from assin_sts.runtime.arrays import numbered
from assin_sts.runtime.notices import notice, warn
from assin_sts.tables import Table
from assin_sts.tables.reviewed import added_columns
from assin_sts.text.normalisation import fold, split_words

_OPEN_BALANCE = re.compile(
    r"aberto|saldo|restante|pendente|devedor|a receber|a pagar|balance|outstanding|open"
)
_RUNNING_BALANCE = re.compile(r"saldo|balance")
_STATUS = re.compile(r"situacao|status|estado|posicao")
_CLOSED = re.compile(
    r"(?:(?:cancel|anul|estorn|quit|liquid|baix)ad|pag|recebid|"
    r"excluid)[oa]s?(?: em .*)?|paid|cancell?ed|void|closed"
)
_MOST_CENTS = 1e15


@dataclass(frozen=True, eq=False)
class Side:
    """Each array has a value for each row."""

    cents: np.ndarray  # with the file's sign; 0 for a row that is no money
    day: np.ndarray  # NaN if it is not known
    is_unread: np.ndarray  # True if its amount is empty, or cannot be read
    is_excluded: np.ndarray  # a balance line, or a bill that is not open

    @property
    def order(self) -> np.ndarray:
        """Each row's place by its date.

        With no date, a row that is earlier in its file is older.
        """
        return np.argsort(np.argsort(self.day, kind="stable"))


@dataclass(frozen=True, eq=False)
class Books:
    amount: str  # the name of the comparison
    comparison: AmountComparison
    payments: Side
    bills: Side
    payer: np.ndarray  # a number for each bill's
    balance_columns: tuple[int, ...]  # of the right table: those that say what is owed

    @classmethod
    def read(cls, left: Table, right: Table, rows: Rows, index: Index) -> "Books":
        comparisons = index.schema.comparisons
        amounts = [
            (name, one) for name, one in comparisons.items() if isinstance(one, AmountComparison)
        ]
        if not amounts:
            raise AssinError("settle_needs_amounts")
        name, comparison = amounts[0]
        dates = [
            n
            for n, one in comparisons.items()
            if isinstance(one, DateComparison) and not one.is_birth
        ]

        def side(of: Rows, cents: np.ndarray, is_excluded: np.ndarray) -> Side:
            day = of.values[dates[0]]["value"] if dates else np.full(len(of), np.nan)
            money = np.where(is_excluded, 0, np.nan_to_num(cents)).astype(np.int64)
            return Side(money, day, np.isnan(cents) & ~is_excluded, is_excluded)

        paid, billed = (_signed_cents(of.values[name]) for of in (rows, index.rows))
        is_balance = balance_lines(np.nan_to_num(paid), rows.texts, rows.is_summary)
        if found := int((is_balance & ~rows.is_summary).sum()):
            notice("summary_lines", path=left.path, rows=found)
        _check_balances(left, paid, is_balance)
        column, owed = _open_balances(right, billed)
        return cls(
            amount=name,
            comparison=comparison,
            payments=side(rows, paid, is_balance),
            bills=side(index.rows, owed, index.rows.is_summary | _closed_bills(right)),
            payer=_payers(index),
            balance_columns=comparison.field.right if column is None else (column,),
        )

    def tolerance(self, cents: np.ndarray) -> np.ndarray:
        return np.asarray(self.comparison.limits(cents / 100)[:, 1] * 100).astype(np.int64)


def _signed_cents(values: dict[str, np.ndarray]) -> np.ndarray:
    return np.asarray(
        (values["value"] * values["sign"] * 100).round().clip(-_MOST_CENTS, _MOST_CENTS)
    )


def _amount_columns(table: Table, name: re.Pattern[str]) -> dict[int, np.ndarray]:
    """The cents of each column that has such a name."""
    own = set(range(len(table.header))) - added_columns(table)
    named = [
        place
        for place in sorted(own)
        if name.search(re.sub(r"[\W_]", " ", fold(table.header[place])))
    ]
    return {
        place: _signed_cents(
            AmountComparison(Field((), (place,), "amount", settings={"marked_sides": ""})).read(
                table, 1
            )
        )
        for place in named
        if describe(table, place).kind == "amount" or _are_numbers(table.cells(place))
    }


def _are_numbers(cells: list[str]) -> bool:
    return any(cells) and all(re.fullmatch(r"[-\d.,]*", cell.strip()) for cell in cells)


def balance_lines(cents: np.ndarray, texts: list[str], by_wording: np.ndarray) -> np.ndarray:
    """Lines with one wording are balances if each is the one before it, plus the lines between."""
    is_balance = by_wording.copy()
    wordings = numbered(re.sub(r"[\W\d]+", " ", text) for text in texts)
    groups = np.split(np.argsort(wordings, kind="stable"), np.bincount(wordings).cumsum()[:-1])
    total = np.append(0, (cents * ~by_wording).cumsum())
    known = np.flatnonzero(by_wording & (cents != 0))
    for own in (rows for rows in groups if len(rows) and not by_wording[rows[0]]):
        # A line that its wording has shown to be a balance may come before the first of these.
        rows = np.append(known[known < own[0]][-1:], own)
        between, change = total[rows[1:]] - total[rows[:-1] + 1], np.diff(cents[rows])
        is_telling = (between != 0) & (np.diff(rows) > 1 + (len(rows) < 3))
        # The newest line may come first.
        holds = max((change == sign * between).sum() for sign in (1, -1))
        if is_telling.any() and holds == len(change):
            is_balance[own] = True
    return is_balance


def _check_balances(table: Table, cents: np.ndarray, is_balance: np.ndarray) -> None:
    """If the statement starts and ends with a balance, its lines must lead from one to
    the other.
    """
    running = next(iter(_amount_columns(table, _RUNNING_BALANCE).values()), None)
    moved = np.nan_to_num(cents * ~is_balance)
    if running is None:
        ends = np.where(is_balance, cents, np.nan)[[0, -1]]
        changes = [moved.sum(), -moved.sum()]
    else:
        ends = np.where(np.isnan(running) & is_balance, cents, running)[[0, -1]]
        changes = [moved[1:].sum(), -moved[:-1].sum()]
    if len(cents) > 2 and is_balance[[0, -1]].any() and not np.isnan(ends).any():
        gap = min(abs(ends[1] - ends[0] - change) for change in changes)
        if gap:
            warn(
                "balances_do_not_add_up",
                path=table.path,
                first=ends[0] / 100,
                last=ends[1] / 100,
                gap=gap / 100,
            )


def _open_balances(table: Table, billed: np.ndarray) -> tuple[int | None, np.ndarray]:
    """A column of what is still owed is seldom more than the bill. A running balance is."""
    for place, cents in _amount_columns(table, _OPEN_BALANCE).items():
        is_known = ~np.isnan(cents) & ~np.isnan(billed)
        if is_known.any() and (np.abs(cents) <= np.abs(billed))[is_known].mean() > 0.7:
            if (np.abs(cents) != np.abs(billed))[is_known].any():
                notice("open_balance_column", path=table.path, column=table.header[place])
            return place, np.where(is_known, np.abs(cents) * np.sign(billed), billed)
    return None, billed


def _closed_bills(table: Table) -> np.ndarray:
    is_closed = np.zeros(len(table.rows), dtype=bool)
    for place, name in enumerate(table.header):
        if _STATUS.search(fold(name)):
            own = np.array(
                [bool(_CLOSED.fullmatch(fold(cell.strip()))) for cell in table.cells(place)]
            )
            if own.any():
                notice("closed_bills", path=table.path, bills=int(own.sum()), column=name)
            is_closed |= own
    return is_closed


def _payers(index: Index) -> np.ndarray:
    """By the name, and by the document if that is compared."""
    rows = index.rows
    names = [" ".join(split_words(fold(text))) for text in rows.records.joined]
    documents = [
        one.content(rows.values[name], len(rows)).tolist()
        for name, one in index.schema.comparisons.items()
        if one.field.settings.get("family") == "document"
    ]
    records = zip(rows.record.tolist(), *documents, strict=True)
    keys = [(names[record] if record != ABSENT else "", *own) for record, *own in records]
    return numbered((key, rows.block[row]) if any(key) else row for row, key in enumerate(keys))
