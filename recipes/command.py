"""Run a recipe as a command."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.messages import COMMAND_LINE
from assin_sts.runtime.notices import log


@contextmanager
def logged() -> Iterator[None]:
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    try:
        yield
    except AssinError as error:
        sys.exit(f"Error: {COMMAND_LINE.say(error.message)}")


def run(build: Callable[..., None], usage: str | None, most_arguments: int = 1) -> None:
    with logged():
        build(*map(Path, sys.argv[1:])) if 1 < len(sys.argv) <= 1 + most_arguments else sys.exit(
            usage
        )
