from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import echo_json, echo_rows, echo_tables
from assin_sts.runtime.runs import new_run_path

_groups = click.option(
    "--features",
    "groups",
    metavar="G,G",
    default="paper",
    show_default=True,
    help="Groups, FILE.py:NAME, classic or all.",
)


@click.group()
def features() -> None:
    """List feature groups, write them as a table, and report on their columns."""


@features.command("list")
@click.option("--features", "groups", metavar="G,G", help="These groups alone, or FILE.py:NAME.")
def list_groups(groups: str | None) -> None:
    """Show the groups and their columns."""
    from assin_sts.features.registry import PAPER, group_names, parse_groups, traits_of

    for name in parse_groups(groups, directional=True) if groups else group_names():
        group = traits_of(name)
        click.echo(f"{name}{' (paper)' if name in PAPER else ''}: {group.description}")
        click.echo(click.wrap_text(", ".join(group.columns), 100, "    ", "    "))


@features.command()
@options.dataset(default="assin2")
@options.embeddings
@options.encoder
@_groups
@options.graph_includes_test
@click.option(
    "--published-splits",
    is_flag=True,
    help="Keep every row in its published split, even if another split has the same pair.",
)
@options.seed
@options.scheduler
@click.option(
    "--out", type=options.PATH, metavar="FILE", help="[default: a new CSV file under runs/]"
)
@options.files
def build(
    dataset: str, groups: str, scheduler: str | None, out: Path | None, files: Any, **asked: Any
) -> None:
    """Write the features of a data set's pairs, in the splits that `train` uses."""
    from assin_sts.corpora.datasets import load_dataset
    from assin_sts.features.registry import parse_groups
    from assin_sts.features.table import TableOptions, write_feature_table
    from assin_sts.runtime.workers import open_workers
    from assin_sts.tables import check_output

    out = out or new_run_path("features", Path(dataset).stem, suffix=".csv")
    check_output(out, [Path(dataset), files.dev, files.test])
    names, data = parse_groups(groups), load_dataset(dataset, files, asked["seed"])
    with open_workers(scheduler) as workers:
        about = write_feature_table(data, names, out, TableOptions(**asked), workers)

    if sizes := about["graph"]:
        click.echo("Token graph of the published splits (train includes dev)")
        echo_rows(
            [
                [split, f"{n['nodes']:,} nodes", f"{n['edges']:,} edges"]
                for split, n in sizes.items()
            ],
            "  ",
        )
    if (shares := about["coverage"])["train"]:
        click.echo("Share of words known")
        echo_rows(
            [
                [g, *(f"{s} {shares[s][g]:.1%}" for s in shares if g in shares[s])]
                for g in shares["train"]
            ],
            "  ",
        )
    click.echo(f"Wrote {about['pairs']:,} pairs to {out}")


@features.command()
@options.dataset(default="assin2")
@options.task
@options.embeddings
@options.encoder
@_groups
@options.seed
@click.option(
    "--out",
    type=options.PATH,
    metavar="DIR",
    help="For the tables and plots. [default: a folder under runs/]",
)
@options.as_json
@options.files
def report(
    dataset: str,
    task: str,
    groups: str,
    seed: int,
    out: Path | None,
    as_json: bool,
    files: Any,
    **sources: str | None,
) -> None:
    """Give the importance of groups and columns, and their correlation, overlap and shift."""
    from assin_sts.corpora.datasets import load_dataset
    from assin_sts.errors import AssinError
    from assin_sts.features.registry import parse_groups
    from assin_sts.runtime.notices import notice
    from assin_sts.studies.feature_report import report_features
    from assin_sts.studies.report import check_report_folder

    check_report_folder(out := out or new_run_path("report", Path(dataset).stem))
    if not (names := parse_groups(groups, directional=task == "entailment")):
        raise AssinError("table_needs_group")
    found = report_features(
        load_dataset(dataset, files, seed, task=task), names, seed=seed, **sources
    )
    found.write(out)
    echo_json(
        {
            "columns": [column._asdict() for column in found.columns],
            "groups": [group._asdict() for group in found.groups],
        }
    ) if as_json else echo_tables(found.tables())
    notice("study_written", folder=out)
