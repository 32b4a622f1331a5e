"""Group the rows of one table that stand for the same thing."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from assin_sts.errors import AssinError
from assin_sts.jobs.columns import Names, open_table, words_of
from assin_sts.jobs.kept import TableOptions
from assin_sts.jobs.plan import columns_for_model, make_plan, named_columns, report_choice
from assin_sts.matching import decisions
from assin_sts.matching.comparisons.base import ColumnPair
from assin_sts.matching.duplicates import find_duplicates
from assin_sts.matching.job_folder import JobFolder
from assin_sts.matching.matcher import TableMatcher
from assin_sts.matching.merging import merged_table
from assin_sts.matching.outcome import Outcome
from assin_sts.matching.ranking import REVIEW
from assin_sts.matching.report import duplicate_columns
from assin_sts.matching.rows import read_rows, report_idle_rows
from assin_sts.matching.texts.stage import TextSettings
from assin_sts.messages import Option
from assin_sts.runtime.notices import Notice, collected, notice
from assin_sts.tables import Cell, Table


@dataclass(frozen=True)
class DedupeOptions(TableOptions):
    KIND: ClassVar[str] = "dedupe"
    KEPT: ClassVar[tuple[str, ...]] = (*TableOptions.KEPT, "columns")

    columns: Names | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("job", "reviews", "review_at"):
            if self.model and getattr(self, name):
                raise AssinError("needs_the_matcher", option=Option(name))


@dataclass(frozen=True)
class DedupeResult:
    source: Table
    cluster: list[int]
    notices: list[Notice]
    # A model gives the clusters alone.
    texts: list[str] = field(default_factory=list)
    compared: list[ColumnPair] = field(default_factory=list)
    outcome: Outcome | None = None

    def columns(self, language: str = "en") -> dict[str, list[Cell]]:
        """The columns to add to the source."""
        added: dict[str, list[Cell]] = {"cluster": list(self.cluster)}
        return added | (duplicate_columns(self.texts, self.outcome, language) if self.outcome else {})

    def merged(self) -> Table:
        return merged_table(self.source, self.cluster)


def dedupe(source: Path | Table, options: DedupeOptions) -> DedupeResult:
    with collected() as notices:
        job = options.open_job()
        options = options.completed_by(job)
        table = open_table(source, options.reading, [options.columns, options.require_equal, options.compare])
        named = named_columns(table, options.columns, Option("columns"))
        equal = named_columns(table, options.require_equal, Option("require_equal"))
        if options.model:
            result = DedupeResult(table, _by_model(table, named, equal, options), notices)
        else:
            result = _by_matcher(table, named, equal, options, job, notices)
        notice("dedupe_tally", rows=len(result.cluster), clusters=len(set(result.cluster)))
        if result.outcome:
            if doubtful := int((result.outcome.ranking.outcomes(len(table.rows), REVIEW) == REVIEW).sum()):
                notice("dedupe_review", rows=doubtful)
            result.outcome.report_precision()
    return result


def _by_matcher(
    table: Table,
    named: list[int],
    equal: list[int],
    options: DedupeOptions,
    job: JobFolder | None,
    notices: list[Notice],
) -> DedupeResult:
    cutoffs = decisions.DEFAULT_CUTOFFS.overridden(options.match_at, options.review_at, decisions.SCALE)
    plan = make_plan(
        [table], [named], options.compare, list(zip(equal, equal, strict=True)), words_of(options.ignore_words)
    )
    matcher = TableMatcher([table], plan, TextSettings(exact=bool(options.exact)), options.marks(job, table, table))
    report_choice([table], matcher.compared)
    report_idle_rows(table, matcher.rows[0], has_values=bool(matcher.values))
    identity = sorted({*equal, *(column for pair in matcher.compared for column in pair.left)})
    old_ids = job.cluster_ids(table, identity) if job else {}
    found = find_duplicates(matcher, cutoffs, options.min_precision, old_ids, job.next_cluster_id() if job else 1)
    matcher.marks.report()
    if job:
        job.keep_clusters(table, found.cluster.tolist(), found.merged_ids)
        job.keep_options(options.to_keep())
    return DedupeResult(table, found.cluster.tolist(), notices, matcher.rows[0].texts, matcher.compared, found.outcome)


def _by_model(table: Table, named: list[int], equal: list[int], options: DedupeOptions) -> list[int]:
    from assin_sts.jobs.score import report_long_texts
    from assin_sts.matching.by_model.dedupe import cluster_rows
    from assin_sts.matching.by_model.rule import DecisionRule
    from assin_sts.matching.by_model.scorer import BulkScorer

    assert options.model
    handle = options.model.aimed_at(options.min_precision)
    rule, scorer = DecisionRule(handle.model, options.match_at), BulkScorer(handle)
    rows = read_rows(table, columns_for_model(table, named, Option("columns")), equal, words_of(options.ignore_words))
    report_idle_rows(table, rows)
    report_long_texts(rule.model.long_texts(rows.texts).sum())
    with scorer.keeping_texts():
        return cluster_rows(scorer, rule, rows, bool(options.exact))
