from pathlib import Path

import click

from assin_sts.cli import options
from assin_sts.cli.output import echo_tables
from assin_sts.runtime.notices import notice
from assin_sts.runtime.runs import new_run_path


@click.command()
@click.option(
    "--datasets",
    metavar="D,D",
    callback=options.names,
    help="[default: the five ASSIN sets, and sick]",
)
@click.option(
    "--embeddings", metavar="E,E", callback=options.names, help="[default: assin,nlpl63,nilc]"
)
@options.seed
@options.epochs
@options.scheduler
@options.out_study
def reproduce(
    datasets: list[str],
    embeddings: list[str],
    seed: int,
    epochs: int | None,
    scheduler: str | None,
    out: Path | None,
) -> None:
    """Run the two papers' experiments, and set our figures beside theirs.

    After Ctrl-C or a kill, the same command goes on from its last finished cell.
    """
    from assin_sts.runtime.workers import open_workers
    from assin_sts.studies.folder import open_study, unfinished_beside
    from assin_sts.studies.reproduction import plan
    from assin_sts.studies.reproduction_report import report

    reproduction = plan(datasets, embeddings, seed=seed, epochs=epochs)
    out = out or unfinished_beside(new_run_path("reproduce"), reproduction.identity)
    with open_workers(scheduler) as workers, open_study(out, reproduction.identity) as study:
        reproduction.run(study, workers)
        echo_tables(report(reproduction, study))
    notice("study_written", folder=out)
