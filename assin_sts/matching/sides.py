"""A table's rows as the matcher reads them: each row's block and its distinct text, in an order of their content."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assin_sts.features.records.records import TextColumn
from assin_sts.matching.comparisons.base import ColumnPair
from assin_sts.matching.rows import RowTexts
from assin_sts.matching.texts.stage import Texts

ABSENT = -1  # the block of a row that can match nothing, and the record of a row with no text


@dataclass(frozen=True)
class RowSide:
    """Rows have one block if their cells that must be equal are equal. They have one record if their texts are too."""

    block: np.ndarray
    record: np.ndarray
    texts: Texts


def text_columns(fields: Sequence[ColumnPair], side: int) -> list[tuple[int, int, str]]:
    """Each text column of one table, with its field and its kind."""
    return [(column, field, pair.kind) for field, pair in enumerate(fields) for column in (pair.left, pair.right)[side]]


def read_sides(tables: Sequence[RowTexts], fields: Sequence[ColumnPair]) -> list[RowSide]:
    keys = sorted({key for rows in tables for key in rows.keys if all(key)})
    blocks = dict(zip(keys, range(len(keys)), strict=True))
    return [_read_side(rows, blocks, text_columns(fields, side)) for side, rows in enumerate(tables)]


def _read_side(rows: RowTexts, blocks: dict[tuple[str, ...], int], columns: list[tuple[int, int, str]]) -> RowSide:
    block = [blocks.get(key, ABSENT) for key in rows.keys]
    contents = list(zip(*rows.columns, block, strict=True))
    usable = {content for content, text in zip(contents, rows.texts, strict=True) if text and content[-1] != ABSENT}
    distinct = sorted(usable)  # so that nothing depends on the order of the rows
    records = dict(zip(distinct, range(len(distinct)), strict=True))
    cells = [
        TextColumn([one[place] for one in distinct], field, kind) for place, (_, field, kind) in enumerate(columns)
    ]
    texts = Texts(cells, np.array([one[-1] for one in distinct], dtype=int))
    return RowSide(np.array(block), np.array([records.get(content, ABSENT) for content in contents]), texts)
