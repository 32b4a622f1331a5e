"""The sheets that follow the candidates in a workbook: each row's final partner, the rows with
none, and a summary.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import partial
from numbers import Real
from operator import itemgetter

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.decide.links import MATCH
from assin_sts.matching.decide.settlement import Settlement
from assin_sts.matching.decide.verdicts import UNLABELLED
from assin_sts.matching.labels.reviewed_files import input_names
from assin_sts.matching.output.candidates import settled_amounts
from assin_sts.matching.output.outcome import Outcome
from assin_sts.matching.schema.columns import describe
from assin_sts.messages import sentences
from assin_sts.tables import Cell, Table
from assin_sts.tables.reviewed import added_columns
from assin_sts.tables.table import Dialect, Typed, free_name, typed, value_of
from assin_sts.tables.values import amount_reader, date_order, decimal_mark
from assin_sts.text.cells import UnsafeCell
from assin_sts.text.cells.amounts import with_decimal_mark
from assin_sts.text.cells.dates import NO_YEAR, names_a_birth, read_date

_MONEY = "#,##0.00"
DECISION_NAMES = ("decision_none", "decision_review", "decision_match")
_OWN_COLUMNS = ("column_left_row", "column_right_row", "column_decision")
_LAST_COLUMNS = ("column_probability", "column_reason", "column_settled")


def _as_date(cell: str, is_past: bool, order: str) -> Cell:
    date = read_date(cell, is_past, order)
    has_time = bool(date and (date.hour or date.minute))
    return (
        typed(cell, date, "dd/mm/yyyy" + " hh:mm" * has_time)
        if date and date.year != NO_YEAR
        else cell
    )


def converter(table: Table, column: int) -> Callable[[str], Cell] | None:
    kind = describe(table, column).kind
    if kind == "date":
        with suppress(AssinError):  # dates whose order is in doubt stay text
            is_past = names_a_birth(table.header[column])
            return partial(_as_date, is_past=is_past, order=date_order(table, column))
    if kind != "amount":
        return None
    read = amount_reader(table, column)
    return lambda cell: (
        cell if (amount := read(cell)) is None else typed(cell, float(amount), _MONEY)
    )


def with_real_value(cell: Cell, convert: Callable[[str], Cell] | None) -> Cell:
    try:
        return (
            convert(cell)
            if convert and isinstance(cell, str) and not isinstance(cell, Typed)
            else cell
        )
    except UnsafeCell:
        return cell


def with_real_values(table: Table) -> Table:
    """Amounts and dates that were text become numbers and dates.

    A cell that cannot be read stays as it is.
    """
    converters = [converter(table, column) for column in range(len(table.header))]
    return replace(table, rows=[list(map(with_real_value, row, converters)) for row in table.rows])


def in_dialect(table: Table, dialect: Dialect) -> Table:
    """For a CSV file that joins several inputs: all its amounts get one decimal mark."""
    rows = list(map(list, table.rows))
    for column in range(len(table.header)):
        if describe(table, column).kind == "amount":
            own = decimal_mark(table, column)
            for row in rows:
                # A stored number gets its mark as it is written.
                if type(cell := row[column]) is str:
                    row[column] = with_decimal_mark(cell, own, dialect.decimal)
    return replace(table, rows=rows, dialect=dialect)


def result_sheets(outcome: Outcome, language: str = "en") -> dict[str, Table]:
    (left, right), links, words = (
        map(with_real_values, outcome.tables),
        outcome.links,
        sentences(language),
    )
    decisions, matches = outcome.row_decisions(), np.flatnonzero(links.decision == MATCH)
    own, names = [words[code] for code in _OWN_COLUMNS], input_names(left, right)
    last: list[list[Cell]] = [
        [*links.probability[matches].tolist()],
        [*outcome.reasons(language, matches)],
    ]
    if outcome.settlement:
        last.append(settled_amounts(outcome, matches))
    alone_left = np.flatnonzero(decisions != MATCH).tolist()
    alone_right = np.setdiff1d(np.arange(len(right.rows)), links.right[matches]).tolist()
    said = [words[DECISION_NAMES[decision]] for decision in decisions.tolist()]
    final: list[list[Cell]] = [
        [i + 1, j + 1, said[i], *left.rows[i], *right.rows[j], *rest]
        for i, j, *rest in zip(
            links.left[matches].tolist(), links.right[matches].tolist(), *last, strict=True
        )
    ]
    final += [
        [i + 1, None, said[i], *left.rows[i], *[None] * (len(right.header) + len(last))]
        for i in alone_left
    ]
    header = [*own, *names, *(free_name(words[code], names) for code in _LAST_COLUMNS[: len(last)])]
    summary = _summary(outcome, len(alone_right)) | (
        _totals(outcome.settlement) if outcome.settlement else {}
    )
    sheets = {
        "sheet_final": Table(header, sorted(final, key=itemgetter(0))),
        "sheet_left_alone": Table(
            [own[0], own[2], *names[: len(left.header)]],
            [[i + 1, said[i], *left.rows[i]] for i in alone_left],
        ),
        "sheet_right_alone": Table(
            [own[1], *names[len(left.header) :]], [[j + 1, *right.rows[j]] for j in alone_right]
        ),
        "sheet_summary": Table(
            [words["sheet_summary"], ""], [[words[code], value] for code, value in summary.items()]
        ),
    }
    sheets |= (
        {"sheet_open_bills": _open_bills(right, outcome.settlement)} if outcome.settlement else {}
    )
    return {words[code]: sheet for code, sheet in sheets.items()}


def _summary(outcome: Outcome, right_alone: int) -> dict[str, Cell]:
    (left, right), quality = outcome.tables, outcome.quality
    tally = outcome.links.tally(len(left.rows))
    measured = {
        "summary_measured_precision": quality.precision,
        "summary_measured_recall": quality.recall,
    }
    shares = {code: one.value for code, one in measured.items() if one}
    if quality.at_least is not None:
        shares["summary_precision"] = quality.at_least
    return {
        "summary_left_rows": len(left.rows),
        "summary_matched": tally.matched,
        "summary_review": tally.review,
        "summary_unmatched": tally.unmatched,
        "summary_right_rows": len(right.rows),
        "summary_right_unmatched": right_alone,
        "summary_labels": int((outcome.links.label != UNLABELLED).sum()),
        **{code: typed(f"{one:.1%}", one, "0.0%") for code, one in shares.items()},
    }


def _money(cents: int) -> Cell:
    return typed(f"{cents / 100:.2f}", int(cents) / 100, _MONEY)


def _totals(settlement: Settlement) -> dict[str, Cell]:
    totals = {code: _money(cents) for code, cents in settlement.ledger.totals().items()}
    unread = int(settlement.books.payments.is_unread.sum() + settlement.books.bills.is_unread.sum())
    return totals | ({"summary_unread": unread} if unread else {})


def _open_bills(right: Table, settlement: Settlement) -> Table:
    """The amount's own column holds the balance, so the sheet can be next month's right table."""
    ledger, earlier = settlement.ledger, added_columns(right)
    kept, rows = [place for place in range(len(right.header)) if place not in earlier], []
    for bill in np.flatnonzero((ledger.balance != 0) | settlement.books.bills.is_unread).tolist():
        cells, billed, balance = (
            list(right.rows[bill]),
            int(ledger.billed[bill]),
            int(ledger.balance[bill]),
        )
        for place in settlement.books.balance_columns if balance != billed else ():
            if isinstance(amount := value_of(cells[place]), Real | Decimal) and amount:
                cells[place] = _money(-abs(balance) if amount < 0 else abs(balance))
        rows.append(
            [
                *(cells[place] for place in kept),
                bill + 1,
                *map(_money, (billed, billed - balance, balance)),
            ]
        )
    header = [right.header[place] for place in kept]
    return Table(
        [
            *header,
            *(free_name(name, header) for name in ("right_row", "billed", "settled", "balance")),
        ],
        rows,
    )
