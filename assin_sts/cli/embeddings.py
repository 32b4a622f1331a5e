from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import echo_rows
from assin_sts.runtime.runs import new_run_path


@click.group()
def embeddings() -> None:
    """List, fetch and train word vectors."""


@embeddings.command("list")
def list_sources() -> None:
    """Show the sources that --embeddings takes."""
    from assin_sts.embeddings.sources import DISTILLED, SELF_TRAINED, published_names
    from assin_sts.resources.catalogue import catalogue
    from assin_sts.resources.locate import find

    entries = [catalogue()[name] for name in published_names()]
    echo_rows(
        [
            ["name", "what", "state"],
            [
                SELF_TRAINED,
                "Word2Vec on the training sentences, 100 dimensions",
                "trained when used",
            ],
            [DISTILLED, "frequent words through the sentence encoder", "made when first used"],
            *(
                [entry.name, entry.description, "here" if find(entry) else "not here"]
                for entry in entries
            ),
            [
                "PATH",
                "a Word2Vec, GloVe or fastText file, compressed or not",
                "converted when first used",
            ],
        ]
    )


@embeddings.command()
@click.argument("name")
@options.source
def get(name: str, source: str | None) -> None:
    """Fetch and convert the vectors NAME, or convert the file NAME."""
    from assin_sts.embeddings.sources import SELF_TRAINED, open_provider, published, published_names

    if name == SELF_TRAINED:
        raise click.UsageError(
            "These vectors are trained, not fetched: see `assin-sts embeddings train`."
        )
    if source and name not in published_names():
        raise click.UsageError(f"--source goes with {' or '.join(published_names())}.")
    vectors = published(name, source) if source else open_provider(name).vectors
    click.echo(
        f"{name}: {len(vectors):,} words, {vectors.dimensions} dimensions, in {vectors.folder}"
    )


@embeddings.command()
@options.dataset(default="assin2")
@click.option(
    "--dimensions", type=click.IntRange(2, 10_000), default=100, show_default=True, metavar="N"
)
@click.option("--epochs", type=click.IntRange(1), default=30, show_default=True, metavar="N")
@options.seed
@click.option(
    "--out", type=options.PATH, metavar="FILE", help="Word2Vec's binary format for .bin, else text."
)
@options.files
def train(
    dataset: str, dimensions: int, epochs: int, seed: int, out: Path | None, files: Any
) -> None:
    """Train Word2Vec on a data set's training sentences, and write a vector file."""
    from assin_sts.corpora.datasets import load_dataset
    from assin_sts.embeddings.words.word2vec import export, train_word2vec

    out = out or new_run_path("vectors", Path(dataset).stem, suffix=".txt")
    if out.exists():
        raise click.ClickException(
            f"{out} already exists, and is not overwritten. Give --out a new name."
        )
    vectors = train_word2vec(
        load_dataset(dataset, files, seed).splits["train"].texts, seed, dimensions, epochs
    )
    export(vectors, out)
    click.echo(f"Wrote {len(vectors):,} words of {dimensions} dimensions to {out}")
