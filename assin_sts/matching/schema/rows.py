"""A table's rows as the matcher reads them: each row's block, its record, and its values."""

import re
from dataclasses import dataclass
from itertools import count

import numpy as np

from assin_sts.features.records.records import TextColumn
from assin_sts.matching.schema.cleaning import read_texts
from assin_sts.matching.schema.keys import comparable_cells
from assin_sts.matching.schema.kinds.base import Field, Values
from assin_sts.matching.schema.schema import Schema
from assin_sts.matching.tokens import Texts
from assin_sts.runtime.arrays import opens_group
from assin_sts.runtime.notices import notice
from assin_sts.tables import Table
from assin_sts.text.normalisation import fold

ABSENT = -1  # the block of a row that can match nothing, and the record of a row with no text
Blocks = dict[tuple[str, ...], int]
# No payer's name starts with `saldo`, and some start with `total`.
_SUMMARY_LINE = re.compile(
    r"""(?:s\ ?a\ ?l\ ?d\ ?o|sdo)\b(?!.*\b(?:nf|nota|fatura|boleto|pix|ted)\b).*
    | (?:sub)?total(?:[\W\d]+(?:total|anterior|atual|final|geral|parcial|disponivel|dia|mes|periodo
      |creditos?|debitos?|entradas|saidas|lancamentos|d[aeo]s?|em|n[ao]))*[\W\d]*""",
    re.VERBOSE,
)


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows have one block if their cells that must be equal are equal. They have one record if
    their main texts are too.
    """

    texts: list[str]  # each row's cells joined; empty for a row that has nothing to match on
    block: np.ndarray
    record: np.ndarray
    records: Texts  # sorted, so that nothing depends on the order of the rows
    is_summary: np.ndarray  # a statement's line that is a balance or a total
    idle: np.ndarray  # True if a cell that must be equal is empty
    values: dict[str, Values]  # by the name of the comparison

    @classmethod
    def read(
        cls,
        table: Table,
        schema: Schema,
        side: int,
        blocks: Blocks | None = None,
        has_amounts: bool = False,
    ) -> tuple["Rows", Blocks]:
        """Without their values. The right table gives the blocks their numbers."""
        columns = schema.text_columns(side)
        texts, of_columns = read_texts(table, columns, schema.ignored)
        main = schema.texts[schema.main] if schema.texts else Field((), ())
        cells = [of_columns[columns.index(column)] for column in main.columns(side)]
        equal = (comparable_cells(table, pair[side]) for pair in schema.equal)
        keys = list(zip(*equal, strict=True)) or [()]
        if blocks is None:
            blocks = dict(zip(sorted(filter(all, set(keys))), count()))
        block = np.resize([blocks.get(key, ABSENT) for key in keys], len(texts))
        idle = np.resize([not all(key) for key in keys], len(texts))
        is_summary = np.zeros(len(texts), dtype=bool)
        if has_amounts or any(field.kind == "amount" for field in schema.values):
            is_summary[:] = [
                text[:1] in "sStT" and bool(_SUMMARY_LINE.fullmatch(fold(text))) for text in texts
            ]
            block[is_summary] = ABSENT
        has_text = np.any([np.fromiter(map(bool, column), bool) for column in cells], axis=0)
        order = np.flatnonzero(has_text & (block != ABSENT))
        order = order[np.argsort(block[order], kind="stable")].tolist()
        for column in reversed(cells):
            order.sort(key=column.__getitem__)
        ordered = [np.array(column, dtype=object)[order] for column in cells]
        is_new = np.any([opens_group(one) for one in (*ordered, block[order])], axis=0)
        records = Texts(
            [TextColumn(column[is_new].tolist(), 0, main.kind) for column in ordered],
            block[order][is_new],
        )
        record = np.full(len(texts), ABSENT)
        record[order] = is_new.cumsum() - 1
        return cls(texts, block, record, records, is_summary, idle, {}), blocks

    def __len__(self) -> int:
        return len(self.texts)

    def contents(self, schema: Schema) -> list[np.ndarray]:
        """Keys, the most important last, in which two rows are equal if all that is compared is
        equal.
        """
        values = [
            one.content(self.values[name], len(self)) for name, one in schema.comparisons.items()
        ]
        return [*values, self.record, self.block]

    def report_idle(self, table: Table, schema: Schema) -> None:
        """If values are compared, a row with no text can still match by them."""
        has_nothing = ~np.fromiter(map(bool, self.texts), bool) & (not schema.values)
        if idle := (has_nothing | self.idle).sum():
            notice(
                "rows_without_text_or_key" if schema.equal else "rows_without_text",
                path=table.path,
                rows=int(idle),
            )
        if self.is_summary.any():
            notice("summary_lines", path=table.path, rows=int(self.is_summary.sum()))
