from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import echo_json, echo_rows, figure


@click.command()
@options.model
@options.own_groups
@click.option(
    "--predictions",
    type=options.PATH,
    metavar="FILE",
    help="Measure a table or XML file of predictions.",
)
@options.task_of_systems
@options.dataset(required=True)
@options.split
@click.option(
    "--out",
    type=options.PATH,
    metavar="FILE",
    help="Write the predictions: a table, or ASSIN's .xml.",
)
@options.cut
@options.target
@click.option(
    "--plot",
    type=options.PATH,
    metavar="FILE",
    help="Threshold mode: the reliability plot (PNG, SVG, PDF).",
)
@options.baselines
@options.as_json
@options.files
def evaluate(
    model: Path | None,
    features: str | None,
    predictions: Path | None,
    dataset: str,
    target: Any,
    as_json: bool,
    **asked: Any,
) -> None:
    """Measure a model, or a file of predictions, against labelled pairs."""
    from assin_sts.errors import AssinError
    from assin_sts.evaluation.predictions import Predictions
    from assin_sts.models.handle import ModelHandle
    from assin_sts.workflows import evaluate as job

    if predictions and (model or target or features):
        raise AssinError("model_or_predictions")
    if model and model.is_file() and not target:
        predictions = model
    task = asked["task"]
    system = (
        Predictions(predictions)
        if predictions
        else ModelHandle.for_task(task, model, target, features).model
    )
    result = job.evaluate(dataset, job.EvaluateOptions(system, **asked))
    echo_json(result.figures) if as_json else echo_evaluation(result)


def echo_figures(title: str, figures: dict[str, Any]) -> None:
    rows = []
    for name, value in figures.items():
        low, high = figures.get(f"{name}_low"), figures.get(f"{name}_high")
        if not name.endswith(("_low", "_high")):
            rows.append(
                [
                    name,
                    figure(value),
                    "" if low is None else f"95% interval {low:.4f} to {high:.4f}",
                ]
            )
    click.echo(title)
    echo_rows(rows, "  ")


def echo_evaluation(result: Any) -> None:
    echo_figures(f"{result.dataset}, {result.split}", result.figures)
    click.echo(f"  {result.signature}")
