"""The `reviewed` column, in which a person labels the output of `match` or `dedupe`."""

import re
from functools import lru_cache
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.resources.home import sha256
from assin_sts.runtime.notices import collected, muted
from assin_sts.tables.table import Table
from assin_sts.text.normalisation import fold

REVIEWED_HEADER = ("left_row", "right_row", "text_a", "text_b", "nearest_row", "reviewed")
# The first names that each kind of output adds, and the names that may follow them.
_ADDED = [
    (("left_row", "right_row"), "rank score decision reviewed text_a text_b probability reason settled".split()),
    (
        ("cluster", "probability", "reason"),
        "decision own_row nearest_row nearest_text reviewed standard source_file".split(),
    ),
    (("cluster", "rows"), []),
    (("right_row",), ["billed", "settled", "balance"]),
]
_HEADER_BYTES = 1 << 20
VERDICTS = {
    **dict.fromkeys(["1", "1.0", "1,0", "yes", "y", "sim", "s", "true", "verdadeiro", "match"], True),
    **dict.fromkeys(["0", "0.0", "0,0", "no", "n", "nao", "false", "falso", "none"], False),
}


def read_verdict(table: Table, row: int, column: int) -> bool:
    cell = str(table.rows[row][column])
    verdict = VERDICTS.get(fold(cell.strip()))
    if verdict is None:
        raise AssinError("not_yes_or_no", place=table.where(row, column), cell=cell[:40])
    return verdict


def last_named(table: Table, name: str) -> int | None:
    """The place of a column that this program added. It has a number after its name if the input had that name."""
    places = [place for place, title in enumerate(table.header) if re.fullmatch(rf"{name}(_\d+)?", title.strip())]
    return places[-1] if places else None


def is_added_name(title: str) -> bool:
    """Whether `match` or `dedupe` adds a column with this name."""
    name = re.sub(r"_\d+$", "", title.strip())
    return any(name in (*signature, *others) for signature, others in _ADDED)


def added_columns(table: Table) -> set[int]:
    """The columns that an earlier run of `match` or `dedupe` added to this table."""
    names = [re.sub(r"_\d+$", "", title.strip()) for title in table.header]
    places: set[int] = set()
    for signature, others in _ADDED:
        starts = [place for place in range(len(names)) if tuple(names[place : place + len(signature)]) == signature]
        ours = [place for place, name in enumerate(names) if name in (*signature, *others)]
        places.update(place for place in ours if starts and place >= starts[0])
    return places if len(places) < len(names) else set()


def count_labels(table: Table) -> int:
    if "left_row" in table.header and "reviewed" in table.header:
        column: int | None = table.header.index("reviewed")
    else:
        column = last_named(table, "reviewed") if last_named(table, "nearest_row") is not None else None
    return 0 if column is None else sum(bool(cell.strip()) for cell in table.cells(column))


def labels_in(path: Path) -> int:
    """The number of labels in a file. A file that is missing, or is no table, has none."""
    return _labels_in(path.absolute(), sha256(path)) if path.is_file() else 0


@lru_cache(maxsize=4)
def _labels_in(path: Path, checksum: str) -> int:
    """A command asks before its work and after it. The checksum tells whether someone saved the file in between."""
    from assin_sts.tables import read_chunks

    if path.suffix.lower() in (".csv", ".tsv"):
        with path.open("rb") as file:  # a large file is not read to its end if its header has no such column
            if b"reviewed" not in file.read(_HEADER_BYTES).replace(b"\0", b""):
                return 0
    labels = 0
    try:
        with muted(), collected(alone=True):
            for chunk in read_chunks(path, expected=REVIEWED_HEADER):
                if last_named(chunk, "reviewed") is None:
                    break
                labels += count_labels(chunk)
    except AssinError:
        # A reviewed file that an edit has damaged still holds its labels.
        with path.open("rb") as file:
            return max(labels, b"reviewed" in file.readline(1 << 16))
    return labels
