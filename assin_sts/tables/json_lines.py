"""JSON Lines."""

import json
import math
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.tables.source import Source
from assin_sts.tables.table import (
    CHUNK,
    FOR_EXCEL,
    Cell,
    ReadOptions,
    Table,
    as_cell,
    typed,
    value_of,
)
from assin_sts.tables.text_file import TextFile


def _objects(text: TextFile) -> Iterator[tuple[int, dict[str, Any]]]:
    # As text, a number stays as it was written: 4.50 keeps its zero.
    decoder = json.JSONDecoder(parse_float=lambda written: typed(written, float(written)))
    for number, line in enumerate(text.lines(), start=1):
        if not line.strip():
            continue
        try:
            item = decoder.decode(line)
            yield (
                number,
                {
                    key: json.loads(line)[key] if isinstance(v, dict | list) else v
                    for key, v in item.items()
                },
            )
        except (ValueError, AttributeError, RecursionError):
            raise AssinError("not_a_json_object", path=text.path, number=number) from None


def read(source: Source, options: ReadOptions, expected: Collection[str]) -> Iterator[Table]:
    text, path = TextFile(source, options.encoding), source.path
    header = list({key: None for _, item in _objects(text) for key in item})
    if not header:
        raise AssinError("empty_json_lines", path=path)
    objects = _objects(text)
    while chunk := dict(islice(objects, CHUNK)):
        rows: list[list[Cell]] = [
            [as_cell(item.get(key)) for key in header] for item in chunk.values()
        ]
        yield Table(header, rows, path, list(chunk), FOR_EXCEL)


def json_value(cell: Cell) -> Any:
    value = value_of(cell)
    if isinstance(value, dict | list):
        return json.loads(str(cell), parse_constant=lambda _: None)
    if isinstance(value, float) and not math.isfinite(value):
        return str(cell) or None
    return value if isinstance(value, int | float | None) else str(cell)


def json_objects(table: Table) -> list[dict[str, Any]]:
    header = table.distinct_header()
    return [dict(zip(header, map(json_value, row), strict=True)) for row in table.rows]


def write(chunks: Iterable[Table], path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        for table in chunks:
            file.writelines(
                json.dumps(item, ensure_ascii=False) + "\n" for item in json_objects(table)
            )
