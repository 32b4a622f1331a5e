"""Match the rows of two tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from assin_sts.errors import AssinError
from assin_sts.jobs.columns import Names, column_pairs, open_table, words_of
from assin_sts.jobs.kept import TableOptions
from assin_sts.jobs.plan import columns_for_model, make_plan, named_columns, report_choice
from assin_sts.matching import decisions
from assin_sts.matching.comparisons.base import ColumnPair
from assin_sts.matching.marked_texts import MarksAtHand
from assin_sts.matching.marks import Mark
from assin_sts.matching.matcher import TableMatcher
from assin_sts.matching.outcome import Outcome
from assin_sts.matching.partners import choose_partners
from assin_sts.matching.ranking import Tally
from assin_sts.matching.report import candidate_table
from assin_sts.matching.rows import RowTexts, read_rows, report_idle_rows
from assin_sts.matching.texts.stage import TextSettings
from assin_sts.messages import Option
from assin_sts.runtime.notices import Notice, collected, notice, warn
from assin_sts.runtime.workers import Workers, open_workers
from assin_sts.tables import Table

TOP = 3


@dataclass(frozen=True)
class MatchOptions(TableOptions):
    KIND: ClassVar[str] = "match"
    KEPT: ClassVar[tuple[str, ...]] = (
        *TableOptions.KEPT,
        "left_columns",
        "right_columns",
        "top",
        "one_to_one",
        "right_sheet",
    )

    left_columns: Names | None = None
    right_columns: Names | None = None
    top: int | None = None
    one_to_one: bool | None = None
    right_sheet: str | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.top is not None and self.top < 1:
            raise AssinError("top_too_low", top=self.top)


@dataclass(frozen=True)
class MatchResult:
    tables: tuple[Table, Table]
    rows: Sequence[RowTexts]
    compared: list[ColumnPair]
    outcome: Outcome
    tally: Tally
    notices: list[Notice]

    def worded_table(self, language: str) -> Table:
        return candidate_table(*self.tables, self.rows, self.outcome, language)

    @cached_property
    def table(self) -> Table:
        return self.worded_table("en")


def open_tables(left: Path | Table, right: Path | Table, options: MatchOptions) -> tuple[Table, Table]:
    rules = [options.require_equal, options.compare]
    right_reading = replace(options.reading, sheet=options.right_sheet or options.reading.sheet)
    first = open_table(left, options.reading, [options.left_columns, *rules])
    second = open_table(right, right_reading, [options.right_columns, *rules], side=1)
    return first, replace(second) if second is first else second  # a table against itself is still two tables


def match(left: Path | Table, right: Path | Table, options: MatchOptions) -> MatchResult:
    with collected() as notices:
        job = options.open_job()
        options = options.completed_by(job)
        tables = first, second = open_tables(left, right, options)
        named = [
            named_columns(first, options.left_columns, Option("left_columns")),
            named_columns(second, options.right_columns, Option("right_columns")),
        ]
        option = Option("require_equal")
        equal = [
            (first.require([a], option), second.require([b], option))
            for a, b in column_pairs(options.require_equal, *tables)
        ]
        marks = options.marks(job, first, second)
        with open_workers(options.scheduler) as workers:
            run = _by_model if options.model else _by_matcher
            rows, compared, outcome = run(tables, named, equal, marks, options, workers)
        if job:
            job.keep_options(options.to_keep())
        tally = outcome.ranking.tally(len(first.rows))
        notice("match_tally", path=first.path, **tally._asdict())
        outcome.report_precision()
    return MatchResult(tables, rows, compared, outcome, tally, notices)


def _by_matcher(
    tables: tuple[Table, Table],
    named: list[list[int]],
    equal: list[tuple[int, int]],
    marks: list[Mark],
    options: MatchOptions,
    workers: Workers,
) -> tuple[Sequence[RowTexts], list[ColumnPair], Outcome]:
    cutoffs, top = (
        decisions.DEFAULT_CUTOFFS.overridden(options.match_at, options.review_at, decisions.SCALE),
        options.top or TOP,
    )
    plan = make_plan(tables, named, options.compare, equal, words_of(options.ignore_words))
    matcher = TableMatcher(tables, plan, TextSettings(top, bool(options.exact), workers), marks)
    report_choice(tables, matcher.compared)
    candidates = matcher.candidates()
    for table, rows in zip(tables, matcher.rows, strict=True):
        report_idle_rows(table, rows, has_values=bool(matcher.values))
    if equal and not len(candidates.pairs.left):
        warn("no_equal_keys")
    matcher.marks.report()
    ranks = matcher.linker.ranks[1]
    outcome = choose_partners(candidates, ranks, top, bool(options.one_to_one), cutoffs, options.min_precision)
    return matcher.rows, matcher.compared, outcome


def _by_model(
    tables: tuple[Table, Table],
    named: list[list[int]],
    equal: list[tuple[int, int]],
    marks: list[Mark],
    options: MatchOptions,
    workers: Workers,
) -> tuple[Sequence[RowTexts], list[ColumnPair], Outcome]:
    from assin_sts.jobs.score import report_long_texts
    from assin_sts.matching.by_model.marks import with_marks
    from assin_sts.matching.by_model.match import match_rows
    from assin_sts.matching.by_model.rule import DecisionRule
    from assin_sts.matching.by_model.scorer import BulkScorer

    assert options.model
    handle, ignored = options.model.aimed_at(options.min_precision), words_of(options.ignore_words)
    rule, rows, columns = DecisionRule(handle.model, options.match_at, options.review_at), [], []
    for side, name in enumerate(("left_columns", "right_columns")):
        columns.append(columns_for_model(tables[side], named[side], Option(name)))
        rows.append(read_rows(tables[side], columns[side], [pair[side] for pair in equal], ignored))
        report_idle_rows(tables[side], rows[side])
    report_long_texts(rule.model.long_texts([*rows[0].texts, *rows[1].texts]).sum())
    at_hand = MarksAtHand(marks, tables, rows, columns, ignored)
    with (scorer := BulkScorer(handle, workers)).keeping_texts():
        ranking = match_rows(
            scorer, rule, rows[0], rows[1], options.top or TOP, bool(options.one_to_one), bool(options.exact)
        )
        marked = at_hand.as_rows([[pair[side] for pair in equal] for side in (0, 1)], rows_are_alike=True)
        outcome = with_marks(ranking, marked, scorer, rule, rows, bool(options.one_to_one))
    at_hand.report()
    return rows, [ColumnPair(tuple(columns[0]), tuple(columns[1]))], outcome
