from collections import deque
from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import deliver, echo_json, echo_json_rows


@click.command()
@click.argument("texts", nargs=-1, metavar="[TEXT TEXT]")
@options.model
@options.task_of_model
@options.own_groups
@click.option(
    "--pairs", "path", type=options.PATH, metavar="FILE", help="A table with two texts in each row."
)
@options.out_table
@options.target
@options.as_json
@options.scheduler
@options.layout
def score(
    texts: tuple[str, ...],
    model: Path | None,
    task: str | None,
    features: str | None,
    path: Path | None,
    out: Path | None,
    target: Any,
    as_json: bool,
    scheduler: str | None,
    layout: Any,
) -> None:
    """Score two texts, or every row of a file."""
    from assin_sts.models.handle import ModelHandle
    from assin_sts.models.model import as_columns
    from assin_sts.tables import Table, check_output
    from assin_sts.workflows.score import ScoreOptions, one_pair, score_file, score_texts

    if len(texts) != (0 if path else 2):
        raise click.UsageError("Give two texts, each in quotes, or else --pairs FILE.")
    if scheduler and not path:
        raise click.UsageError("--scheduler goes with --pairs FILE.")
    if out:
        check_output(out, [path])

    chosen = ScoreOptions(ModelHandle.for_task(task, model, target, features), layout, scheduler)
    if path:
        chunks = score_file(path, chosen)
        chunks = echo_json_rows(chunks) if as_json else chunks
        deliver(chunks, out) if out or not as_json else deque(chunks, maxlen=0)
        return
    one_pair(*texts)
    columns = as_columns(score_texts([texts[0]], [texts[1]], chosen))
    if out:
        deliver([Table(["text_a", "text_b"], [list(texts)]).with_columns(columns)], out)
    if as_json:
        echo_json({name: cells[0] for name, cells in columns.items()})
    else:
        click.echo(
            "\n".join(
                f"{c[0]}" if len(columns) == 1 else f"{name} {c[0]}" for name, c in columns.items()
            )
        )
