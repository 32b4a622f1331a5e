"""The tables that `match` and `dedupe` write. Once their `reviewed` cells are filled, they hold marks."""

from collections.abc import Sequence

import numpy as np

from assin_sts.matching.outcome import Outcome
from assin_sts.matching.ranking import DECISIONS, MATCH, NONE, REVIEW
from assin_sts.matching.reasons import UNMARKED
from assin_sts.matching.rows import RowTexts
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


def _shown_marks(outcome: Outcome) -> list[Cell]:
    return ["" if mark == UNMARKED else mark for mark in outcome.mark.tolist()]


def candidate_table(left: Table, right: Table, texts: Sequence[RowTexts], outcome: Outcome, language: str) -> Table:
    ranking, header = outcome.ranking, [*OURS, *input_names(left, right)]
    starts = np.searchsorted(ranking.left, np.arange(len(left.rows) + 1)).tolist()
    partners, scores, decisions = ranking.right.tolist(), ranking.score.tolist(), ranking.decision.tolist()
    marks, no_partner = _shown_marks(outcome), [""] * len(right.header)
    last: Sequence[Sequence[Cell]] = [()] * len(partners)
    last_if_alone: list[Cell] = []
    if outcome.probability is not None:
        header += [free_name(name, header) for name in ("probability", "reason")]
        last = list(zip(outcome.probability.tolist(), outcome.reasons(language), strict=True))
        last_if_alone = [None, sentences(language)["no_candidate"]]
    rows: list[list[Cell]] = []
    for row, (text, cells) in enumerate(zip(texts[0].texts, left.rows, strict=True)):
        for rank, entry in enumerate(range(starts[row], starts[row + 1]), start=1):
            other = partners[entry]
            ours = row + 1, other + 1, rank, scores[entry], DECISIONS[decisions[entry]], marks[entry]
            rows.append([*ours, text, texts[1].texts[other], *cells, *right.rows[other], *last[entry]])
        if starts[row] == starts[row + 1]:
            rows.append([row + 1, None, None, None, "none", "", text, "", *cells, *no_partner, *last_if_alone])
    return Table(header, rows, left.path, dialect=left.dialect)


def duplicate_columns(texts: Sequence[str], outcome: Outcome, language: str) -> dict[str, list[Cell]]:
    """For each row, one other row: one to review if there is any, or else one that was marked, or else the nearest."""
    ranking, size = outcome.ranking, len(texts)
    assert outcome.probability is not None
    priority = np.select(
        [ranking.decision == REVIEW, outcome.mark != UNMARKED, ranking.decision == MATCH], [0, 1, 2], 3
    )
    order = np.lexsort((priority, ranking.left))
    entries = order[opens_group(ranking.left[order])]

    def column(values: Sequence[Cell], empty: Cell) -> list[Cell]:
        cells = [empty] * size
        for row, value in zip(ranking.left[entries].tolist(), values, strict=True):
            cells[row] = value
        return cells

    marks, nearest = _shown_marks(outcome), ranking.right[entries].tolist()
    return {
        "probability": column(outcome.probability[entries].tolist(), None),
        "reason": column(outcome.reasons(language, entries), sentences(language)["no_duplicate"]),
        "decision": column([DECISIONS[decision] for decision in ranking.decision[entries]], DECISIONS[NONE]),
        "own_row": list(range(1, size + 1)),
        "nearest_row": column([row + 1 for row in nearest], None),
        "nearest_text": column([texts[row] for row in nearest], ""),
        "reviewed": column([marks[entry] for entry in entries], ""),
    }
