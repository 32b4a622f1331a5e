"""Group the rows of one table that stand for the same thing."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from assin_sts.matching.duplicates import Duplicates
from assin_sts.matching.index import Index
from assin_sts.matching.model import Settings
from assin_sts.matching.output.candidates import duplicate_columns
from assin_sts.matching.output.merging import merged_table, standard_spellings
from assin_sts.matching.output.outcome import Outcome
from assin_sts.matching.resolution.clusters import History
from assin_sts.matching.resolution.cutoffs import Cutoffs, Policy
from assin_sts.matching.resolution.links import REVIEW
from assin_sts.matching.review.job_folder import JobFolder
from assin_sts.matching.review.known_rows import KnownRows
from assin_sts.matching.review.labels import Label
from assin_sts.matching.review.quality import Truth
from assin_sts.matching.schema import Schema
from assin_sts.runtime.notices import Notice, collected, notice
from assin_sts.runtime.watching import stop_if_cancelled
from assin_sts.tables import Cell, Table
from assin_sts.workflows.columns import Names, open_table
from assin_sts.workflows.compared_columns import column_options, schema_for_model
from assin_sts.workflows.kept import TableOptions
from assin_sts.workflows.stacking import source_files, stacked


@dataclass(frozen=True)
class DedupeOptions(TableOptions):
    KIND: ClassVar[str] = "dedupe"
    NAMED: ClassVar[tuple[str, str]] = "columns", "columns"
    MATCHER_ALONE: ClassVar[tuple[str, ...]] = ("compare", "job", "reviews", "examples", "review_at")
    KEPT: ClassVar[tuple[str, ...]] = (*TableOptions.KEPT, "columns")

    columns: Names | None = None


@dataclass(frozen=True)
class _Run:
    """All that comes before the decisions."""

    duplicates: Duplicates
    options: DedupeOptions
    truth: Truth | None
    known: KnownRows | None

    def resolve(self, labels: Sequence[Label]) -> Outcome:
        options, size = self.options, len(self.duplicates.table.rows)
        policy = Policy(Cutoffs().overridden(options.match_at, options.review_at), min_precision=options.min_precision)
        history = (
            self.known.history(options.to_keep()) if self.known else History(np.zeros(size, int), np.zeros(size, bool))
        )
        return self.duplicates.resolve(labels, policy, history, self.truth)


@dataclass(frozen=True)
class DedupeResult:
    source: Table
    files: list[str]  # each row's, if there are several
    schema: Schema
    cluster: list[int]
    notices: list[Notice]
    # A sentence model gives the clusters alone.
    outcome: Outcome | None = None
    run: _Run | None = None

    def columns(self, language: str = "en") -> dict[str, list[Cell]]:
        """The columns to add to the source."""
        added: dict[str, list[Cell]] = {"cluster": list(self.cluster)}
        added |= duplicate_columns(self.outcome, language) if self.outcome else {}
        fields = self.schema.texts[self.schema.main :] or self.schema.values
        added["standard"] = standard_spellings(self.source, fields[0].left[0], self.cluster)
        return added | ({"source_file": list(self.files)} if self.files else {})

    def merged(self) -> Table:
        return merged_table(self.source, self.cluster)

    def with_labels(self, labels: Sequence[Label]) -> "DedupeResult":
        """The labels decide their pairs, and the job keeps the clusters. Nothing is fitted again."""
        assert self.run and self.run.known
        with self.run.known.job.alone():
            outcome = self.run.resolve(labels)
            assert outcome.cluster is not None
            self.run.known.keep(outcome.cluster, self.run.options.to_keep())
        return replace(self, cluster=outcome.cluster.tolist(), outcome=outcome)


def dedupe(
    sources: Sequence[Path | Table], options: DedupeOptions, deliver: Callable[[DedupeResult], object] | None = None
) -> DedupeResult:
    """A job keeps the clusters only once `deliver` has given them to the user."""
    with collected() as notices:
        job = options.open_job()
        with job.alone() if job else nullcontext():
            options = options.completed_by(job)
            tables = [
                open_table(one, options.reading, [options.columns, options.require_equal, options.compare])
                for one in sources
            ]
            table, files = stacked(tables), source_files(tables) if len(tables) > 1 else []
            truth = options.read_truth(table, table)
            if options.model:
                result = DedupeResult(table, files, *_by_model(table, options), notices)
            else:
                run, outcome = _by_matcher(table, options, truth, job)
                assert outcome.cluster is not None
                result = DedupeResult(table, files, outcome.schema, outcome.cluster.tolist(), notices, outcome, run)
            _report(result, truth)
            stop_if_cancelled()
            if deliver:
                deliver(result)
            if result.run and result.run.known:
                result.run.known.keep(np.array(result.cluster), options.to_keep())
    return result


def _by_matcher(
    table: Table, options: DedupeOptions, truth: Truth | None, job: JobFolder | None
) -> tuple[_Run, Outcome]:
    labels, settings = options.labels(job, table, table), Settings(exact=bool(options.exact), networks=options.networks)
    duplicates = Duplicates.fit(table, column_options(table, table, options), settings, labels)
    known = KnownRows(job, table, duplicates.index.schema) if job else None
    run = _Run(duplicates, options, truth, known)
    return run, run.resolve(job.labels() if job and options.learned_until is not None else labels)


def _by_model(table: Table, options: DedupeOptions) -> tuple[Schema, list[int]]:
    from assin_sts.matching.resolution.complete_linkage import cluster_rows
    from assin_sts.matching.resolution.rule import DecisionRule
    from assin_sts.matching.scoring.bulk import BulkScorer
    from assin_sts.workflows.score import report_long_texts

    assert options.model
    handle = options.model.aimed_at(options.min_precision)
    rule, scorer = DecisionRule(handle.model, options.match_at), BulkScorer(handle)
    index = Index.build(table, schema_for_model(table, table, options))
    index.rows.report_idle(table, index.schema)
    report_long_texts(rule.model.long_texts(index.rows.texts).sum())
    with scorer.keeping_texts():
        return index.schema, cluster_rows(scorer, rule, index.rows, bool(options.exact))


def _report(result: DedupeResult, truth: Truth | None) -> None:
    notice("dedupe_tally", rows=len(result.cluster), clusters=len(set(result.cluster)))
    if result.outcome and (doubtful := int((result.outcome.row_decisions() == REVIEW).sum())):
        notice("dedupe_review", rows=doubtful)
    if result.outcome:
        result.outcome.report()
    elif truth:
        truth.of_clusters(np.array(result.cluster), None).report()
