from pathlib import Path

import click

from assin_sts.cli import options


@click.command()
@options.model
@options.own_groups
@click.option("--out", type=options.PATH, metavar="DIR", required=True, help="A new folder.")
def export(model: Path | None, features: str | None, out: Path) -> None:
    """Write a model's tuned encoder as a folder that sentence-transformers loads."""
    from assin_sts.models.export import export_encoder
    from assin_sts.models.handle import ModelHandle

    export_encoder(ModelHandle(model, features=features).model, out)
