from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import deliver


@click.command()
@click.argument("left", type=options.PATH)
@click.argument("right", type=options.PATH)
@options.model
@options.columns("--left-columns")
@options.columns("--right-columns")
@click.option("--require-equal", multiple=True, metavar="A=B", help="LEFT's column A must equal RIGHT's B. Repeatable.")
@options.ignore_words
@click.option(
    "--top", type=click.IntRange(1), default=3, show_default=True, metavar="K", help="Candidates for each row."
)
@click.option("--one-to-one", is_flag=True, help="Give each right row to one left row at most.")
@options.match_at
@click.option("--review-at", type=float, metavar="SCORE", help="The lowest score that is worth a review.")
@options.target
@options.exact
@options.scheduler
@options.out_table
@click.option("--right-sheet", metavar="NAME", help="RIGHT's sheet. [default: as --sheet]")
@options.reading
def match(left: Path, right: Path, model: Path | None, target: Any, out: Path | None, **asked: Any) -> None:
    """Find the partner in RIGHT of each row of LEFT, and mark the doubtful ones for review."""
    from assin_sts.jobs import match as job
    from assin_sts.models.handle import ModelHandle
    from assin_sts.tables import check_output

    if out:
        check_output(out, [left, right])
    deliver([job.match(left, right, job.MatchOptions(ModelHandle(model, target), **options.given(asked))).table], out)
