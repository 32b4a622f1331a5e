from dataclasses import asdict
from pathlib import Path

import click

from assin_sts.cli import options
from assin_sts.cli.output import echo_json, echo_rows


@click.command()
@click.argument("text_a", metavar="TEXT")
@click.argument("text_b", metavar="TEXT")
@options.model
@options.task_of_model
@options.own_groups
@options.as_json
def explain(
    text_a: str,
    text_b: str,
    model: Path | None,
    task: str | None,
    features: str | None,
    as_json: bool,
) -> None:
    """Say why two texts get their score."""
    from assin_sts.models.handle import ModelHandle
    from assin_sts.workflows import score as job

    why = job.explain(
        text_a, text_b, job.ScoreOptions(ModelHandle.for_task(task, model, features=features))
    )
    if as_json:
        echo_json(asdict(why))
        return
    if label := getattr(why, "entailment", None):
        click.echo(
            f"Label: {label}. The score is the probability that the second "
            "text follows from the first."
        )
    click.echo(
        f"Score {why.score:.2f}, on a scale of {why.scale[0]:g} to "
        f"{why.scale[1]:g}\n\nShares of the score"
    )
    shares = sorted(why.shares.items(), key=lambda item: -abs(item[1]))
    echo_rows(
        [["a typical pair", f"{why.baseline: .2f}"], *([name, f"{v:+.2f}"] for name, v in shares)],
        "  ",
    )
    sections = {
        "Aligned words": [
            [link.word_a, link.word_b, f"{link.similarity:.2f}"] for link in why.aligned
        ],
        "Words with no partner": [
            [side, " ".join(words)] for side, words in why.unaligned.items() if words
        ],
        "Differences": [
            [d.kind, d.text_a or "(none)", "/", d.text_b or "(none)"] for d in why.differences
        ],
        "Words that no resource knew": [[" ".join(why.unknown_words)]] if why.unknown_words else [],
    }
    for title, rows in sections.items():
        if rows:
            click.echo(f"\n{title}")
            echo_rows(rows, "  ")
