"""The right table, prepared once."""

from dataclasses import dataclass, replace
from functools import cached_property

from assin_sts.matching.candidates.rows import RowBlocker
from assin_sts.matching.candidates.text_index import TextIndex
from assin_sts.matching.schema.rows import Blocks, Rows
from assin_sts.matching.schema.schema import Schema
from assin_sts.tables import Table


@dataclass(frozen=True, eq=False)
class Index:
    schema: Schema
    rows: Rows
    block_keys: list[tuple[str, ...]]
    texts: TextIndex | None  # None if no text is compared

    @cached_property
    def _blocks(self) -> Blocks:
        return {key: number for number, key in enumerate(self.block_keys)}

    def read(self, left: Table) -> Rows:
        """A left table whose columns are where the schema has them."""
        rows, _ = Rows.read(left, self.schema, side=0, blocks=self._blocks)
        values = {name: one.read(left, side=0) for name, one in self.schema.comparisons.items()}
        return replace(rows, values=values)

    @cached_property
    def blocker(self) -> RowBlocker:
        return RowBlocker(self.rows, self.schema)
