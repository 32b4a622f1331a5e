"""A fitted matcher: the right table with its index, the model, and the labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from assin_sts.matching.fitting import fit
from assin_sts.matching.index import Index
from assin_sts.matching.learning.from_labels import learn
from assin_sts.matching.model import Model, Settings
from assin_sts.matching.pairs import Pairs
from assin_sts.matching.review.labels import Label
from assin_sts.matching.review.placing import Labels
from assin_sts.matching.rows import Rows
from assin_sts.matching.schema import ColumnOptions
from assin_sts.runtime.workers import IN_PROCESS, Workers
from assin_sts.tables import Table


class Scored(NamedTuple):
    """Left rows with their candidates. Nothing is decided yet."""

    table: Table  # with its columns where the schema has them
    rows: Rows
    pairs: Pairs


@dataclass(frozen=True, eq=False)
class Matcher:
    right: Table
    sample: Table  # the left rows that it was fitted to
    index: Index
    model: Model
    labels: Labels

    @classmethod
    def fit(
        cls,
        left: Table,
        right: Table,
        columns: ColumnOptions,
        settings: Settings,
        labels: Sequence[Label],
        workers: Workers = IN_PROCESS,
    ) -> tuple["Matcher", Scored]:
        """Also gives what `score` would give for `left`."""
        fitted = fit(left, right, columns, settings)
        fitted.right.schema.report()
        placed = Labels.place(labels, right, fitted.right)
        index, model, rows, sample, texts = learn(fitted, placed) if labels else fitted
        pairs = model.predict(index, rows, texts, workers)
        return cls(right, left.take(sample.tolist()), index, model, placed), Scored(left, rows, pairs)

    def score(self, left: Table, settings: Settings, workers: Workers = IN_PROCESS) -> Scored:
        rows = self.index.read(table := self.index.schema.arranged(left))
        return Scored(table, rows, replace(self.model, settings=settings).predict(self.index, rows, None, workers))
