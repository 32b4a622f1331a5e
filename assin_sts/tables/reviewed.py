"""The `reviewed` column, in which a person labels the output of `match` or `dedupe`."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.resources.home import sha256
from assin_sts.runtime.notices import held_back
from assin_sts.tables.table import ReadOptions, Table
from assin_sts.text.normalisation import fold

REVIEWED_HEADER = ("left_row", "right_row", "text_a", "text_b", "nearest_row", "reviewed")
# The first names that each kind of output adds, and the names that may follow them.
_ADDED = [
    (
        ("left_row", "right_row"),
        "rank score decision reviewed text_a text_b probability reason settled".split(),
    ),
    (
        ("cluster", "probability", "reason"),
        "decision own_row nearest_row nearest_text reviewed standard source_file".split(),
    ),
    (("cluster", "rows"), []),
    (("right_row",), ["billed", "settled", "balance"]),
]
_HEADER_BYTES = 1 << 20
VERDICTS = {
    **dict.fromkeys(
        ["1", "1.0", "1,0", "yes", "y", "sim", "s", "true", "verdadeiro", "match"], True
    ),
    **dict.fromkeys(["0", "0.0", "0,0", "no", "n", "nao", "false", "falso", "none"], False),
}


NO_PARTNER_WORDS = frozenset(["nenhum", "nenhuma", "sem par", "no partner"])
CODE_MARK = "#"  # before a partner's code, so that the code 1 is not read as "yes"
REVIEW_SHEET = "Review"
OTHER_PARTNER = "other_partner"


def is_output(table: Table) -> bool:
    """Whether `match` or `dedupe` wrote this table, in any release."""
    return last_named(table, "reviewed") is not None and (
        is_dedupe_output(table)
        or all(table.find([name]) is not None for name in ("text_a", "text_b"))
    )


def is_dedupe_output(table: Table) -> bool:
    return last_named(table, "nearest_row") is not None and table.find(["left_row"]) is None


def reviewed_column(table: Table) -> int:
    column = last_named(table, "reviewed") if is_dedupe_output(table) else table.find(["reviewed"])
    assert column is not None
    return column


def with_review_sheet(table: Table) -> Table:
    """The first sheet of an output, with the answers from its sheet of doubts in `reviewed`."""
    sheet = _review_sheet(table.path) if table.path else None
    if sheet is None:
        return table
    names = ("own_row", "nearest_row") if is_dedupe_output(table) else ("left_row", "right_row")

    def pairs(of: Table) -> list[tuple[str, ...]]:
        places = (
            last_named(of, name) if is_dedupe_output(of) else of.find([name]) for name in names
        )
        return list(zip(*(of.cells(place) for place in places if place is not None), strict=True))

    column, lines = reviewed_column(table), {pair: row for row, pair in enumerate(pairs(table))}
    rows = list(map(list, table.rows))
    for row, (pair, answer) in enumerate(zip(pairs(sheet), _answers(sheet), strict=True)):
        if not answer:
            continue
        earlier = fold(str(rows[lines[pair]][column] or "").strip()) if pair in lines else None
        if earlier is None or (
            earlier and VERDICTS.get(earlier, earlier) != VERDICTS.get(fold(answer), fold(answer))
        ):
            raise AssinError("sheets_disagree", place=sheet.where(row, 0))
        rows[lines[pair]][column] = answer
    return replace(table, rows=rows)


def _review_sheet(path: Path) -> Table | None:
    from assin_sts.tables import read_table

    if path.suffix.lower() not in (".xlsx", ".ods", ".xls") or not path.is_file():
        return None
    try:
        with held_back():
            sheet = read_table(path, ReadOptions(sheet=REVIEW_SHEET, no_header=False), ["reviewed"])
    except AssinError as error:
        if error.message.code == "no_sheet":
            return None
        raise
    return sheet if sheet.find(["reviewed"]) is not None else None


def _answers(sheet: Table) -> list[str]:
    """Another partner's code comes before a yes or a no."""
    answers = [cell.strip() for cell in sheet.cells(sheet.header.index("reviewed"))]
    if OTHER_PARTNER not in sheet.header:
        return answers
    codes = [cell.strip() for cell in sheet.cells(sheet.header.index(OTHER_PARTNER))]
    return [
        CODE_MARK + code if code else answer for answer, code in zip(answers, codes, strict=True)
    ]


def read_verdict(table: Table, row: int, column: int) -> bool:
    cell = str(table.rows[row][column])
    verdict = VERDICTS.get(fold(cell.strip()))
    if verdict is None:
        raise AssinError("not_yes_or_no", place=table.where(row, column), cell=cell[:40])
    return verdict


def last_named(table: Table, name: str) -> int | None:
    """The place of a column that this program added.

    It has a number after its name if the input had that name.
    """
    places = [
        place
        for place, title in enumerate(table.header)
        if re.fullmatch(rf"{name}(_\d+)?", title.strip())
    ]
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
        starts = [
            place
            for place in range(len(names))
            if tuple(names[place : place + len(signature)]) == signature
        ]
        ours = [place for place, name in enumerate(names) if name in (*signature, *others)]
        places.update(place for place in ours if starts and place >= starts[0])
    return places if len(places) < len(names) else set()


def count_labels(table: Table) -> int:
    if "left_row" in table.header and "reviewed" in table.header:
        column: int | None = table.header.index("reviewed")
    else:
        column = (
            last_named(table, "reviewed") if last_named(table, "nearest_row") is not None else None
        )
    return 0 if column is None else sum(bool(cell.strip()) for cell in table.cells(column))


def labels_in(path: Path) -> int:
    """The number of labels in a file. A file that is missing, or is no table, has none."""
    return _labels_in(path.absolute(), sha256(path)) if path.is_file() else 0


@lru_cache(maxsize=4)
def _labels_in(path: Path, checksum: str) -> int:
    """A command asks before its work and after it.

    The checksum tells whether someone saved the file in between.
    """
    from assin_sts.tables import read_chunks

    if path.suffix.lower() in (".csv", ".tsv"):
        # A large file is not read to its end if its header has no such column.
        with path.open("rb") as file:
            if b"reviewed" not in file.read(_HEADER_BYTES).replace(b"\0", b""):
                return 0
    labels = 0
    try:
        if sheet := _review_sheet(path):
            labels += sum(map(bool, _answers(sheet)))
        with held_back():
            for chunk in read_chunks(path, expected=REVIEWED_HEADER):
                if last_named(chunk, "reviewed") is None:
                    break
                labels += count_labels(chunk)
    except AssinError:
        # A reviewed file that an edit has damaged still holds its labels.
        with path.open("rb") as file:
            return max(labels, b"reviewed" in file.readline(1 << 16))
    return labels
