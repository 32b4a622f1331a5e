from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.evaluate import echo_evaluation, echo_figures
from assin_sts.errors import AssinError


@click.command()
@options.dataset(required=True)
@click.option(
    "--arch",
    "architecture",
    type=options.ARCHITECTURES,
    help="The architecture. [default: bilstm; encoder in threshold mode]",
)
@click.option(
    "--start-from",
    type=options.PATH,
    metavar="MODEL",
    help="Continue from default, best, large, fast or a folder. It suits a few hundred pairs.",
)
@options.task
@click.option(
    "--mode",
    type=click.Choice(["regression", "threshold"]),
    default="regression",
    show_default=True,
)
@click.option(
    "--features",
    metavar="G,G",
    help="Groups, FILE.py:NAME, paper, classic, all or none. [default: by architecture]",
)
@options.embeddings
@options.encoder
@click.option(
    "--cross-encoder",
    metavar="NAME",
    help="For ensemble. [default: the --encoder that you give, or else mdeberta]",
)
@click.option(
    "--tune/--freeze",
    default=None,
    help="Whether the encoder or fast's vectors learn. [default: by mode]",
)
@click.option(
    "--teacher",
    type=options.PATH,
    metavar="DIR",
    help="For fast: a model to learn from. [default: tune one]",
)
@click.option(
    "--ignore-case", is_flag=True, help="The encoder ignores capitals and missing accents."
)
@options.epochs
@click.option(
    "--patience",
    type=click.IntRange(0),
    metavar="N",
    help="Stop after N epochs with no gain; 0 never stops.",
)
@click.option("--learning-rate", type=float, metavar="X", help="[default: by architecture]")
@click.option("--batch-size", type=int, metavar="N", help="[default: by architecture]")
@click.option(
    "--units",
    type=int,
    metavar="N",
    help="Of the LSTM, the adapter, the hidden layer or a tree. [default: by architecture]",
)
@click.option("--dropout", type=float, metavar="X", help="[default: by architecture]")
@click.option(
    "--folds",
    type=click.IntRange(2),
    metavar="K",
    help="Also cross-validate, for a small data set.",
)
@click.option(
    "--distance",
    type=click.Choice(["manhattan", "euclidean", "minkowski"]),
    help="For threshold mode. [default: minkowski]",
)
@options.cut
@click.option(
    "--negatives",
    type=click.Choice(["random", "near"]),
    help="How wrong pairs are drawn for a file of true matches. [default: random]",
)
@options.target
@options.graph_includes_test
@options.seed
@click.option(
    "--seeds", type=click.IntRange(1), metavar="N", help="Train N runs, and average them."
)
@options.baselines
@click.option(
    "--out",
    type=options.PATH,
    metavar="DIR",
    help="The model folder. [default: a new folder under runs/]",
)
@options.files
def train(
    dataset: str,
    teacher: Path | None,
    start_from: Path | None,
    target: Any,
    baselines: bool,
    out: Path | None,
    folds: int | None,
    files: Any,
    **asked: Any,
) -> None:
    """Train a model, save it, and measure it on the test split.

    After Ctrl-C or a kill, the same command goes on from its last checkpoint.
    """
    from assin_sts.workflows import train as job
    from assin_sts.workflows.evaluate import EvaluateOptions, evaluate

    if baselines and asked["task"] == "entailment":
        raise AssinError("baselines_need_similarity")
    result = job.train(
        dataset, job.TrainOptions(asked, files, out, teacher, target, folds, start_from)
    )
    if folds:
        figures = result.model.training["cross_validation"]["figures"]
        echo_figures(f"{result.dataset.name}, cross-validation in {folds} folds", figures)
    plots = "" if result.model.graded else ", with the plots distances.png and reliability.png"
    click.echo(f"Saved the model in {result.folder}{plots}")
    if len(result.dataset.splits["test"]):
        echo_evaluation(
            evaluate(
                result.dataset, EvaluateOptions(result.model, split="test", baselines=baselines)
            )
        )
