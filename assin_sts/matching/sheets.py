"""The sheets that follow the candidates in a workbook: each row's final partner, the rows with none, and a summary."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from assin_sts.matching.columns import describe
from assin_sts.matching.outcome import Outcome
from assin_sts.matching.ranking import DECISIONS, MATCH, REVIEW
from assin_sts.matching.reasons import UNMARKED
from assin_sts.matching.report import OURS, input_names
from assin_sts.messages import sentences
from assin_sts.tables import Cell, Table
from assin_sts.tables.table import Typed, free_name, typed
from assin_sts.tables.values import amount_reader
from assin_sts.text.cells import UnsafeCell
from assin_sts.text.cells.dates import NO_YEAR, names_a_birth, read_date


def _as_date(cell: str, is_past: bool) -> Cell:
    date = read_date(cell, is_past)
    has_time = bool(date and (date.hour or date.minute))
    return typed(cell, date, "dd/mm/yyyy" + " hh:mm" * has_time) if date and date.year != NO_YEAR else cell


def _converter(table: Table, column: int) -> Callable[[str], Cell] | None:
    kind = describe(table, column).kind
    if kind != "amount":
        return partial(_as_date, is_past=names_a_birth(table.header[column])) if kind == "date" else None
    read = amount_reader(table, (row[column] for row in table.rows))
    return lambda cell: cell if (amount := read(cell)) is None else typed(cell, float(amount), "#,##0.00")


def with_real_values(table: Table) -> Table:
    """Amounts and dates that were text become numbers and dates. A cell that cannot be read stays as it is."""
    converters = [_converter(table, column) for column in range(len(table.header))]

    def converted(cell: Cell, convert: Callable[[str], Cell] | None) -> Cell:
        try:
            return convert(cell) if convert and isinstance(cell, str) and not isinstance(cell, Typed) else cell
        except UnsafeCell:
            return cell

    return replace(table, rows=[list(map(converted, row, converters)) for row in table.rows])


def with_one_decimal_mark(candidates: Table, left: Table, right: Table) -> Table:
    """For a CSV file: the right table's plain amounts get the left table's decimal mark."""
    mark, first = left.dialect.decimal, len(OURS) + len(left.header)
    if right.dialect.decimal == mark or left.dialect.separator != ";":
        return candidates
    columns = [first + place for place in range(len(right.header)) if describe(right, place).kind == "amount"]
    plain = re.compile(rf"(-?\d+){re.escape(right.dialect.decimal)}(\d+)")
    rows = [list(row) for row in candidates.rows]
    for row in rows:
        for column in columns:
            if isinstance(row[column], str) and (found := plain.fullmatch(str(row[column]))):
                row[column] = mark.join(found.groups())
    return replace(candidates, rows=rows)


def result_sheets(left: Table, right: Table, outcome: Outcome, language: str = "en") -> dict[str, Table]:
    words, ranking = sentences(language), outcome.ranking
    left, right = with_real_values(left), with_real_values(right)
    outcomes, matches = ranking.outcomes(len(left.rows)), np.flatnonzero(ranking.decision == MATCH)[::-1]
    entry_of = dict(zip(ranking.left[matches].tolist(), matches.tolist(), strict=True))
    reasons = dict(zip(matches.tolist(), outcome.reasons(language, matches), strict=True))
    header = ["left_row", "right_row", "decision", *input_names(left, right)]
    final: list[list[Cell]] = []
    for row, cells in enumerate(left.rows):
        if (entry := entry_of.get(row)) is None:
            final.append([row + 1, None, DECISIONS[outcomes[row]], *cells, *[None] * (len(right.header) + 2)])
            continue
        partner, chance = (
            int(ranking.right[entry]),
            None if outcome.probability is None else float(outcome.probability[entry]),
        )
        final.append([row + 1, partner + 1, DECISIONS[MATCH], *cells, *right.rows[partner], chance, reasons[entry]])

    alone_left = np.flatnonzero(outcomes != MATCH).tolist()
    alone_right = np.setdiff1d(np.arange(len(right.rows)), ranking.right[matches]).tolist()
    precision = outcome.estimated_precision
    summary: dict[str, Cell] = {
        "summary_left_rows": len(left.rows),
        "summary_matched": len(entry_of),
        "summary_review": int((outcomes == REVIEW).sum()),
        "summary_unmatched": len(alone_left) - int((outcomes == REVIEW).sum()),
        "summary_right_rows": len(right.rows),
        "summary_right_unmatched": len(alone_right),
        "summary_marks": int((outcome.mark != UNMARKED).sum()),
        "summary_precision": None if precision is None else typed(f"{precision:.1%}", precision, "0.0%"),
    }
    return {
        words["sheet_final"]: Table([*header, *(free_name(name, header) for name in ("probability", "reason"))], final),
        words["sheet_left_alone"]: Table(
            [*header[:1], "decision", *header[3 : 3 + len(left.header)]],
            [[row + 1, DECISIONS[outcomes[row]], *left.rows[row]] for row in alone_left],
        ),
        words["sheet_right_alone"]: Table(
            ["right_row", *header[3 + len(left.header) :]], [[row + 1, *right.rows[row]] for row in alone_right]
        ),
        words["sheet_summary"]: Table(
            [words["sheet_summary"], ""], [[words[code], value] for code, value in summary.items()]
        ),
    }
