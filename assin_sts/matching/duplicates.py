"""The matcher on one table: the same steps as on two, with clusters as the resolver."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from assin_sts.matching.fitting import fit
from assin_sts.matching.index import Index
from assin_sts.matching.learning.from_labels import learn_duplicates
from assin_sts.matching.model import Model, Settings
from assin_sts.matching.output.outcome import Outcome
from assin_sts.matching.pairs import Pairs
from assin_sts.matching.resolution.clusters import History, Members, find_clusters
from assin_sts.matching.resolution.cutoffs import Policy
from assin_sts.matching.review.finding import RowFinder
from assin_sts.matching.review.labels import Columns, Label
from assin_sts.matching.review.placing import Labels, Verdicts
from assin_sts.matching.review.quality import Truth, estimated, judge_of
from assin_sts.matching.schema import ColumnOptions
from assin_sts.runtime.notices import collected, muted, report
from assin_sts.tables import Table
from assin_sts.tables.table import LineOfFile

_TRIES = 6


@dataclass(frozen=True, eq=False)
class Duplicates:
    table: Table
    with_examples: Table  # the table, and then the examples' rows that it lacks
    entity: np.ndarray  # for each of those rows: a number from the examples, or 0
    index: Index
    model: Model
    pairs: Pairs

    @classmethod
    def fit(cls, table: Table, columns: ColumnOptions, settings: Settings, labels: Sequence[Label]) -> "Duplicates":
        whole, entity = _with_examples(table, [label for label in labels if label.entity])
        fitted = fit(whole, whole, columns, settings)
        fitted.right.schema.report()
        fitted.rows.report_idle(whole, fitted.right.schema)
        if labels:
            with muted(), collected(alone=True):
                verdicts = _verdicts(labels, whole, fitted.right)
            fitted = learn_duplicates(fitted, verdicts, entity)
        pairs = fitted.model.predict(fitted.right, fitted.rows, fitted.texts)
        return cls(table, whole, entity, fitted.right, fitted.model, pairs)

    def resolve(self, labels: Sequence[Label], policy: Policy, history: History, truth: Truth | None) -> Outcome:
        """Clusters are not quite as precise as the pairs that set their cut-off, so a minimum may need a higher aim."""
        rows, reliability, wanted = self.index.rows, self.model.reliability, policy.min_precision
        members = Members(rows.contents(self.index.schema), rows.record, self.index.blocker.ranks, self.entity)
        verdicts, policy = (
            _verdicts(labels, self.with_examples, self.index),
            policy._replace(judge=judge_of(truth, reliability)),
        )
        for _ in range(_TRIES):
            with muted(), collected(alone=True) as notices:
                ids, links = find_clusters(self.pairs, verdicts, policy, members, history)
                quality = truth.of_clusters(ids, links) if truth else estimated(links, reliability)
            if not (
                wanted and policy.min_precision and quality and quality.precision and quality.precision.value < wanted
            ):
                break
            policy = policy._replace(min_precision=(2 + policy.min_precision) / 3)
        for found in notices:
            report(found)
        about = (self.table, self.table), (rows, rows), self.index.schema, self.pairs
        return Outcome(*about, verdicts, links, quality, truth, reliability, cluster=ids)


def _verdicts(labels: Sequence[Label], table: Table, index: Index) -> Verdicts:
    return Labels.place([label for label in labels if not label.entity], table, index).on(table, index.rows, index)


def _with_examples(table: Table, examples: Sequence[Label]) -> tuple[Table, np.ndarray]:
    """An example that is not in the table still teaches, and it can join two rows that resemble it."""
    finder, entity, numbers = RowFinder(table), np.zeros(len(table.rows), dtype=int), dict[str, int]()
    others = {}
    for label in sorted(examples, key=lambda label: label.entity):
        rows = finder.among(finder.with_cells(label.left), label.left, ())
        entity[rows] = numbers.setdefault(label.entity, len(numbers) + 1)
        if not rows:
            others[label.left.key] = label
    if not others:
        return table, entity
    added = Columns(table.distinct_header()).table([label.left for label in others.values()], ())
    lines = [*table.lines, *(LineOfFile.of(added.path, line) for line in added.lines)]
    whole = replace(table, rows=[*table.rows, *added.rows], lines=lines)
    return whole, np.append(entity, [numbers[label.entity] for label in others.values()])
