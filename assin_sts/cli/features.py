from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import echo_rows
from assin_sts.runtime.runs import new_run_path


@click.group()
def features() -> None:
    """List feature groups, and write them as a table."""


@features.command("list")
def list_groups() -> None:
    """Show the groups and their columns."""
    from assin_sts.features.registry import PAPER, group_class, group_names

    for name in group_names():
        group = group_class(name)
        click.echo(f"{name}{' (paper)' if name in PAPER else ''}: {group.description}")
        click.echo(click.wrap_text(", ".join(group.columns), 100, "    ", "    "))


@features.command()
@options.dataset(default="assin2")
@options.embeddings
@options.encoder
@click.option("--features", "groups", metavar="G,G", default="paper", show_default=True, help="Groups, or all.")
@options.graph_includes_test
@options.seed
@options.scheduler
@click.option("--out", type=options.PATH, metavar="FILE", help="[default: a new CSV file under runs/]")
@options.files
def build(
    dataset: str,
    embeddings: str | None,
    encoder: str | None,
    groups: str,
    graph_includes_test: bool,
    seed: int,
    scheduler: str | None,
    out: Path | None,
    files: Any,
) -> None:
    """Write the features of every pair of a data set."""
    from assin_sts.corpora.datasets import load_dataset
    from assin_sts.embeddings.sources import open_provider
    from assin_sts.features.feature_set import FeatureSet
    from assin_sts.features.registry import parse_groups
    from assin_sts.features.table import fitting_pairs, write_feature_table
    from assin_sts.runtime.workers import open_workers
    from assin_sts.tables import check_output

    out = out or new_run_path("features", Path(dataset).stem, suffix=".csv")
    check_output(out, [Path(dataset), files.dev, files.test])
    names, data = parse_groups(groups), load_dataset(dataset, files, seed)
    provider = open_provider(embeddings, encoder, texts=fitting_pairs(data).texts, seed=seed)
    with open_workers(scheduler) as workers:
        about = write_feature_table(data, FeatureSet(names, provider), out, seed, graph_includes_test, workers)

    if sizes := about["graph"]:
        click.echo("Token graph (train includes dev)")
        echo_rows([[split, f"{n['nodes']:,} nodes", f"{n['edges']:,} edges"] for split, n in sizes.items()], "  ")
    if (shares := about["coverage"])["train"]:
        click.echo("Share of words known")
        echo_rows([[g, *(f"{s} {shares[s][g]:.1%}" for s in shares if g in shares[s])] for g in shares["train"]], "  ")
    click.echo(f"Wrote {about['pairs']:,} pairs to {out}")
