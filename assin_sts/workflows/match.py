"""Match the rows of two tables, or of one table against a fitted matcher."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from assin_sts.errors import AssinError
from assin_sts.matching.decide.books import Books
from assin_sts.matching.decide.cutoffs import Policy
from assin_sts.matching.decide.partners import choose_partners
from assin_sts.matching.decide.settlement import settle
from assin_sts.matching.labels.labels import Label
from assin_sts.matching.labels.placing import Labels
from assin_sts.matching.labels.quality import Quality, Truth, with_estimate
from assin_sts.matching.matcher import Matcher, Scored
from assin_sts.matching.model.model import Settings
from assin_sts.matching.model.scale import Cutoffs
from assin_sts.matching.output.candidates import candidate_table
from assin_sts.matching.output.outcome import Outcome
from assin_sts.messages import Option
from assin_sts.runtime.notices import Notice, collected, held_back, notice, warn
from assin_sts.runtime.workers import open_workers
from assin_sts.tables import Table
from assin_sts.workflows.columns import Names, open_table
from assin_sts.workflows.compared_columns import chosen_columns, column_options, keep_chosen
from assin_sts.workflows.kept import TableOptions

TOP = 3
# A fitted matcher keeps these, and the others may change from one call to the next.
FITTED_OPTIONS = (
    "compare",
    "left_columns",
    "right_columns",
    "require_equal",
    "ignore_words",
    "exact",
)


@dataclass(frozen=True)
class MatchOptions(TableOptions):
    KIND: ClassVar[str] = "match"
    NAMED: ClassVar[tuple[str, str]] = "left_columns", "right_columns"
    KEPT: ClassVar[tuple[str, ...]] = (
        *TableOptions.KEPT,
        *NAMED,
        "top",
        "one_to_one",
        "settle",
        "right_sheet",
    )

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
        if self.settle and self.model:
            raise AssinError("needs_the_matcher", option=Option("settle"))

    @property
    def settings(self) -> Settings:
        return Settings(
            top=self.top or TOP,
            exact=bool(self.exact),
            spreads_copies=bool(self.one_to_one),
            counts_payers=bool(self.settle),
            networks=self.networks,
        )


@dataclass(frozen=True)
class Fitted:
    matcher: Matcher
    options: MatchOptions
    # Those of the fit, so that a minimum precision does not tie later rows together.
    cutoffs: Cutoffs

    def refitted(
        self, options: MatchOptions, labels: Sequence[Label], right: Table | None = None
    ) -> "Fitted":
        """With more labels, or with an updated right table. It keeps its columns and its labels."""
        matcher = self.matcher
        options = replace(options, chosen=chosen_columns(matcher.index.schema))
        return fit(
            matcher.sample, right or matcher.right, options, [*matcher.labels.labels, *labels]
        )

    def updated(self, right: Path | Table, reading: MatchOptions) -> "Fitted":
        sheet = reading.right_sheet or reading.reading.sheet
        table = open_table(
            right, replace(reading.reading, sheet=sheet), [self.matcher.right.header], side=1
        )
        with held_back():
            return self.refitted(self.options, [], table)


@dataclass(frozen=True)
class _Run:
    """All that comes before the decisions."""

    left: Table
    matcher: Matcher
    scored: Scored
    options: MatchOptions
    policy: Policy
    truth: Truth | None = None

    @cached_property
    def books(self) -> Books:
        return Books.read(
            self.scored.table, self.matcher.right, self.scored.rows, self.matcher.index
        )

    def resolve(self, labels: Labels) -> Outcome:
        index, (table, rows, pairs) = self.matcher.index, self.scored
        verdicts = labels.on(table, rows, index)
        policy = self.policy._replace(top=self.options.top or TOP)
        one_to_one, settlement = bool(self.options.one_to_one), None
        if self.options.settle:
            settlement = settle(pairs, verdicts, policy, self.books, rows, index)
            links = settlement.links
        else:
            links = choose_partners(pairs, verdicts, policy, index.blocker.ranks, one_to_one)
        truth = self.truth
        measured = truth.of_links(links, by_pair=bool(settlement)) if truth else Quality()
        return Outcome(
            tables=(self.left, self.matcher.right),
            rows=(rows, index.rows),
            schema=index.schema,
            pairs=pairs,
            verdicts=verdicts,
            links=links,
            quality=with_estimate(measured, links, policy.caution),
            truth=truth,
            settlement=settlement,
            one_to_one=one_to_one,
        )


@dataclass(frozen=True)
class MatchResult:
    outcome: Outcome
    fitted: Fitted | None  # None for a sentence model
    notices: list[Notice]
    run: _Run

    @cached_property
    def table(self) -> Table:
        return Table.joined([candidate_table(self.outcome, "en")])

    def with_labels(self, labels: Sequence[Label]) -> "MatchResult":
        """The labels decide their pairs. Nothing is fitted again."""
        matcher = self.run.matcher
        return replace(
            self, outcome=self.run.resolve(Labels.place(labels, matcher.right, matcher.index))
        )


def open_tables(
    left: Path | Table, right: Path | Table, options: MatchOptions
) -> tuple[Table, Table]:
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
            tables = (
                open_table(left, given.reading, [right.matcher.index.schema.headers[0]]),
                right.matcher.right,
            )
        else:
            tables = open_tables(left, right, given := options.completed_by(job))
        if check_right:
            check_right(tables[1])
        labels, truth = given.labels(job, *tables), given.read_truth(*tables)
        given.policy(truth)  # refuses a bad cut-off before the work
        fitted = None
        with open_workers(given.scheduler) as workers:
            if isinstance(right, Fitted):
                fitted = right.refitted(given, labels) if labels else right
                matcher = fitted.matcher
                scored = matcher.score(tables[0], given.settings, workers)
            else:
                columns = column_options(*tables, given)
                matcher, scored = Matcher.fit(
                    *tables, columns, given.settings, labels, given.scorer(workers), workers
                )
        policy = given.policy(truth, matcher.model.is_calibrated)
        if fitted and given.min_precision and options.min_precision is None:
            policy = _with_fitted_cutoff(policy, fitted.cutoffs.match)
        run = _Run(tables[0], matcher, scored, given, policy, truth)
        outcome = run.resolve(matcher.labels)
        if not given.model and not fitted:
            fitted = Fitted(matcher, given, outcome.links.cutoffs)
        if job:
            job.keep_options(given.to_keep())
            keep_chosen(job, given, outcome.schema)
        given.report_long_texts(outcome)
        _report(outcome, is_new_right=not isinstance(right, Fitted))
    return MatchResult(outcome, fitted, notices, run)


def fit(left: Table, right: Table, options: MatchOptions, labels: Sequence[Label]) -> Fitted:
    matcher, scored = Matcher.fit(
        left, right, column_options(left, right, options), options.settings, labels
    )
    policy = options.policy(truth=None, is_calibrated=matcher.model.is_calibrated)
    outcome = _Run(left, matcher, scored, options, policy).resolve(matcher.labels)
    return Fitted(matcher, options, outcome.links.cutoffs)


def _with_fitted_cutoff(policy: Policy, lowest: float) -> Policy:
    return policy._replace(
        cutoffs=Cutoffs(lowest, min(policy.cutoffs.review, lowest)), min_precision=None
    )


def _for_fitted(given: MatchOptions, fitted: Fitted, with_job: MatchOptions) -> MatchOptions:
    """The matcher's own options, wherever the user and the job gave none."""
    for name in ("model", *FITTED_OPTIONS):
        if getattr(given, name):
            raise AssinError("matcher_is_fitted", option=Option(name))
    own = {name: getattr(fitted.options, name) for name in MatchOptions.KEPT}
    return with_job.with_kept(with_job.lacking(own) | {name: own[name] for name in FITTED_OPTIONS})


def _report(outcome: Outcome, is_new_right: bool) -> None:
    for side in range(1 + is_new_right):
        outcome.rows[side].report_idle(outcome.tables[side], outcome.schema)
    if outcome.schema.equal and not len(outcome.pairs.left):
        warn("no_equal_keys")
    notice(
        "match_tally",
        path=outcome.tables[0].path,
        **outcome.links.tally(len(outcome.rows[0]))._asdict(),
    )
    outcome.report()
