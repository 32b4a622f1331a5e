from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import deliver


@click.command()
@click.argument("file", type=options.PATH)
@options.matching_model
@options.own_groups
@options.repeatable(
    "--compare",
    "A[:KIND[:TOLERANCE]]",
    "Compare column A " + options.KINDS_HELP,
)
@options.columns("--columns")
@options.repeatable("--require-equal", "A", "A column that must be equal.")
@options.ignore_words
@options.match_at
@options.review_at
@options.target
@options.reviews
@options.job
@options.exact
@options.out_table
@click.option("--merged", type=options.PATH, metavar="FILE", help="Also write one row for each cluster.")
@options.reading
def dedupe(file: Path, model: Path | None, target: Any, out: Path | None, merged: Path | None, **asked: Any) -> None:
    """Give one cluster number to the rows of FILE that stand for the same thing. Every row is kept."""
    from assin_sts.jobs import dedupe as job
    from assin_sts.jobs import outputs
    from assin_sts.tables import check_output

    chosen = job.DedupeOptions(**options.deciding_model(model, target, asked.pop("features")), **options.given(asked))
    chosen = outputs.before_writing(out, [file], chosen)
    if merged:
        if out and out.resolve() == merged.resolve():
            raise click.UsageError("--out and --merged name one file. Give them different names.")
        check_output(merged, [file])
    result = job.dedupe(file, chosen)
    table = result.source.with_columns(result.columns())
    outputs.keep_marks_of(out, table, (result.source, result.source), chosen)
    deliver([table], out)
    if merged:
        deliver([result.merged()], merged)
