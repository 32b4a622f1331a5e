"""Choose the columns of amounts, dates and identifiers by the seed matches: pairs of rows whose
texts match.
"""

import re
from collections.abc import Sequence

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.pairs import MISSING
from assin_sts.matching.schema.columns import Column
from assin_sts.matching.schema.kinds import KINDS, TEXT_KINDS
from assin_sts.matching.schema.kinds.base import Field, Role
from assin_sts.matching.schema.text_fields import WORD_SAMPLE
from assin_sts.runtime.notices import held_back
from assin_sts.tables import Table
from assin_sts.tables.table import column_key
from assin_sts.text.cells.identifiers import find_identifiers

_FEW_SEEDS = 5
_MUST_AGREE = 0.25  # the share of seed matches in which a column of values must be close


def may_pair(a: Column, b: Column) -> bool:
    """Columns of one kind, a column of identifiers and a text that holds some, or two texts that
    hold documents.
    """
    texts = [column for column in (a, b) if column.kind in TEXT_KINDS]
    if not texts:
        return a.kind == b.kind and (a.family == b.family or "code" in (a.family, b.family))
    family = a.family or b.family
    if len(texts) == 1 and not family:
        return False
    kinds = {"document": {"cpf", "cnpj"}, "": {"cpf", "cnpj"}}.get(family, {family})
    ids = a if a.family else b
    known = (
        {
            cell.lower().lstrip("0")
            for cell in (re.sub(r"(?i)^nf\w?\W*|[\W_]", "", cell) for cell in ids.cells)
        }
        if family
        else set()
    )
    return all(
        any(
            one.kind in kinds - {"code"} or one.value.replace("/", "") in known
            for cell in column.sample(WORD_SAMPLE)
            if re.search(r"\d\d|@", cell)
            for one in find_identifiers(cell)
        )
        for column in texts
    )


def choose_values(
    chosen: Sequence[Field],
    possible: Sequence[Field],
    tables: tuple[Table, Table],
    seeds: tuple[np.ndarray, np.ndarray],
) -> list[Field]:
    """The `chosen` fields, and the `possible` ones in which the seed matches agree; all tuned to
    those matches.
    """
    numbers = [np.unique(rows, return_inverse=True) for rows in seeds]
    small = [table.take(rows.tolist()) for table, (rows, _) in zip(tables, numbers, strict=True)]
    tried = [_tried(field, small, numbers[0][1], numbers[1][1]) for field in (*chosen, *possible)]
    kept, found = [field for field, _ in tried[: len(chosen)]], list[Field]()
    for field, merit in sorted(tried[len(chosen) :], key=lambda one: -one[1]):
        alike = [
            one
            for one in found
            if (one.kind, one.settings.get("family")) == (field.kind, field.settings.get("family"))
        ]
        if merit >= 0 and not any(
            field.left == one.left or field.right == one.right for one in alike
        ):
            found.append(field)
    kept += sorted(found, key=lambda field: (field.left, field.right))
    if tables[0] is tables[1] and any(field.kind == "amount" for field in kept):
        return [
            field.with_settings(of_transactions="yes") if field.kind == "date" else field
            for field in kept
        ]
    return kept


def _tried(field: Field, tables: list[Table], i: np.ndarray, j: np.ndarray) -> tuple[Field, float]:
    """The tuned field, and its merit, which is negative if it should not be compared."""
    comparison = KINDS[field.kind](field)
    try:
        # The whole columns are read later, with their warnings.
        with held_back():
            left, right = (comparison.read(table, side) for side, table in enumerate(tables))
    except AssinError:
        return field, 0
    right = comparison.prepared(right, np.arange(len(tables[1].rows)))
    levels = comparison.compare(left, right, i, j).level
    best = np.zeros(len(tables[0].rows))
    np.maximum.at(
        best, i, 0.5 ** levels.clip(0) * (levels != MISSING) * ~comparison.differs(levels)
    )
    known = len(np.unique(i[levels != MISSING]))
    agreement = best.sum() / max(known, 1)
    named_alike = column_key(tables[0].header[field.left[0]]) == column_key(
        tables[1].header[field.right[0]]
    )
    # A document or a date of birth that differs is what tells two namesakes apart.
    always = comparison.tells_namesakes_apart or comparison.role is Role.CONTACT
    unproven = (
        known < _FEW_SEEDS and not field.is_one_table and field.settings.get("family") != "code"
    )
    agrees = agreement >= _MUST_AGREE / 2 ** (field.kind == "date") and best.sum() >= 1
    merit = (
        agreement + 0.05 * named_alike + 1e-3 * known / (known + 1)
        if always or unproven or agrees
        else -1
    )
    return comparison.tuned(left, right, i, j), merit
