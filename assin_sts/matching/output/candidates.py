"""The tables that `match` and `dedupe` write.

Once their `reviewed` cells are filled, they hold labels.
"""

from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from assin_sts.matching.decide.links import DECISIONS, MATCH, REVIEW, Links
from assin_sts.matching.decide.verdicts import UNLABELLED
from assin_sts.matching.labels.reviewed_files import OURS, input_names
from assin_sts.matching.output.outcome import Outcome
from assin_sts.messages import sentences
from assin_sts.runtime.arrays import opens_group, rank_in_group
from assin_sts.tables import Cell, Table
from assin_sts.tables.table import free_name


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


def candidate_table(outcome: Outcome, language: str) -> Table:
    """The table that `match` writes.

    Its rows are made when they are read, because they are far larger than the result.
    """
    (left, right), (own, others), links = outcome.tables, outcome.rows, outcome.links
    words = sentences(language)
    header, last = [*OURS, *input_names(left, right)], ["probability", "reason"]
    last += ["settled"] * bool(outcome.settlement)
    header += [free_name(name, header) for name in last]
    counts = np.bincount(links.left, minlength=len(left.rows))
    # For each row of the output: its left row, its rank, and its place among the links.
    lefts = np.repeat(np.arange(len(counts)), counts.clip(1))
    ranks, places = rank_in_group(lefts), (counts[lefts] > 0).cumsum() - 1

    def made(lines: slice) -> list[list[Cell]]:
        is_link = counts[lefts[lines]] > 0
        i, shown = lefts[lines][is_link], places[lines][is_link]
        j = links.right[shown]
        columns: list[Iterable[Any]] = [
            *((values + 1).tolist() for values in (i, j, ranks[lines][is_link])),
            links.score[shown].tolist(),
            _picked(DECISIONS, links.decision[shown]),
            _reviewed(links, shown),
            _picked(own.texts, i),
            _picked(others.texts, j),
            *zip(*_picked(left.rows, i), strict=True),
            *zip(*_picked(right.rows, j), strict=True),
            links.probability[shown].tolist(),
            outcome.reasons(language, shown),
            *([settled_amounts(outcome, shown)] if outcome.settlement else []),
        ]
        rows: list[list[Cell]] = list(map(list, zip(*columns, strict=True)))
        for row in lefts[lines][~is_link].tolist():
            reason = words["no_transaction" if own.is_summary[row] else "no_candidate"]
            empty = [*[""] * len(right.header), *[None, reason, None][: len(last)]]
            first: list[Cell] = [row + 1, None, None, None, "none", "", own.texts[row], ""]
            rows.append([*first, *left.rows[row], *empty])
        return sorted(rows, key=itemgetter(0))

    return Table.lazy(header, len(lefts), made, left)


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
