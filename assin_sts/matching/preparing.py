"""Fix the schema, and read both tables by it. A trial on a sample chooses the columns of values."""

from dataclasses import replace

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.candidates.index import Index
from assin_sts.matching.candidates.text_index import TextIndex
from assin_sts.matching.candidates.texts import LARGE, Queries, Search, TextBlocker
from assin_sts.matching.compare.texts import chunks_of
from assin_sts.matching.model.model import Settings
from assin_sts.matching.model.text import first_pass
from assin_sts.matching.pairs import NO_PAIRS
from assin_sts.matching.schema.kinds import KINDS
from assin_sts.matching.schema.kinds.base import Field
from assin_sts.matching.schema.rows import Rows
from assin_sts.matching.schema.schema import ColumnOptions, Schema
from assin_sts.matching.schema.value_fields import choose_values
from assin_sts.runtime.notices import held_back, notice, warn
from assin_sts.tables import Table

_TRIAL_RECORDS = 2000
_TRIAL_DEPTH = 3  # candidates
_TRIAL_COPIES = 30  # rows of one right text


def prepare(
    left: Table, right: Table, options: ColumnOptions, settings: Settings
) -> tuple[Index, Rows]:
    """The right table's index, and the left rows. To deduplicate, `right` is `left`."""
    schema, possible = Schema.infer(left, right, options)
    has_amounts = any(field.kind == "amount" for field in possible)
    right_rows, blocks = Rows.read(right, schema, side=1, has_amounts=has_amounts)
    rows = right_rows
    if not schema.is_one_table:
        rows, _ = Rows.read(left, schema, side=0, blocks=blocks, has_amounts=has_amounts)
    sizes = [np.bincount(side.records.blocks, minlength=len(blocks)) for side in (rows, right_rows)]
    is_exact = settings.exact or int(sizes[0] @ sizes[1]) <= LARGE
    if not is_exact:
        notice("approximate_search")
    texts = (
        TextIndex.build(right_rows.records, len(blocks), is_exact)
        if len(right_rows.records)
        else None
    )
    if schema.values or possible:
        by_name = Index(replace(schema, texts=[], values=[]), right_rows, list(blocks), texts)
        values = choose_values(
            schema.values, possible, (left, right), _seeds(by_name, rows, settings)
        )
        schema = replace(
            schema,
            values=[one for one in values if options.rules or _is_readable(one, left, right)],
        )
    entities = _entities(right_rows, texts)
    left_values, right_values = {}, {}
    for name, comparison in schema.comparisons.items():
        own = comparison.read(right, side=1)
        right_values[name] = comparison.prepared(own, entities)
        is_read = schema.is_one_table and comparison.field.left == comparison.field.right
        left_values[name] = own if is_read else comparison.read(left, side=0)
    index = Index(schema, replace(right_rows, values=right_values), list(blocks), texts)
    return index, replace(rows, values=left_values)


def _seeds(index: Index, rows: Rows, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows whose texts match, for a sample of the left records."""
    is_one_table = index.schema.is_one_table
    records = (
        np.sort(np.argsort(rows.records.hashes)[:_TRIAL_RECORDS])
        if len(rows.records)
        else NO_PAIRS.left
    )
    matches = NO_PAIRS
    if index.texts and len(records):
        queries = Queries(
            index.texts, rows.records.take(records), records if is_one_table else None
        )
        search = Search(index.texts, TextBlocker.fit(index.texts, queries), queries)
        found = search.find(_TRIAL_DEPTH)
        probability = first_pass(
            [chunk() for chunk in chunks_of(search, found, is_one_table)], settings.networks
        )
        matches = replace(found, left=records[found.left]).take(probability > 0.5)
    chosen = np.flatnonzero(np.isin(rows.record, records))
    pairs = index.blocker.propose(rows, chosen, matches, copies=_TRIAL_COPIES, offsets=None)
    is_whole = index.blocker.copies[index.rows.record[pairs.right]] <= _TRIAL_COPIES
    return pairs.left[is_whole], pairs.right[is_whole]


def _is_readable(field: Field, left: Table, right: Table) -> bool:
    """No option brings back the digits that a spreadsheet has cut, so such a column is left out."""
    try:
        for side, table in enumerate((left, right)):
            cells = (
                cell for column in field.columns(side) for cell in enumerate(table.cells(column))
            )
            with held_back():
                KINDS[field.kind](field).read(
                    table.take([row for row, cell in cells if "e+" in cell.lower()]), side
                )
    except AssinError as error:
        if error.message.code == "digits_lost":
            warn("column_not_compared", cause=error.message)
            return False
    return True


def _entities(rows: Rows, texts: TextIndex | None) -> np.ndarray:
    """Each row's first word.

    Relatives and neighbours differ in it, and one thing's spellings seldom do.
    """
    own_number = -1 - np.arange(len(rows))
    if texts is None:
        return own_number
    records = texts.tokens.records
    first = np.append(
        np.where(records.lengths > 0, np.append(records.word, -1)[records.starts[:-1]], -1), -1
    )
    return np.where(first[rows.record] >= 0, first[rows.record], own_number)
