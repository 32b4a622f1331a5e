"""The tables that `match` and `dedupe` write.

Once their `reviewed` cells are filled, they hold labels.
"""

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from assin_sts.matching.decide.links import DECISIONS, MATCH, REVIEW, Links
from assin_sts.matching.decide.verdicts import UNLABELLED
from assin_sts.matching.labels.reviewed_files import OURS, input_names
from assin_sts.matching.output.outcome import Outcome
from assin_sts.messages import sentences
from assin_sts.runtime.arrays import group_any, opens_group, rank_in_group
from assin_sts.tables import Cell, Table
from assin_sts.tables.table import free_name

_CHUNK = 2048  # left rows; their cells then stay in the processor's cache


def _picked(values: Sequence[Any], places: np.ndarray) -> list[Any]:
    return list(map(values.__getitem__, places.tolist()))


def _reviewed(links: Links, places: np.ndarray) -> list[Cell]:
    """An example stays in its own file, so it fills no cell."""
    labels = np.where(links.pairs["is_example"][places], UNLABELLED, links.label[places])
    return ["" if label == UNLABELLED else label for label in labels.tolist()]


def settled_amounts(outcome: Outcome, entries: np.ndarray) -> list[Cell]:
    assert outcome.settlement
    pairs = zip(
        outcome.links.left[entries].tolist(), outcome.links.right[entries].tolist(), strict=True
    )
    return [
        None if cents is None else cents / 100
        for cents in map(outcome.settlement.ledger.settled.get, pairs)
    ]


def candidate_chunks(outcome: Outcome, language: str) -> Iterator[Table]:
    """The table that `match` writes.

    It is made as it is written, because it is far larger than the result.
    """
    (left, right), (own, others), links = outcome.tables, outcome.rows, outcome.links
    words = sentences(language)
    header, last = [*OURS, *input_names(left, right)], ["probability", "reason"]
    last += ["settled"] * bool(outcome.settlement)
    header += [free_name(name, header) for name in last]
    is_alone = ~group_any(links.left, len(left.rows))
    for start in range(0, max(len(left.rows), 1), _CHUNK):
        places = np.arange(*np.searchsorted(links.left, [start, start + _CHUNK]))
        i, j = links.left[places], links.right[places]
        columns: list[Iterable[Any]] = [
            *((values + 1).tolist() for values in (i, j, rank_in_group(i))),
            links.score[places].tolist(),
            _picked(DECISIONS, links.decision[places]),
            _reviewed(links, places),
            _picked(own.texts, i),
            _picked(others.texts, j),
            *zip(*_picked(left.rows, i), strict=True),
            *zip(*_picked(right.rows, j), strict=True),
            links.probability[places].tolist(),
            outcome.reasons(language, places),
            *([settled_amounts(outcome, places)] if outcome.settlement else []),
        ]
        rows: list[list[Cell]] = list(map(list, zip(*columns, strict=True)))
        for row in (start + np.flatnonzero(is_alone[start : start + _CHUNK])).tolist():
            reason = words["no_transaction" if own.is_summary[row] else "no_candidate"]
            empty = [*[""] * len(right.header), *[None, reason, None][: len(last)]]
            first = [row + 1, None, None, None, "none", "", own.texts[row], ""]
            rows.append([*first, *left.rows[row], *empty])
        yield Table(header, sorted(rows, key=itemgetter(0)), left.path, dialect=left.dialect)


def shown_duplicates(links: Links) -> np.ndarray:
    """For each row, one link: one to review if there is any, or else one with a label, or else the
    nearest.
    """
    kinds = [links.decision == REVIEW, links.label != UNLABELLED, links.decision == MATCH]
    order = np.lexsort((np.select(kinds, [0, 1, 2], 3), links.left))
    return order[opens_group(links.left[order])]


def duplicate_columns(outcome: Outcome, language: str) -> dict[str, list[Cell]]:
    links, texts, size = outcome.links, outcome.rows[0].texts, len(outcome.tables[0].rows)
    entries = shown_duplicates(links)

    def column(values: Sequence[Cell], empty: Cell) -> list[Cell]:
        cells = [empty] * size
        for row, value in zip(links.left[entries].tolist(), values, strict=True):
            cells[row] = value
        return cells

    nearest = links.right[entries].tolist()
    return {
        "probability": column(links.probability[entries].tolist(), None),
        "reason": column(outcome.reasons(language, entries), sentences(language)["no_duplicate"]),
        "decision": [DECISIONS[decision] for decision in outcome.row_decisions().tolist()],
        "own_row": list(range(1, size + 1)),
        "nearest_row": column([row + 1 for row in nearest], None),
        "nearest_text": column([texts[row] for row in nearest], ""),
        "reviewed": column(_reviewed(links, entries), ""),
    }
