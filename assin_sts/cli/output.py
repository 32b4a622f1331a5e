"""How results look on standard output."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from assin_sts.runtime.notices import notice


def echo_json(value: Any) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, allow_nan=False))


def echo_json_rows(chunks: Iterable[Any]) -> Iterator[Any]:
    """Print a table's rows as one JSON list, while its chunks pass on."""
    from assin_sts.tables.json_lines import json_objects

    opening = "["
    for table in chunks:
        if table.rows:
            click.echo(
                opening
                + json.dumps(json_objects(table), ensure_ascii=False, allow_nan=False)[1:-1],
                nl=False,
            )
            opening = ", "
        yield table
    click.echo("[]" if opening == "[" else "]")


def echo_rows(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo(
            indent
            + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        )


def figure(value: float | None) -> str:
    return (
        "undefined" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.4f}"
    )


def echo_tables(tables: Sequence[Any]) -> None:
    click.echo("\n\n".join(table.text() for table in tables))


def deliver(chunks: Iterable[Any], out: Path | None, users_columns: Sequence[str] = ()) -> None:
    """Write a table, given in chunks, to `out` or else to standard output."""
    from assin_sts.tables import write_output
    from assin_sts.tables.delimited import write_stream

    if out:
        notice("rows_written", rows=write_output(chunks, out, users_columns), path=out)
    else:
        write_stream(chunks, sys.stdout)
