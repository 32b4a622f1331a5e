from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options


@click.command()
@options.model
@options.own_groups
@options.matcher
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="N",
    help="0 takes a free one.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="The address to listen on.",
)
@click.option(
    "--token",
    envvar="ASSIN_STS_TOKEN",
    show_envvar=True,
    metavar="T",
    help="The secret that every request needs. [default: none on loopback, and else a random one]",
)
@options.target
@click.option(
    "--job",
    type=options.PATH,
    metavar="DIR",
    help="A job folder that the page shares with match or dedupe.",
)
@click.option(
    "--max-answer",
    type=click.IntRange(1),
    default=256,
    show_default=True,
    metavar="MB",
    help="The largest answer of /match.",
)
def serve(
    model: Path | None,
    features: str | None,
    port: int,
    host: str,
    token: str | None,
    target: Any,
    job: Path | None,
    max_answer: int,
    matcher: Path | None,
) -> None:
    """Serve a page, and HTTP routes, that score, explain and match."""
    from assin_sts.models.handle import ModelHandle
    from assin_sts.web.server import run
    from assin_sts.web.service import ServiceOptions
    from assin_sts.workflows.saved import load

    scorer = ModelHandle(model, target, features)
    run(
        ServiceOptions(
            scorer, scorer if model else None, job, max_answer, load(matcher) if matcher else None
        ),
        host,
        port,
        token,
    )
