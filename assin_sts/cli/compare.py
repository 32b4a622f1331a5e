from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import echo_json, echo_tables


@click.command()
@click.argument("systems", nargs=-1, type=options.PATH, metavar="SYSTEM SYSTEM...")
@options.datasets
@options.split
@options.task_of_systems
@options.own_groups
@click.option(
    "--out",
    type=options.PATH,
    metavar="DIR",
    help="Also write the tables, as CSV, Markdown, LaTeX and HTML.",
)
@options.as_json
@options.files
def compare(
    systems: tuple[Path, ...],
    datasets: tuple[str, ...],
    features: str | None,
    as_json: bool,
    **asked: Any,
) -> None:
    """Measure systems on one or more data sets, and test their differences.

    A SYSTEM is a model, a file of predictions, a cell of a study as STUDY:CELL, or one of the
    baselines tfidf and minilm. A gain is that of a later system over an earlier one.
    """
    from assin_sts.workflows import compare as job

    named = job.open_systems(systems, features)
    result = job.compare(list(dict.fromkeys(datasets)), named, job.CompareOptions(**asked))
    echo_json(
        {"systems": result.systems, "comparisons": result.comparisons}
    ) if as_json else echo_tables(result.tables())
