from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import deliver, echo_json_rows


@click.command()
@click.argument("query")
@click.argument("path", metavar="TEXTS_FILE", type=options.PATH)
@click.option(
    "--top",
    type=click.IntRange(1),
    default=5,
    show_default=True,
    metavar="N",
    help="The number of texts.",
)
@options.columns("--columns")
@options.model
@options.own_groups
@options.out_table
@options.as_json
@options.reading
def search(
    query: str,
    path: Path,
    top: int,
    columns: str | None,
    model: Path | None,
    features: str | None,
    out: Path | None,
    as_json: bool,
    reading: Any,
) -> None:
    """Find the texts of a file that are nearest in meaning to QUERY."""
    from assin_sts.models.handle import ModelHandle
    from assin_sts.tables import check_output
    from assin_sts.workflows import search as job
    from assin_sts.workflows.columns import open_table
    from assin_sts.workflows.score import one_pair

    if out:
        check_output(out, [path])
    query, table = one_pair(query, query).texts[0], open_table(path, reading, [columns])
    handle = ModelHandle.for_task("similarity", model, features=features)
    found = job.search([query], job.texts_of(table, columns), handle, top, path)
    chunks = [replace(job.with_other_columns(found, table), dialect=table.dialect)]
    if as_json:
        deque(echo_json_rows(chunks), maxlen=0)
    if out or not as_json:
        deliver(chunks, out)
