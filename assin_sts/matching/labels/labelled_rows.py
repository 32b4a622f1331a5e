"""The labelled left rows, read as the matcher reads any rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.candidates.index import Index
from assin_sts.matching.compare.rows import naming_words
from assin_sts.matching.labels.placing import Labels, labelled_table
from assin_sts.matching.schema.rows import ABSENT, Rows
from assin_sts.runtime.arrays import codes_of
from assin_sts.runtime.notices import held_back, warn


class Known(NamedTuple):
    """Labelled left rows. Each array but the last three has a value for each of them."""

    rows: Rows
    entry: np.ndarray  # a right record that is its partner, or `ABSENT`
    is_settled: np.ndarray  # False if its labels only refuse candidates
    is_example: np.ndarray
    is_usable: np.ndarray  # False if its partner is not among this table's rows
    partners: np.ndarray  # the codes of pairs of rows
    refused: np.ndarray
    examples: np.ndarray  # to remember: pairs of a row and a right record, or `ABSENT` for none


def read_labelled_rows(labels: Labels, index: Index) -> Known:
    schema, record = index.schema, index.rows.record
    table = labelled_table([label.left for label in labels.labels], schema, 0)
    used = schema.used_columns(0)
    keys = [tuple(str(row[column]) for column in used) for row in table.rows]
    first = dict(sorted({key: number for number, key in enumerate(keys)}.items()))
    numbers, table = (
        {key: number for number, key in enumerate(first)},
        table.take(list(first.values())),
    )
    size, said = len(numbers), dict[tuple[int, int], bool]()
    entry, block = np.full((2, size), ABSENT)
    is_settled, is_example, is_usable = np.zeros((3, size), dtype=bool)
    examples: dict[tuple[int, int], bool] = {}
    for key, label, partners, namesakes in zip(
        keys, labels.labels, labels.partners, labels.namesakes, strict=True
    ):
        row = numbers[key]
        is_example[row], is_usable[row] = (
            label.is_example,
            is_usable[row] or bool(partners) or label.right is None,
        )
        is_settled[row] |= label.right is None
        said |= {(row, right): label.same for right in partners}
        if label.same or (partners and not schema.values):
            examples |= {
                (row, own): label.same for own in record[namesakes].tolist() if own != ABSENT
            }
        elif label.right is None and not schema.values:
            examples[row, ABSENT] = True
        block[row] = index.rows.block[namesakes[0]] if namesakes else block[row]
    left, right, same = (
        np.array([(*pair, same) for pair, same in said.items()], dtype=int).reshape(-1, 3).T
    )
    is_settled[left[same == 1]] = True
    np.maximum.at(entry, left[same == 1], record[right[same == 1]])
    # An example need not repeat a cell that must be equal.
    for place, (column, _) in enumerate(schema.equal):
        for row in np.flatnonzero(block != ABSENT).tolist():
            table.rows[row][column] = table.rows[row][column] or index.block_keys[block[row]][place]
    try:
        with held_back():
            rows = index.read(table)
    except AssinError as error:
        warn("labels_without_values", cause=error.message)
        values = {column for field in schema.values for column in field.left} - set(
            schema.text_columns(0)
        )
        rows = index.read(
            replace(
                table,
                rows=[["" if n in values else c for n, c in enumerate(r)] for r in table.rows],
            )
        )
    codes = codes_of(left, right)
    named = [
        pair
        for pair, holds in examples.items()
        if holds
        and rows.record[pair[0]] != ABSENT
        and not (schema.values and not naming_words(rows.texts[pair[0]]))
    ]
    return Known(
        rows=rows,
        entry=entry,
        is_settled=is_settled,
        is_example=is_example,
        is_usable=is_usable,
        partners=codes[same == 1],
        refused=codes[same == 0],
        examples=np.array(named, dtype=int).reshape(-1, 2),
    )
