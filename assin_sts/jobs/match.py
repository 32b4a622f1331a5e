"""Match the rows of two tables."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.jobs.columns import Names, column_names, column_pairs, open_table, words_of
from assin_sts.jobs.score import report_long_texts
from assin_sts.matching.by_model.match import match_rows
from assin_sts.matching.by_model.rule import DecisionRule
from assin_sts.matching.by_model.scorer import BulkScorer
from assin_sts.matching.ranking import Tally
from assin_sts.matching.report import candidate_table
from assin_sts.matching.rows import read_rows
from assin_sts.messages import Option
from assin_sts.models.handle import ModelHandle
from assin_sts.runtime.notices import Notice, collected, notice
from assin_sts.runtime.workers import open_workers
from assin_sts.tables import ReadOptions, Table


@dataclass(frozen=True)
class MatchOptions:
    model: ModelHandle
    left_columns: Names = ()
    right_columns: Names = ()
    require_equal: Names = ()
    ignore_words: Names = ()
    top: int = 3
    one_to_one: bool = False
    match_at: float | None = None
    review_at: float | None = None
    exact: bool = False
    scheduler: str | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    right_sheet: str | None = None

    def __post_init__(self) -> None:
        if self.top < 1:
            raise AssinError("top_too_low", top=self.top)


@dataclass(frozen=True)
class MatchResult:
    table: Table
    tally: Tally
    notices: list[Notice]


def match(left: Path | Table, right: Path | Table, options: MatchOptions) -> MatchResult:
    with collected() as notices:
        right_reading = replace(options.reading, sheet=options.right_sheet or options.reading.sheet)
        first = open_table(left, options.reading, [options.left_columns, options.require_equal])
        second = open_table(right, right_reading, [options.right_columns, options.require_equal], side=1)
        equal, ignored = column_pairs(options.require_equal, first, second), words_of(options.ignore_words)
        rule = DecisionRule(options.model.model, options.match_at, options.review_at)
        columns = column_names(options.left_columns, first), column_names(options.right_columns, second)
        rows = (
            read_rows(first, columns[0], Option("left_columns"), [a for a, _ in equal], ignored),
            read_rows(second, columns[1], Option("right_columns"), [b for _, b in equal], ignored),
        )
        report_long_texts(rule.model.long_texts([*rows[0].texts, *rows[1].texts]).sum())
        with open_workers(options.scheduler) as workers, (scorer := BulkScorer(options.model, workers)).keeping_texts():
            ranking = match_rows(scorer, rule, *rows, options.top, options.one_to_one, options.exact)
        tally = ranking.tally(len(first.rows))
        notice("match_tally", path=first.path, **tally._asdict())
    return MatchResult(candidate_table(first, second, rows, ranking), tally, notices)
