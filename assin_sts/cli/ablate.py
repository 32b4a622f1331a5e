from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import echo_tables


@click.command()
@options.dataset(default="assin2")
@options.task
@options.embeddings
@options.encoder
@click.option(
    "--arch", "architecture", type=options.ARCHITECTURES, default="bilstm", show_default=True
)
@click.option(
    "--features", metavar="G,G", help="The groups to study, or FILE.py:NAME. [default: paper]"
)
@click.option(
    "--leave-one-out",
    is_flag=True,
    help="Leave each group out in turn, instead of trying each group and each pair.",
)
@click.option(
    "--cell",
    "cells",
    multiple=True,
    metavar="G,G",
    help="Try these groups or columns together. Repeatable.",
)
@click.option(
    "--by-column",
    is_flag=True,
    help="Try each column alone, or leave each out, instead of each group.",
)
@click.option(
    "--reference",
    metavar="CELL",
    help="Test each cell against this one, such as your baseline. [default: basic]",
)
@click.option(
    "--full/--quick",
    help="Train the whole network for each cell, or only its head. [default: quick]",
)
@click.option(
    "--seeds",
    type=click.IntRange(1),
    default=3,
    show_default=True,
    metavar="N",
    help="Runs for each cell.",
)
@options.seed
@options.epochs
@options.scheduler
@options.out_study
@options.files
def ablate(dataset: str, **asked: Any) -> None:
    """Find which feature groups help, and which differences are real.

    After Ctrl-C or a kill, the same command goes on from its last finished cell.
    """
    from assin_sts.workflows import ablate as job

    echo_tables(job.ablate(dataset, job.AblateOptions(**asked)).tables)
