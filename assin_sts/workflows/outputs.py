"""The files that match and dedupe write. No label in an earlier file is lost."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from assin_sts.errors import AssinError
from assin_sts.matching.output import report
from assin_sts.matching.output.candidates import candidate_chunks
from assin_sts.matching.output.outcome import Outcome
from assin_sts.matching.output.sheets import result_sheets, with_decimal_mark_of
from assin_sts.matching.review.reviewed_files import read_labels
from assin_sts.messages import Option
from assin_sts.runtime.atomic import free_path
from assin_sts.runtime.notices import collected, muted, notice
from assin_sts.tables import Table, check_output
from assin_sts.tables.reviewed import labels_in
from assin_sts.workflows.kept import TableOptions

Options = TypeVar("Options", bound=TableOptions)


def input_files(tables: Sequence[Path], options: TableOptions) -> list[Path]:
    return [one for one in (*tables, *options.examples, options.truth) if isinstance(one, Path)]


def before_writing(out: Path | None, inputs: Sequence[Path], options: Options) -> Options:
    """Check the destination. A file with labels may be replaced only if this run reads those labels."""
    if not out:
        return options
    is_read = out.exists() and any(isinstance(f, Path) and f.exists() and out.samefile(f) for f in options.reviews)
    check_output(out, input_files(inputs, options), over_labels=is_read or bool(options.job))
    return replace(options, replaces=out) if options.job and not is_read and labels_in(out) else options


def before_reporting(path: Path | None, inputs: Sequence[Path], options: TableOptions) -> None:
    if path and options.model and options.KIND == "dedupe":
        raise AssinError("needs_the_matcher", option=Option("report"))
    if path and path.exists() and any(one.exists() and path.samefile(one) for one in input_files(inputs, options)):
        raise AssinError("output_is_input", path=path)
    if path:
        report.check_destination(path)


def keeping_labels_of(
    out: Path | None, new: Iterable[Table], tables: tuple[Table, Table], options: TableOptions
) -> Iterable[Table]:
    """Give back the chunks that will replace `out`. They are held whole only if that file has labels."""
    if not out or not labels_in(out):
        return new
    _keep_labels(out, whole := Table.joined(new), tables, options)
    return [whole]


def _keep_labels(out: Path, new: Table, tables: tuple[Table, Table], options: TableOptions) -> None:
    """Copy the file aside if it has labels that neither the new table nor a job has."""
    with muted(), collected(alone=True):
        old = read_labels(out, *tables)
        if job := options.open_job():
            job.add_reviews(old, only_new=True)  # it may have been saved again during the run
            return
        carried = {(one.left.key, one.right and one.right.key, one.same) for one in read_labels(new, *tables)}
    if any((one.left.key, one.right and one.right.key, one.same) not in carried for one in old):
        shutil.copy2(out, copy := free_path(out, "marks"))
        notice("labels_kept_aside", path=out, copy=copy)


def match_output(outcome: Outcome, suffix: str, language: str = "en") -> Iterable[Table]:
    """The result in chunks, as a file with this extension holds it."""
    if suffix.lower() == ".xlsx":
        return [
            replace(Table.joined(candidate_chunks(outcome, language)), more_sheets=result_sheets(outcome, language))
        ]
    if suffix.lower() in (".csv", ".tsv", ".txt", ""):
        outcome = replace(outcome, tables=(outcome.tables[0], with_decimal_mark_of(*outcome.tables)))
    return candidate_chunks(outcome, language)
