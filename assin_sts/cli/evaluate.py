from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import echo_json, echo_rows, figure


@click.command()
@options.model
@options.dataset(required=True)
@click.option(
    "--split",
    type=click.Choice(["train", "dev", "test", "all"]),
    help="The split to measure. [default: test; all for a file with no splits that the model did not train on]",
)
@click.option("--out", type=options.PATH, metavar="FILE", help="Write the predictions: a table, or ASSIN's .xml.")
@options.cut
@options.target
@click.option("--plot", type=options.PATH, metavar="FILE", help="Threshold mode: the reliability plot (PNG, SVG, PDF).")
@options.baselines
@options.as_json
@options.files
def evaluate(model: Path | None, dataset: str, target: Any, as_json: bool, **asked: Any) -> None:
    """Measure a model against labelled pairs."""
    from assin_sts.jobs import evaluate as job
    from assin_sts.models.handle import ModelHandle

    result = job.evaluate(dataset, job.EvaluateOptions(ModelHandle(model, target).model, **asked))
    echo_json(result.figures) if as_json else echo_evaluation(result)


def echo_evaluation(result: Any) -> None:
    rows = []
    for name, value in result.figures.items():
        low, high = result.figures.get(f"{name}_low"), result.figures.get(f"{name}_high")
        if not name.endswith(("_low", "_high")):
            rows.append([name, figure(value), "" if low is None else f"95% interval {low:.4f} to {high:.4f}"])
    click.echo(f"{result.dataset}, {result.split}")
    echo_rows(rows, "  ")
    click.echo(f"  {result.signature}")
