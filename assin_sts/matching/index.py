"""The right table, prepared once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.blocking.rows import RowBlocker
from assin_sts.matching.blocking.text_index import TextIndex
from assin_sts.matching.comparisons import value_comparison
from assin_sts.matching.comparisons.base import Field
from assin_sts.matching.rows import Blocks, Rows
from assin_sts.matching.schema import Schema
from assin_sts.runtime.notices import warn
from assin_sts.tables import Table


@dataclass(frozen=True, eq=False)
class Index:
    schema: Schema
    rows: Rows
    block_keys: list[tuple[str, ...]]
    texts: TextIndex | None = None  # None if no text is compared, or if a sentence model searches

    @classmethod
    def build(cls, right: Table, schema: Schema) -> "Index":
        """`with_texts` and `with_values` complete it."""
        rows, blocks = Rows.read(right, schema, 1)
        return cls(replace(schema, values=[], possible=[*schema.values, *schema.possible]), rows, list(blocks))

    def with_texts(self, is_exact: bool) -> "Index":
        records = self.rows.records
        return replace(self, texts=TextIndex.build(records, len(self.block_keys), is_exact)) if len(records) else self

    def with_values(
        self, fields: list[Field], left: Table, right: Table, rows: Rows, is_asked: bool
    ) -> tuple["Index", Rows]:
        """Also gives the left rows their values. A column that the user did not ask for may fail with a warning."""
        kept, lefts, rights = [], [], []
        for field in fields:
            comparison = value_comparison(field)
            try:
                own = comparison.read(right, 1)
                lefts.append(own if left is right and field.left == field.right else comparison.read(left, 0))
            except AssinError as error:
                if is_asked or error.message.code != "digits_lost":  # an option settles the others
                    raise
                warn("column_not_compared", cause=error.message)
                continue
            kept.append(field)
            rights.append(comparison.prepared(own, self._entities))
        index = replace(self, schema=replace(self.schema, values=kept), rows=replace(self.rows, values=rights))
        return index, replace(rows, values=lefts)

    @cached_property
    def _entities(self) -> np.ndarray:
        """Each row's first word. Relatives and neighbours differ in it, and one thing's spellings seldom do."""
        own_number = -1 - np.arange(len(self.rows))
        if self.texts is None:
            return own_number
        records = self.texts.tokens.records
        main = np.flatnonzero(records.field == 0)[::-1]
        first = np.full(len(records) + 1, -1)
        first[records.owner[main]] = records.word[main]
        return np.where(first[self.rows.record] >= 0, first[self.rows.record], own_number)

    @cached_property
    def _blocks(self) -> Blocks:
        return dict(zip(self.block_keys, range(len(self.block_keys)), strict=True))

    def read(self, left: Table) -> Rows:
        """A table whose columns are where the schema has them."""
        return Rows.read(left, self.schema, 0, self._blocks)[0].with_values(left, self.schema)

    @cached_property
    def blocker(self) -> RowBlocker:
        return RowBlocker(self.rows, self.schema)
