from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import deliver


@click.command()
@click.argument("file", type=options.PATH)
@options.model
@options.columns("--columns")
@click.option("--require-equal", multiple=True, metavar="A", help="A column that must be equal. Repeatable.")
@options.ignore_words
@options.match_at
@options.target
@options.exact
@options.out_table
@options.reading
def dedupe(file: Path, model: Path | None, target: Any, out: Path | None, **asked: Any) -> None:
    """Give one cluster number to the rows of FILE that stand for the same thing. Every row is kept."""
    from assin_sts.jobs import dedupe as job
    from assin_sts.models.handle import ModelHandle
    from assin_sts.tables import check_output

    if out:
        check_output(out, [file])
    result = job.dedupe(file, job.DedupeOptions(ModelHandle(model, target), **options.given(asked)))
    deliver([result.source.with_columns(result.columns)], out)
