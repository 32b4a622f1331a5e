import click

from assin_sts.cli import options
from assin_sts.cli.output import echo_rows


@click.group()
def data() -> None:
    """List and fetch corpora and other resources."""


@data.command("list")
def list_resources() -> None:
    """Show the catalogue, and what is on this machine."""
    from assin_sts.resources.catalogue import catalogue
    from assin_sts.resources.locate import find

    rows = [
        ["name", "kind", "size", "licence", "where"],
        ["sample", "corpus", "small", "MIT", "in the package"],
    ]
    rows.append(["sample-tables", "tables", "small", "MIT", "in the package"])
    for entry in catalogue().values():
        paths = find(entry)
        size = f"{entry.size / 1e6:.1f} MB" if entry.size else "large"
        rows.append(
            [
                entry.name,
                entry.kind,
                size,
                entry.licence,
                str(paths[0].parent) if paths else "not here",
            ]
        )
    echo_rows(rows)


@data.command()
@click.argument("name")
@options.source
def get(name: str, source: str | None) -> None:
    """Fetch NAME if it is not here, and print its files.

    `--source conda` takes the wordnet, or spaCy's model pt_core_news_md, from conda-forge through
    micromamba, mamba or conda.
    """
    from assin_sts.corpora.datasets import DATASETS, SAMPLE
    from assin_sts.resources.catalogue import entry_named
    from assin_sts.resources.conda import fetch_from_conda
    from assin_sts.resources.locate import obtain

    if name == "sample-tables":
        click.echo(
            "\n".join(str(SAMPLE.with_name(f"{table}.csv")) for table in ("payments", "registry"))
        )
        return
    if name == "sample":
        click.echo(SAMPLE)
    for entry in map(entry_named, DATASETS.get(name, [name])):
        if source == "conda":
            fetch_from_conda(entry)
        for path in obtain(entry, source):
            click.echo(path)
