from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import echo_study
from assin_sts.runtime.runs import new_run_path


@click.command()
@options.dataset(default="assin2")
@options.embeddings
@options.encoder
@click.option("--arch", "architecture", type=options.ARCHITECTURES, default="bilstm", show_default=True)
@click.option("--features", metavar="G,G", help="The groups to study. [default: paper]")
@click.option(
    "--leave-one-out", is_flag=True, help="Leave each group out in turn, instead of trying each group and each pair."
)
@click.option("--cell", "cells", multiple=True, metavar="G,G", help="Try these groups together. Repeatable.")
@click.option("--full/--quick", help="Train the whole network for each cell, or only its head. [default: quick]")
@click.option("--seeds", type=click.IntRange(1), default=3, show_default=True, metavar="N", help="Runs for each cell.")
@options.seed
@options.epochs
@options.scheduler
@options.out_study
@options.files
def ablate(
    dataset: str,
    features: str | None,
    leave_one_out: bool,
    cells: tuple[str, ...],
    full: bool,
    seeds: int,
    scheduler: str | None,
    out: Path | None,
    files: Any,
    **asked: Any,
) -> None:
    """Find which feature groups help, and which differences are real.

    After Ctrl-C or a kill, the same command goes on from its last finished cell.
    """
    from assin_sts.corpora.datasets import load_dataset
    from assin_sts.runtime.workers import open_workers
    from assin_sts.studies.ablation import plan
    from assin_sts.studies.ablation_report import report
    from assin_sts.studies.folder import open_study, unfinished_beside

    ablation = plan(load_dataset(dataset, files, asked["seed"]), features, cells, seeds, full, leave_one_out, **asked)
    out = out or unfinished_beside(new_run_path("ablate", Path(dataset).stem), ablation.identity)
    with open_workers(scheduler) as workers, open_study(out, ablation.identity) as study:
        ablation.run(study, workers)
        echo_study(report(ablation, study), out)
