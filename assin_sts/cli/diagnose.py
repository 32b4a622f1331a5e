from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import echo_tables


@click.command()
@click.argument("systems", nargs=-1, type=options.PATH, metavar="SYSTEM [SYSTEM]")
@options.dataset()
@click.option(
    "--triples",
    type=options.PATH,
    metavar="FILE",
    help="A behavioural test, with the columns anchor, closer, farther and kind.",
)
@click.option(
    "--slice",
    "slices",
    multiple=True,
    metavar="COLUMN",
    help="Your own slices: a column of your file, or FILE.py:NAME. Repeatable.",
)
@options.split
@options.task_of_systems
@options.own_groups
@click.option(
    "--out",
    type=options.PATH,
    metavar="FILE",
    help="A page (.html) or .json. A CSV goes beside it.",
)
@options.files
def diagnose(systems: tuple[Path, ...], features: str | None, **asked: Any) -> None:
    """Show a system's error in each slice, and the pairs that a second system mends or breaks.

    A SYSTEM is whatever `compare` takes, such as a model, or a cell of a study as STUDY:CELL.
    """
    from assin_sts.workflows import diagnose as job
    from assin_sts.workflows.compare import open_systems

    found = job.diagnose(open_systems(systems, features), job.DiagnoseOptions(**asked))
    echo_tables([found.table()])
