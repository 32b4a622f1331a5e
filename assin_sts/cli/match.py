from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import deliver


@click.command()
@click.argument("left", type=options.PATH)
@click.argument("right", type=options.PATH)
@options.matching_model
@options.own_groups
@options.repeatable(
    "--compare",
    "A=B[:KIND[:TOLERANCE]]",
    "Compare LEFT's column A with RIGHT's B " + options.KINDS_HELP,
)
@options.columns("--left-columns")
@options.columns("--right-columns")
@options.repeatable("--require-equal", "A=B", "LEFT's column A must equal RIGHT's B.")
@options.ignore_words
@click.option(
    "--top", type=click.IntRange(1), default=3, show_default=True, metavar="K", help="Candidates for each row."
)
@click.option("--one-to-one/--many-to-one", default=False, help="Give each right row to one left row at most.")
@options.match_at
@options.review_at
@options.target
@options.reviews
@options.job
@options.exact
@options.scheduler
@options.out_table
@click.option("--right-sheet", metavar="NAME", help="RIGHT's sheet. [default: as --sheet]")
@options.reading
def match(left: Path, right: Path, model: Path | None, target: Any, out: Path | None, **asked: Any) -> None:
    """Find the partner in RIGHT of each row of LEFT, and mark the doubtful ones for review."""
    from assin_sts.jobs import match as job
    from assin_sts.jobs import outputs

    chosen = job.MatchOptions(**options.deciding_model(model, target, asked.pop("features")), **options.given(asked))
    chosen = outputs.before_writing(out, [left, right], chosen)
    result = job.match(left, right, chosen)
    table = outputs.match_output(result, out.suffix if out else "")
    outputs.keep_marks_of(out, table, result.tables, chosen)
    deliver([table], out)
