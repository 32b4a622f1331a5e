"""Group the rows of one table that stand for the same thing."""

from dataclasses import dataclass, field
from pathlib import Path

from assin_sts.jobs.columns import Names, column_names, open_table, words_of
from assin_sts.jobs.score import report_long_texts
from assin_sts.matching.by_model.dedupe import cluster_rows
from assin_sts.matching.by_model.rule import DecisionRule
from assin_sts.matching.by_model.scorer import BulkScorer
from assin_sts.matching.rows import read_rows
from assin_sts.messages import Option
from assin_sts.models.handle import ModelHandle
from assin_sts.runtime.notices import Notice, collected, notice
from assin_sts.tables import Cell, ReadOptions, Table


@dataclass(frozen=True)
class DedupeOptions:
    model: ModelHandle
    columns: Names = ()
    require_equal: Names = ()
    ignore_words: Names = ()
    match_at: float | None = None
    exact: bool = False
    reading: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True)
class DedupeResult:
    source: Table
    columns: dict[str, list[Cell]]  # the columns to add to it
    clusters: int
    notices: list[Notice]


def dedupe(source: Path | Table, options: DedupeOptions) -> DedupeResult:
    with collected() as notices:
        table = open_table(source, options.reading, [options.columns, options.require_equal])
        rule, scorer = DecisionRule(options.model.model, options.match_at), BulkScorer(options.model)
        columns, equal = column_names(options.columns, table), column_names(options.require_equal, table)
        rows = read_rows(table, columns, Option("columns"), equal, words_of(options.ignore_words))
        report_long_texts(rule.model.long_texts(rows.texts).sum())
        with scorer.keeping_texts():
            clusters = cluster_rows(scorer, rule, rows, options.exact)
        notice("dedupe_tally", rows=len(clusters), clusters=len(set(clusters)))
    return DedupeResult(table, {"cluster": list(clusters)}, len(set(clusters)), notices)
