"""The files that match and dedupe write. No work of a user in an earlier file is lost."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from assin_sts.errors import AssinError
from assin_sts.matching.labels.reviewed_files import read_labels
from assin_sts.matching.output import report
from assin_sts.matching.output.candidates import candidate_table
from assin_sts.matching.output.outcome import Outcome
from assin_sts.matching.output.review_sheet import audit_table, review_sheet
from assin_sts.matching.output.sheets import in_dialect, result_sheets
from assin_sts.messages import LANGUAGES, Option
from assin_sts.runtime.atomic import is_same_file
from assin_sts.runtime.notices import held_back, notice
from assin_sts.tables import Table, check_output, write_output
from assin_sts.tables.replacing import is_unchanged, keep_copy
from assin_sts.tables.reviewed import labels_in
from assin_sts.tables.table import output_dialect
from assin_sts.workflows.dedupe import DedupeResult
from assin_sts.workflows.kept import TableOptions
from assin_sts.workflows.users_columns import carry_over

Options = TypeVar("Options", bound=TableOptions)


def input_files(tables: Sequence[Path], options: TableOptions) -> list[Path]:
    return [one for one in (*tables, *options.examples, options.truth) if isinstance(one, Path)]


def before_writing(out: Path | None, inputs: Sequence[Path], options: Options) -> Options:
    """Check the destination.

    A file with labels may be replaced only if this run reads those labels.
    """
    if not out:
        return options
    is_read = any(isinstance(one, Path) and is_same_file(out, one) for one in options.reviews)
    check_output(out, input_files(inputs, options), over_labels=is_read or bool(options.job))
    return (
        replace(options, replaces=out)
        if options.job and not is_read and labels_in(out)
        else options
    )


class Extras(NamedTuple):
    """The files that a run may write beside its result."""

    report: Path | None
    audit: Path | None
    language: str

    def check(self, others: Sequence[Path | None], options: TableOptions) -> None:
        """`others` are the run's tables and its other outputs."""
        if self.language not in LANGUAGES:
            raise AssinError("bad_choice", option=Option("language"), choices=list(LANGUAGES))
        taken = input_files([one for one in others if one], options)
        for path in filter(None, (self.report, self.audit)):
            if any(is_same_file(path, other) for other in taken):
                raise AssinError("output_is_input", path=path)
        if self.report:
            report.check_destination(self.report)
        if self.audit:
            check_output(self.audit)

    def write(self, outcome: Outcome) -> None:
        if self.report:
            report.write_report(outcome, self.report, self.language)
        if self.audit:
            rows = write_output([audit_table(outcome)], self.audit)
            notice("audit_written", rows=rows, path=self.audit)


def with_users_work(
    out: Path | None, new: Iterable[Table], tables: tuple[Table, Table], options: TableOptions
) -> tuple[Iterable[Table], list[str]]:
    """The chunks to write to `out`, and the names of the columns that a user had added."""
    reviews = [one for one in options.reviews if isinstance(one, Path) and one.is_file()]
    is_edited = out is not None and out.is_file() and not is_unchanged(out)
    has_labels = out is not None and bool(labels_in(out))
    if not (reviews or is_edited or has_labels):
        return new, []
    whole = Table.joined(new)
    if out and has_labels and _loses_labels(out, whole, tables, options):
        keep_copy(out, "marks")
    users_columns = []
    for earlier in [*reviews, *([out] if out and is_edited else [])]:
        carried = carry_over(earlier, whole)
        whole = carried.table
        users_columns += carried.columns
        if not carried.is_whole and out and out.is_file() and out.samefile(earlier):
            keep_copy(out)
    if users_columns:
        notice("columns_carried", columns=users_columns)
    return [whole], users_columns


def _loses_labels(
    out: Path, new: Table, tables: tuple[Table, Table], options: TableOptions
) -> bool:
    """Whether the file has labels that neither the new table nor a job has."""
    with held_back():
        old = read_labels(out, *tables)
        if job := options.open_job():
            job.add_reviews(old, only_new=True)  # it may have been saved again during the run
            return False
        shown = read_labels(replace(new, path=None), *tables)
    kept = {(one.left.key, one.right and one.right.key, one.same) for one in shown}
    return any((one.left.key, one.right and one.right.key, one.same) not in kept for one in old)


def _is_text(suffix: str) -> bool:
    return suffix.lower() in (".csv", ".tsv", ".txt", "")


def match_output(outcome: Outcome, suffix: str, language: str = "en") -> Iterable[Table]:
    """The result in chunks, as a file with this extension holds it."""
    if suffix.lower() == ".xlsx":
        candidates = Table.joined([candidate_table(outcome, language)])
        return [
            replace(
                candidates,
                more_sheets=result_sheets(outcome, language) | review_sheet(outcome, language),
            )
        ]
    if _is_text(suffix):
        dialect = output_dialect(outcome.tables)
        left, right = (
            table
            if dialect.is_of_text_file and table.dialect == dialect
            else in_dialect(table, dialect)
            for table in outcome.tables
        )
        return [candidate_table(replace(outcome, tables=(left, right)), language)]
    return candidate_table(outcome, language).split()


def dedupe_output(result: DedupeResult, suffix: str, merged: bool, language: str = "en") -> Table:
    """Every row with its cluster, or one row for each cluster."""
    source = result.source
    if _is_text(suffix) and (result.files or not source.dialect.is_of_text_file):
        result = replace(result, source=in_dialect(source, source.dialect))
    if merged:
        return result.merged()
    table = result.source.with_columns(result.columns(language))
    return (
        replace(table, more_sheets=review_sheet(result.outcome, language))
        if suffix.lower() == ".xlsx"
        else table
    )
