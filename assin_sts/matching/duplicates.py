"""The matcher on one table: the same steps as on two, with clusters as the resolver."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from assin_sts.matching.candidates.index import Index
from assin_sts.matching.decide.clusters import History, Members, find_clusters
from assin_sts.matching.decide.cutoffs import Policy
from assin_sts.matching.decide.verdicts import Verdicts
from assin_sts.matching.labels.finding import RowFinder
from assin_sts.matching.labels.labels import Columns, Label
from assin_sts.matching.labels.learning import calibrate_duplicates
from assin_sts.matching.labels.placing import Labels
from assin_sts.matching.labels.quality import Quality, Truth, with_estimate
from assin_sts.matching.matcher import (
    Sample,
    fit_to_tables,
    keeping_texts,
    own_threads,
    predict,
    text_settings,
)
from assin_sts.matching.model.model import Model, Settings
from assin_sts.matching.output.outcome import Outcome
from assin_sts.matching.pairs import Pairs
from assin_sts.matching.preparing import prepare
from assin_sts.matching.schema.schema import ColumnOptions
from assin_sts.runtime.notices import held_back, report, warn
from assin_sts.tables import Table
from assin_sts.tables.table import LineOfFile

_TRIES = 7
_UNREACHABLE = 1.01  # the last aim, which sends every likely pair to review


@dataclass(frozen=True, eq=False)
class Duplicates:
    table: Table
    with_examples: Table  # the table, and then the examples' rows that it lacks
    entity: np.ndarray  # for each of those rows: a number from the examples, or 0
    index: Index
    pairs: Pairs

    @classmethod
    def fit(
        cls,
        table: Table,
        columns: ColumnOptions,
        settings: Settings,
        labels: Sequence[Label],
        scorer: Any = None,
    ) -> "Duplicates":
        """`scorer` is the `BulkScorer` of `--model`."""
        whole, entity = _with_examples(table, [label for label in labels if label.entity])
        with own_threads():
            index, rows = prepare(whole, whole, columns, settings)
        index.schema.report()
        rows.report_idle(whole, index.schema)
        of_texts = text_settings(index, rows, settings, scorer, has_labels=bool(labels))
        with keeping_texts(index, rows, scorer), own_threads():
            model, texts = fit_to_tables(
                Model(settings, text=None), index, rows, Sample.of(index, rows), of_texts
            )
            if labels:
                with held_back():
                    verdicts = _verdicts(labels, whole, index)
                model = calibrate_duplicates(model, index, verdicts, entity)
            return cls(table, whole, entity, index, predict(model, index, rows, texts))

    def resolve(
        self, labels: Sequence[Label], policy: Policy, history: History, truth: Truth | None
    ) -> Outcome:
        """Clusters are less precise than the pairs that set the cut-off, so it may have to aim
        higher.
        """
        rows, wanted = self.index.rows, policy.min_precision
        members = Members(
            rows.contents(self.index.schema), rows.record, self.index.blocker.ranks, self.entity
        )
        verdicts = _verdicts(labels, self.with_examples, self.index)
        aim = wanted or 0
        for attempt in range(_TRIES):
            with held_back() as notices:
                ids, links = find_clusters(self.pairs, verdicts, policy, members, history)
                quality = truth.of_clusters(ids, links) if truth else Quality()
            quality = with_estimate(quality, links, policy.caution)
            reached = (
                quality.precision.value if policy.judge and quality.precision else quality.at_least
            )
            if not wanted or reached is None or reached >= wanted:
                break
            aim = aim + (1 - aim) / 2 if attempt < _TRIES - 2 else _UNREACHABLE
            policy = policy._replace(min_precision=aim)
        for found in notices:
            is_missed = found.message.code == "precision_out_of_reach"
            warn("precision_out_of_reach", precision=wanted) if is_missed else report(found)
        return Outcome(
            tables=(self.table, self.table),
            rows=(rows, rows),
            schema=self.index.schema,
            pairs=self.pairs,
            verdicts=verdicts,
            links=links,
            quality=quality,
            truth=truth,
            cluster=ids,
        )


def _verdicts(labels: Sequence[Label], table: Table, index: Index) -> Verdicts:
    return Labels.place([label for label in labels if not label.entity], table, index).on(
        table, index.rows, index
    )


def _with_examples(table: Table, examples: Sequence[Label]) -> tuple[Table, np.ndarray]:
    """An example that is not in the table still teaches, and it can join two rows that
    resemble it.
    """
    finder, entity, numbers = (
        RowFinder(table),
        np.zeros(len(table.rows), dtype=int),
        dict[str, int](),
    )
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
