"""The files that match and dedupe write. No mark in an earlier file is lost."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from assin_sts.jobs.kept import TableOptions
from assin_sts.jobs.match import MatchResult
from assin_sts.matching.reviews import read_marks
from assin_sts.matching.sheets import result_sheets, with_one_decimal_mark
from assin_sts.runtime.atomic import free_path
from assin_sts.runtime.notices import collected, muted, notice
from assin_sts.tables import Table, check_output
from assin_sts.tables.reviewed import marks_in

Options = TypeVar("Options", bound=TableOptions)


def before_writing(out: Path | None, inputs: Sequence[Path], options: Options) -> Options:
    """Check the destination. A file with marks may be replaced only if this run reads those marks."""
    if not out:
        return options
    is_read = out.exists() and any(isinstance(f, Path) and f.exists() and out.samefile(f) for f in options.reviews)
    check_output(out, inputs, over_marks=is_read or bool(options.job))
    return replace(options, replaces=out) if options.job and not is_read and marks_in(out) else options


def keep_marks_of(out: Path | None, new: Table, tables: tuple[Table, Table], options: TableOptions) -> None:
    """Copy the file aside if it has marks that neither the new table nor a job has."""
    if not out or not marks_in(out):
        return
    with muted(), collected(alone=True):
        old = read_marks(out, *tables)
        job = options.open_job()
        if job:
            job.add_marks(old, only_new=True)  # it may have been saved again during the run
            return
        carried = {(mark.left.key, mark.right.key, mark.same) for mark in read_marks(new, *tables)}
    if any((mark.left.key, mark.right.key, mark.same) not in carried for mark in old):
        shutil.copy2(out, copy := free_path(out, "marks"))
        notice("marks_kept_aside", path=out, copy=copy)


def match_output(result: MatchResult, suffix: str, language: str = "en") -> Table:
    """The result as a file with this extension holds it."""
    table = result.table if language == "en" else result.worded_table(language)
    if suffix.lower() == ".xlsx":
        return replace(table, more_sheets=result_sheets(*result.tables, result.outcome, language))
    return with_one_decimal_mark(table, *result.tables) if suffix.lower() in (".csv", ".tsv", ".txt", "") else table
