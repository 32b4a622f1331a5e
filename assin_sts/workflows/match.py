"""Match the rows of two tables, or of one table against a fitted matcher."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar

from assin_sts.errors import AssinError
from assin_sts.matching.index import Index
from assin_sts.matching.matcher import Matcher, Scored
from assin_sts.matching.model import Settings
from assin_sts.matching.output.candidates import candidate_chunks
from assin_sts.matching.output.outcome import Outcome
from assin_sts.matching.resolution.cutoffs import Cutoffs, Policy
from assin_sts.matching.resolution.links import Links
from assin_sts.matching.resolution.partners import choose_partners
from assin_sts.matching.resolution.settlement import MOST_BILLS, Settlement, settle
from assin_sts.matching.review.labels import Label
from assin_sts.matching.review.placing import Labels, Verdicts
from assin_sts.matching.review.quality import Truth, estimated, judge_of
from assin_sts.matching.scoring.reliability import Reliability
from assin_sts.messages import Option
from assin_sts.runtime.notices import Notice, collected, notice, warn
from assin_sts.runtime.workers import IN_PROCESS, Workers, open_workers
from assin_sts.tables import Table
from assin_sts.workflows.columns import Names, open_table
from assin_sts.workflows.compared_columns import column_options, schema_for_model
from assin_sts.workflows.kept import TableOptions

TOP = 3
# A fitted matcher keeps these, and the others may change from one call to the next.
FITTED_OPTIONS = ("compare", "left_columns", "right_columns", "require_equal", "ignore_words", "exact", "right_sheet")


@dataclass(frozen=True)
class MatchOptions(TableOptions):
    KIND: ClassVar[str] = "match"
    NAMED: ClassVar[tuple[str, str]] = "left_columns", "right_columns"
    MATCHER_ALONE: ClassVar[tuple[str, ...]] = ("compare", "examples", "settle")
    KEPT: ClassVar[tuple[str, ...]] = (*TableOptions.KEPT, *NAMED, "top", "one_to_one", "settle", "right_sheet")

    left_columns: Names | None = None
    right_columns: Names | None = None
    top: int | None = None
    one_to_one: bool | None = None
    settle: bool | None = None
    right_sheet: str | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.top is not None and self.top < 1:
            raise AssinError("top_too_low", top=self.top)
        if self.settle and self.one_to_one:
            raise AssinError("settle_or_one_to_one")

    @property
    def settings(self) -> Settings:
        usual = Settings(
            self.top or TOP, bool(self.exact), spreads_copies=bool(self.one_to_one), networks=self.networks
        )
        return replace(usual, copies=MOST_BILLS) if self.settle else usual


@dataclass(frozen=True)
class Fitted:
    matcher: Matcher
    options: MatchOptions
    cutoffs: Cutoffs  # those of the fit, so that a minimum precision does not tie later rows together

    def refitted(self, options: MatchOptions, labels: Sequence[Label]) -> "Fitted":
        return fit(self.matcher.sample, self.matcher.right, options, [*self.matcher.labels.labels, *labels])


@dataclass(frozen=True)
class _Run:
    """All that comes before the decisions."""

    tables: tuple[Table, Table]
    index: Index
    scored: Scored
    resolver: Callable[[Verdicts], Links | Settlement]
    truth: Truth | None
    one_to_one: bool
    reliability: Reliability | None = None

    def resolve(self, labels: Labels) -> Outcome:
        resolved = self.resolver(verdicts := labels.on(self.scored.table, self.scored.rows, self.index))
        links, settlement = (resolved, None) if isinstance(resolved, Links) else (resolved.links, resolved)
        quality = (
            self.truth.of_links(links, by_pair=bool(settlement)) if self.truth else estimated(links, self.reliability)
        )
        about = self.tables, (self.scored.rows, self.index.rows), self.index.schema, self.scored.pairs
        return Outcome(
            *about, verdicts, links, quality, self.truth, self.reliability, settlement, None, self.one_to_one
        )


@dataclass(frozen=True)
class MatchResult:
    outcome: Outcome
    fitted: Fitted | None  # None for a sentence model
    notices: list[Notice]
    run: _Run

    @cached_property
    def table(self) -> Table:
        return Table.joined(candidate_chunks(self.outcome, "en"))

    def with_labels(self, labels: Sequence[Label]) -> "MatchResult":
        """The labels decide their pairs. Nothing is fitted again."""
        return replace(self, outcome=self.run.resolve(Labels.place(labels, self.run.tables[1], self.run.index)))


def open_tables(left: Path | Table, right: Path | Table, options: MatchOptions) -> tuple[Table, Table]:
    rules = [options.require_equal, options.compare]
    right_reading = replace(options.reading, sheet=options.right_sheet or options.reading.sheet)
    first = open_table(left, options.reading, [options.left_columns, *rules])
    second = open_table(right, right_reading, [options.right_columns, *rules], side=1)
    return first, second


def match(
    left: Path | Table,
    right: Path | Table | Fitted,
    options: MatchOptions,
    check_right: Callable[[Table], None] | None = None,
) -> MatchResult:
    """`check_right` may refuse the right table before the work starts."""
    with collected() as notices:
        job = options.open_job()
        if isinstance(right, Fitted):
            given = _for_fitted(options, right, options.completed_by(job))
            tables = open_table(left, given.reading, [right.matcher.index.schema.headers[0]]), right.matcher.right
        else:
            tables = open_tables(left, right, given := options.completed_by(job))
        if check_right:
            check_right(tables[1])
        labels, truth, fitted = given.labels(job, *tables), given.read_truth(*tables), None
        with open_workers(given.scheduler) as workers:
            if given.model:
                run = _by_model(tables, given, truth, workers)
                placed = Labels.place(labels, tables[1], run.index)
            elif isinstance(right, Fitted):
                fitted = right.refitted(given, labels) if labels else right
                scored, placed = fitted.matcher.score(tables[0], given.settings, workers), fitted.matcher.labels
                cutoffs = fitted.cutoffs if options.min_precision is options.match_at is None else None
                run = _by_matcher(fitted.matcher, tables[0], scored, given, truth, cutoffs)
            else:
                matcher, scored = Matcher.fit(*tables, column_options(*tables, given), given.settings, labels, workers)
                run, placed = _by_matcher(matcher, tables[0], scored, given, truth), matcher.labels
            outcome = run.resolve(placed)
        if not given.model and not fitted:
            fitted = Fitted(matcher, given, outcome.links.cutoffs)
        if job:
            job.keep_options(given.to_keep())
        _report(outcome, is_new_right=not isinstance(right, Fitted))
    return MatchResult(outcome, fitted, notices, run)


def fit(left: Table, right: Table, options: MatchOptions, labels: Sequence[Label]) -> Fitted:
    matcher, scored = Matcher.fit(
        left, right, column_options(left, right, options), options.settings, labels, IN_PROCESS
    )
    return Fitted(
        matcher, options, _by_matcher(matcher, left, scored, options, None).resolve(matcher.labels).links.cutoffs
    )


def _for_fitted(given: MatchOptions, fitted: Fitted, with_job: MatchOptions) -> MatchOptions:
    """The matcher's own options, wherever the user and the job gave none."""
    for name in ("model", *FITTED_OPTIONS):
        if getattr(given, name):
            raise AssinError("matcher_is_fitted", option=Option(name))
    own = {name: getattr(fitted.options, name) for name in MatchOptions.KEPT}
    return with_job.with_kept(with_job.lacking(own) | {name: own[name] for name in FITTED_OPTIONS})


def _by_matcher(
    matcher: Matcher,
    left: Table,
    scored: Scored,
    options: MatchOptions,
    truth: Truth | None,
    cutoffs: Cutoffs | None = None,
) -> _Run:
    """`cutoffs` stand in for a minimum precision."""
    index, reliability = matcher.index, matcher.model.reliability
    policy = Policy(Cutoffs().overridden(options.match_at, options.review_at), options.top or TOP)
    if cutoffs and options.min_precision:
        policy = policy._replace(cutoffs=Cutoffs(cutoffs.match, min(policy.cutoffs.review, cutoffs.match)))
    else:
        policy = policy._replace(min_precision=options.min_precision, judge=judge_of(truth, reliability))

    def resolver(verdicts: Verdicts) -> Links | Settlement:
        if options.settle:
            return settle(scored.pairs, verdicts, policy, scored.rows, index)
        return choose_partners(scored.pairs, verdicts, policy, index.blocker.ranks, bool(options.one_to_one))

    return _Run(
        (left, matcher.right),
        index,
        scored,
        resolver,
        truth,
        bool(options.one_to_one),
        None if options.settle else reliability,
    )


def _by_model(tables: tuple[Table, Table], options: MatchOptions, truth: Truth | None, workers: Workers) -> _Run:
    from assin_sts.matching.resolution.by_score import ScoreResolver
    from assin_sts.matching.resolution.rule import DecisionRule
    from assin_sts.matching.scoring.bulk import BulkScorer
    from assin_sts.matching.scoring.by_model import score_rows
    from assin_sts.workflows.score import report_long_texts

    assert options.model
    handle, top = options.model.aimed_at(options.min_precision), options.top or TOP
    rule = DecisionRule(handle.model, options.match_at, options.review_at)
    index = Index.build(tables[1], schema_for_model(*tables, options))
    rows = index.read(tables[0])
    report_long_texts(rule.model.long_texts([*rows.texts, *index.rows.texts]).sum())
    with (scorer := BulkScorer(handle, workers)).keeping_texts():
        pairs = score_rows(scorer, rule, rows, index.rows, top, bool(options.exact))
    resolver = ScoreResolver(BulkScorer(handle), rule, rows.texts, index.rows.texts)
    resolve = partial(resolver.resolve, pairs, top=top, one_to_one=bool(options.one_to_one))
    return _Run(tables, index, Scored(tables[0], rows, pairs), resolve, truth, bool(options.one_to_one))


def _report(outcome: Outcome, is_new_right: bool) -> None:
    for side in range(1 + is_new_right):
        outcome.rows[side].report_idle(outcome.tables[side], outcome.schema)
    if outcome.schema.equal and not len(outcome.pairs.left):
        warn("no_equal_keys")
    notice("match_tally", path=outcome.tables[0].path, **outcome.links.tally(len(outcome.rows[0]))._asdict())
    outcome.report()
