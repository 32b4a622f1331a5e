"""One row as the page shows it: as a line of the list, or as a card with its candidates and its
group.
"""

from typing import Any

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.decide.links import DECISIONS
from assin_sts.matching.decide.verdicts import NO_PARTNER, UNLABELLED
from assin_sts.matching.output.merging import merged_rows
from assin_sts.matching.output.outcome import Outcome
from assin_sts.web.review import Review
from assin_sts.web.shown import Pieces, highlighted, unmatched_tokens

_MEMBERS = 100  # of a group, that a card shows


def _entries(review: Review, row: int) -> np.ndarray:
    if not 0 <= row < len(review.decisions):
        raise AssinError("page_is_stale")
    return np.arange(review.starts[row], review.starts[row + 1])


def _score_and_probability(review: Review, entry: int) -> dict[str, Any]:
    links = review.outcome.links
    return {
        "score": float(links.score[entry]),
        "probability": float(links.probability[entry]),
    }


def line(review: Review, row: int) -> dict[str, Any]:
    outcome, entries = review.outcome, _entries(review, row)
    about = {
        "row": row,
        "text": outcome.rows[0].texts[row],
        "decision": DECISIONS[review.decisions[row]],
    }
    about |= {} if outcome.cluster is None else {"group": int(outcome.cluster[row])}
    return about | (
        {
            "other": outcome.rows[1].texts[outcome.links.right[entries[0]]],
            **_score_and_probability(review, entries[0]),
        }
        if len(entries)
        else {}
    )


def found_rows(review: Review, search: str, language: str) -> list[dict[str, Any]]:
    table, cluster = review.tables[-1], review.outcome.cluster
    return [
        {
            "row": row,
            "cells": table.texts(table.table.rows[row], language),
            "group": cluster is not None and int(cluster[row]),
        }
        for row in table.found(search)
    ]


def card(review: Review, row: int, language: str) -> dict[str, Any]:
    outcome, entries = review.outcome, _entries(review, row)
    links, verdicts, own = (
        outcome.links,
        outcome.verdicts,
        review.tables[0].texts(outcome.tables[0].rows[row], language),
    )
    candidates = [
        {
            "row": int(links.right[entry]),
            "decision": DECISIONS[links.decision[entry]],
            "reason": reason,
            "cents": _owed(outcome, row, int(links.right[entry])),
            "label": None if links.label[entry] == UNLABELLED else bool(links.label[entry]),
            **_score_and_probability(review, entry),
            **_side_by_side(review, own, entry, language),
        }
        for entry, reason in zip(entries, outcome.reasons(language, entries), strict=True)
    ]
    labelled = (verdicts.left == row) & ~verdicts.is_example
    return {
        "row": row,
        "cells": [[(cell, False)] for cell in own],
        "decision": DECISIONS[review.decisions[row]],
        "isLabelled": bool(labelled.any()),
        "hasNoPartner": bool((labelled & (verdicts.right == NO_PARTNER)).any()),
        "candidates": candidates,
        "cents": int(outcome.settlement.ledger.paid[row]) if outcome.settlement else None,
        "group": None
        if outcome.cluster is None
        else _group(review, outcome.cluster, row, language),
    }


def _owed(outcome: Outcome, payment: int, bill: int) -> int | None:
    """What the bill would owe without this payment."""
    if not outcome.settlement:
        return None
    ledger = outcome.settlement.ledger
    if (payment, bill) not in ledger.settled:
        return int(ledger.balance[bill])
    return int(
        ledger.balance[bill] + ledger.settled[payment, bill] - min(ledger.difference[bill], 0)
    )


def _side_by_side(
    review: Review, own: list[str], entry: int, language: str
) -> dict[str, list[Pieces]]:
    schema, links = review.outcome.schema, review.outcome.links
    cells = (
        own,
        review.tables[-1].texts(review.outcome.tables[1].rows[links.right[entry]], language),
    )
    pieces: list[list[Pieces]] = [[[(cell, False)] for cell in side] for side in cells]
    for field in schema.texts:
        texts = [" ".join(cells[side][column] for column in field.columns(side)) for side in (0, 1)]
        for side, unmatched in enumerate(unmatched_tokens(texts[0], texts[1], field.kind)):
            for column in field.columns(side):
                pieces[side][column] = highlighted(cells[side][column], unmatched, field.kind)
    texts_of = [set(schema.text_columns(side)) for side in (0, 1)]
    for name, comparison in schema.comparisons.items():
        field, level = comparison.field, links.pairs[f"{name}.level"][entry]
        for side in (0, 1) if level > 0 and field.kind != "description" else ():
            for column in set(field.columns(side)) - texts_of[side]:
                pieces[side][column] = [(cells[side][column], True)]
    return {"own": pieces[0], "cells": pieces[1]}


def _group(review: Review, cluster: np.ndarray, row: int, language: str) -> dict[str, Any]:
    shown, members = review.tables[0], np.flatnonzero(cluster == cluster[row]).tolist()
    merged = merged_rows(shown.table.take(members), shown.columns, [1] * len(members))[0]
    rows = [
        {"row": one, "cells": shown.texts(shown.table.rows[one], language)}
        for one in members[:_MEMBERS]
    ]
    return {
        "id": int(cluster[row]),
        "size": len(members),
        "members": rows,
        "merged": shown.texts(merged, language),
    }
