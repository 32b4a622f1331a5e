"""The tables that a person fills in: the sheet of doubts, and the audit."""

from dataclasses import replace

import numpy as np

from assin_sts.matching.decide.links import REVIEW
from assin_sts.matching.labels.quality import AUDIT, audit_sample
from assin_sts.matching.labels.queue import cluster_questions
from assin_sts.matching.labels.reviewed_files import input_names
from assin_sts.matching.output.candidates import shown_duplicates
from assin_sts.matching.output.outcome import Outcome
from assin_sts.matching.output.sheets import with_real_values
from assin_sts.messages import sentences
from assin_sts.tables import Cell, Table
from assin_sts.tables.reviewed import OTHER_PARTNER
from assin_sts.tables.table import free_name, typed

_MEMBERS = 8  # of a cluster, that are shown


def review_sheet(outcome: Outcome, language: str) -> dict[str, Table]:
    """By its name. The answer comes first, and what helps to give it follows."""
    words = sentences(language)
    choices = [words["answer_yes"], words["answer_no"]]
    if outcome.cluster is not None:
        sheet = replace(
            _doubtful_clusters(outcome, outcome.cluster, language), form={"reviewed": choices}
        )
    else:
        form = {"reviewed": [*choices, words["answer_no_partner"]], OTHER_PARTNER: []}
        sheet = replace(_doubtful_rows(outcome, language), form=form)
    return {words["sheet_review"]: sheet}


def _lines(outcome: Outcome, places: np.ndarray, language: str) -> list[tuple[int, int, Cell, str]]:
    links = outcome.links
    shares = [typed(f"{one:.0%}", one, "0%") for one in links.probability[places].tolist()]
    columns = (
        links.left[places].tolist(),
        links.right[places].tolist(),
        shares,
        outcome.reasons(language, places),
    )
    return list(zip(*columns, strict=True))


def _doubtful_rows(outcome: Outcome, language: str) -> Table:
    (own, others), places = outcome.rows, np.flatnonzero(outcome.links.decision == REVIEW)
    left, right = map(with_real_values, outcome.tables)
    header = [
        "reviewed",
        OTHER_PARTNER,
        "left_row",
        "text_a",
        "text_b",
        "probability",
        "reason",
        "right_row",
    ]
    rows: list[list[Cell]] = [
        [
            "",
            "",
            i + 1,
            own.texts[i],
            others.texts[j],
            probability,
            reason,
            j + 1,
            *left.rows[i],
            *right.rows[j],
        ]
        for i, j, probability, reason in _lines(outcome, places, language)
    ]
    for name in input_names(left, right):
        header.append(free_name(name, header))
    return Table(header, rows)


def _doubtful_clusters(outcome: Outcome, cluster: np.ndarray, language: str) -> Table:
    links, table = outcome.links, outcome.tables[0]
    places = shown_duplicates(links)
    places = cluster_questions(links, places[links.decision[places] == REVIEW], cluster)
    members: dict[int, dict[str, None]] = {}
    for row in np.flatnonzero(
        np.isin(cluster, cluster[[links.left[places], links.right[places]]])
    ).tolist():
        cells = (str(table.rows[row][column] or "") for column in outcome.schema.used_columns(0))
        members.setdefault(int(cluster[row]), {})[" | ".join(cells)] = None

    def shown(row: int) -> str:
        texts = list(members[int(cluster[row])])
        return "\n".join([*texts[:_MEMBERS], *["…"] * (len(texts) > _MEMBERS)])[:30_000]

    header = [
        "reviewed",
        "own_cluster",
        "other_cluster",
        "probability",
        "reason",
        "own_row",
        "nearest_row",
    ]
    rows: list[list[Cell]] = [
        ["", shown(i), shown(j), probability, reason, i + 1, j + 1]
        for i, j, probability, reason in _lines(outcome, places, language)
    ]
    return Table(header, rows)


def audit_table(outcome: Outcome) -> Table:
    """A random sample of the matches. It shows no probability, which would lead the reviewer."""
    links, (left, right), (own, others) = outcome.links, outcome.tables, outcome.rows
    places = audit_sample(links, outcome.schema.is_one_table)
    pairs = zip(links.left[places].tolist(), links.right[places].tolist(), strict=True)
    rows: list[list[Cell]] = [
        ["", own.texts[i], others.texts[j], *left.rows[i], *right.rows[j], i + 1, j + 1, number]
        for number, (i, j) in enumerate(pairs, start=1)
    ]
    header = ["reviewed", "text_a", "text_b", *input_names(left, right), "left_row", "right_row"]
    return Table([*header, free_name(AUDIT, header)], rows, dialect=left.dialect)
