"""The tables that `match` and `dedupe` write. Once their `reviewed` cells are filled, they hold labels."""

from collections.abc import Sequence

import numpy as np

from assin_sts.matching.output.outcome import Outcome
from assin_sts.matching.resolution.links import DECISIONS, MATCH, REVIEW, Links
from assin_sts.matching.review.placing import UNLABELLED
from assin_sts.messages import sentences
from assin_sts.runtime.arrays import opens_group
from assin_sts.tables import Cell, Table
from assin_sts.tables.table import column_key, free_name

OURS = ["left_row", "right_row", "rank", "score", "decision", "reviewed", "text_a", "text_b"]


def input_names(left: Table, right: Table) -> list[str]:
    """The output's names for both tables' columns. A name that is taken gets its side in front."""
    header = list(OURS)
    for side, table, other in (("left", left, right), ("right", right, left)):
        taken = set(map(column_key, [*OURS, *other.header]))
        for name in table.header:
            clashes = column_key(name) in taken or name in header
            header.append(free_name(f"{side}_{name}", [*header, *left.header, *right.header]) if clashes else name)
    return header[len(OURS) :]


def _reviewed(links: Links) -> list[Cell]:
    """An example stays in its own file, so it fills no cell."""
    labels = np.where(links.entries.is_example, UNLABELLED, links.entries.label)
    return ["" if label == UNLABELLED else label for label in labels.tolist()]


def settled_amounts(outcome: Outcome) -> list[Cell]:
    """For each entry of the links."""
    assert outcome.settlement
    cents = map(
        outcome.settlement.ledger.settled.get,
        zip(outcome.links.left.tolist(), outcome.links.right.tolist(), strict=True),
    )
    return [None if one is None else one / 100 for one in cents]


def candidate_table(outcome: Outcome, language: str) -> Table:
    (left, right), (own, others), links, words = outcome.tables, outcome.rows, outcome.links, sentences(language)
    last: dict[str, Sequence[Cell]] = {}
    if links.has_probability:
        last = {"probability": links.probability.tolist(), "reason": outcome.reasons(language)}
    if outcome.settlement:
        last["settled"] = settled_amounts(outcome)
    header = [*OURS, *input_names(left, right)]
    header += [free_name(name, header) for name in last]
    starts = np.searchsorted(links.left, np.arange(len(left.rows) + 1)).tolist()
    decisions = [DECISIONS[decision] for decision in links.decision.tolist()]
    entries = list(
        zip(
            links.right.tolist(), links.entries.score.tolist(), decisions, _reviewed(links), *last.values(), strict=True
        )
    )
    rows: list[list[Cell]] = []
    for row, (text, cells) in enumerate(zip(own.texts, left.rows, strict=True)):
        for rank, (other, score, decision, label, *rest) in enumerate(entries[starts[row] : starts[row + 1]], start=1):
            rows.append(
                [
                    row + 1,
                    other + 1,
                    rank,
                    score,
                    decision,
                    label,
                    text,
                    others.texts[other],
                    *cells,
                    *right.rows[other],
                    *rest,
                ]
            )
        if starts[row] == starts[row + 1]:
            reason = words["no_transaction" if own.is_summary[row] else "no_candidate"]
            empty = [*[""] * len(right.header), *[None, reason, None][: len(last)]]
            rows.append([row + 1, None, None, None, "none", "", text, "", *cells, *empty])
    return Table(header, rows, left.path, dialect=left.dialect)


def duplicate_columns(outcome: Outcome, language: str) -> dict[str, list[Cell]]:
    """For each row, one other row: one to review if there is any, or else one with a label, or else the nearest."""
    links, texts, size = outcome.links, outcome.rows[0].texts, len(outcome.tables[0].rows)
    priority = np.select(
        [links.decision == REVIEW, links.entries.label != UNLABELLED, links.decision == MATCH], [0, 1, 2], 3
    )
    order = np.lexsort((priority, links.left))
    entries = order[opens_group(links.left[order])]

    def column(values: Sequence[Cell], empty: Cell) -> list[Cell]:
        cells = [empty] * size
        for row, value in zip(links.left[entries].tolist(), values, strict=True):
            cells[row] = value
        return cells

    labels, nearest = _reviewed(links), links.right[entries].tolist()
    return {
        "probability": column(links.probability[entries].tolist(), None),
        "reason": column(outcome.reasons(language, entries), sentences(language)["no_duplicate"]),
        "decision": [DECISIONS[decision] for decision in outcome.row_decisions().tolist()],
        "own_row": list(range(1, size + 1)),
        "nearest_row": column([row + 1 for row in nearest], None),
        "nearest_text": column([texts[row] for row in nearest], ""),
        "reviewed": column([labels[entry] for entry in entries], ""),
    }
