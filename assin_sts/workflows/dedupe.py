"""Group the rows of one table that stand for the same thing."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.decide.clusters import History
from assin_sts.matching.decide.links import REVIEW
from assin_sts.matching.duplicates import Duplicates
from assin_sts.matching.labels.job_folder import JobFolder
from assin_sts.matching.labels.known_rows import KnownRows
from assin_sts.matching.labels.labels import Label
from assin_sts.matching.labels.quality import Truth
from assin_sts.matching.model.model import Settings
from assin_sts.matching.output.candidates import duplicate_columns
from assin_sts.matching.output.merging import merged_table, standard_spellings
from assin_sts.matching.output.outcome import Outcome
from assin_sts.matching.schema.columns import describe
from assin_sts.messages import Option
from assin_sts.runtime.notices import Notice, collected, notice
from assin_sts.runtime.watching import stop_if_cancelled
from assin_sts.tables import Cell, Table
from assin_sts.workflows.columns import Names, open_table
from assin_sts.workflows.compared_columns import column_options, keep_chosen
from assin_sts.workflows.kept import TableOptions
from assin_sts.workflows.stacking import source_files, stacked


@dataclass(frozen=True)
class DedupeOptions(TableOptions):
    KIND: ClassVar[str] = "dedupe"
    NAMED: ClassVar[tuple[str, str]] = "columns", "columns"
    KEPT: ClassVar[tuple[str, ...]] = (*TableOptions.KEPT, "columns")

    columns: Names | None = None
    keep: str | None = None  # "latest:COLUMN"

    def latest_column(self, table: Table) -> int | None:
        if self.keep is None:
            return None
        rule, _, name = self.keep.partition(":")
        if rule != "latest" or not name:
            raise AssinError("bad_keep", rule=self.keep)
        column = table.require([name], Option("keep"))
        if describe(table, column).kind != "date":
            raise AssinError("keep_needs_dates", name=name)
        return column


@dataclass(frozen=True)
class _Run:
    """All that comes before the decisions."""

    duplicates: Duplicates
    options: DedupeOptions
    truth: Truth | None
    known: KnownRows | None

    def resolve(self, labels: Sequence[Label]) -> Outcome:
        options, size = self.options, len(self.duplicates.table.rows)
        history = (
            self.known.history(options.to_keep())
            if self.known
            else History(np.zeros(size, int), np.zeros(size, bool))
        )
        return self.duplicates.resolve(labels, options.policy(self.truth), history, self.truth)


@dataclass(frozen=True)
class DedupeResult:
    source: Table
    files: list[str]  # each row's, if there are several
    notices: list[Notice]
    outcome: Outcome
    run: _Run

    @property
    def cluster(self) -> list[int]:
        assert self.outcome.cluster is not None
        return list(self.outcome.cluster.tolist())

    def columns(self, language: str = "en") -> dict[str, list[Cell]]:
        """The columns to add to the source."""
        added: dict[str, list[Cell]] = {"cluster": list(self.cluster)}
        added |= duplicate_columns(self.outcome, language)
        schema = self.outcome.schema
        fields = schema.texts[schema.main :] or schema.values
        added["standard"] = standard_spellings(self.source, fields[0].left[0], self.cluster)
        return added | ({"source_file": list(self.files)} if self.files else {})

    def merged(self) -> Table:
        return merged_table(self.source, self.cluster, self.run.options.latest_column(self.source))

    def with_labels(self, labels: Sequence[Label], ids: np.ndarray | None = None) -> "DedupeResult":
        """The labels decide their pairs, and the job keeps the clusters. Nothing is fitted again.

        `ids` are the clusters that an edit has left, and they then stay as they are.
        """
        assert self.run.known
        with self.run.known.job.alone():
            if ids is not None:
                self.run.known.history(self.run.options.to_keep())
                self.run.known.keep(ids, self.run.options.to_keep())
            outcome = self.run.resolve(labels)
            assert outcome.cluster is not None
            self.run.known.keep(outcome.cluster, self.run.options.to_keep())
        return replace(self, outcome=outcome)


def dedupe(
    sources: Sequence[Path | Table],
    options: DedupeOptions,
    deliver: Callable[[DedupeResult], object] | None = None,
) -> DedupeResult:
    """A job keeps the clusters only once `deliver` has given them to the user."""
    with collected() as notices:
        job = options.open_job()
        with job.alone() if job else nullcontext():
            options = options.completed_by(job)
            tables = [
                open_table(
                    one, options.reading, [options.columns, options.require_equal, options.compare]
                )
                for one in sources
            ]
            table, files = stacked(tables), source_files(tables) if len(tables) > 1 else []
            truth = options.read_truth(table, table)
            options.latest_column(table)  # refuses a bad rule before the work
            run, outcome = _resolved(table, options, truth, job)
            result = DedupeResult(table, files, notices, outcome, run)
            options.report_long_texts(outcome)
            _report(result)
            stop_if_cancelled()
            if deliver:
                deliver(result)
            if result.run.known:
                keep_chosen(result.run.known.job, options, outcome.schema)
                result.run.known.keep(np.array(result.cluster), options.to_keep())
    return result


def _resolved(
    table: Table, options: DedupeOptions, truth: Truth | None, job: JobFolder | None
) -> tuple[_Run, Outcome]:
    options.policy(truth)  # refuses a bad cut-off before the work
    labels, settings = (
        options.labels(job, table, table),
        Settings(exact=bool(options.exact), networks=options.networks),
    )
    duplicates = Duplicates.fit(
        table, column_options(table, table, options), settings, labels, options.scorer()
    )
    known = KnownRows(job, table, duplicates.index.schema) if job else None
    run = _Run(duplicates, options, truth, known)
    return run, run.resolve(job.labels() if job and options.learned_until is not None else labels)


def _report(result: DedupeResult) -> None:
    notice("dedupe_tally", rows=len(result.cluster), clusters=len(set(result.cluster)))
    if doubtful := int((result.outcome.row_decisions() == REVIEW).sum()):
        notice("dedupe_review", rows=doubtful)
    result.outcome.report()
