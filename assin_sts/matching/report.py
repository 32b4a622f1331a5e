"""The table that `match` writes, which is also a labelled file once its `reviewed` cells are filled."""

import numpy as np

from assin_sts.matching.ranking import DECISIONS, Ranking
from assin_sts.matching.rows import RowTexts
from assin_sts.tables import Cell, Table
from assin_sts.tables.table import column_key, free_name

_OURS = ["left_row", "right_row", "rank", "score", "decision", "reviewed", "text_a", "text_b"]


def _header(left: Table, right: Table) -> list[str]:
    """An input column keeps its name unless that is taken: then it gets its side in front."""
    header = list(_OURS)
    for side, table, other in (("left", left, right), ("right", right, left)):
        taken = set(map(column_key, [*_OURS, *other.header]))
        for name in table.header:
            clashes = column_key(name) in taken or name in header
            header.append(free_name(f"{side}_{name}", [*header, *left.header, *right.header]) if clashes else name)
    return header


def candidate_table(left: Table, right: Table, texts: tuple[RowTexts, RowTexts], ranking: Ranking) -> Table:
    starts = np.searchsorted(ranking.left, np.arange(len(left.rows) + 1)).tolist()
    partners, scores, decisions = ranking.right.tolist(), ranking.score.tolist(), ranking.decision.tolist()
    rows: list[list[Cell]] = []
    for row, text in enumerate(texts[0].texts):
        for rank, entry in enumerate(range(starts[row], starts[row + 1]), start=1):
            other = partners[entry]
            ours: list[Cell] = [row + 1, other + 1, rank, scores[entry], DECISIONS[decisions[entry]], ""]
            rows.append([*ours, text, texts[1].texts[other], *left.rows[row], *right.rows[other]])
        if starts[row] == starts[row + 1]:
            rows.append([row + 1, None, None, None, "none", "", text, "", *left.rows[row], *[""] * len(right.header)])
    return Table(_header(left, right), rows, left.path, dialect=left.dialect)
