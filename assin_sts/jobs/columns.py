"""Read the column names in a job's options, which users write as a list or as one text with commas."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from assin_sts.tables import ReadOptions, Table, read_table

Names = str | Sequence[str]


def listed(names: Names) -> list[str]:
    return [name for name in ([names] if isinstance(names, str) else map(str, names)) if name.strip()]


def split_commas(written: str) -> list[str]:
    return [name.strip() for name in written.split(",") if name.strip()]


def words_of(words: Names) -> list[str]:
    """One text is split at its commas. A list is taken as it is."""
    return split_commas(words) if isinstance(words, str) else listed(words)


def column_names(names: Names, table: Table) -> list[str]:
    """An entry is one name if the table has such a column. Otherwise it is split at its commas."""
    return [name for entry in listed(names) for name in ([entry] if _has(table, entry) else split_commas(entry))]


def column_pairs(rules: Names, left: Table, right: Table) -> list[tuple[str, str]]:
    """Each rule is `A=B`, or a name that both tables have. Commas are read as in `column_names`."""
    pairs = []
    for entry in listed(rules):
        whole = [(a, b) for a, b in [(entry, entry), _sides(entry)] if _has(left, a) and _has(right, b)]
        pairs += whole[:1] or list(map(_sides, split_commas(entry)))
    return pairs


def _sides(rule: str) -> tuple[str, str]:
    names = rule.split("=", 1)
    return names[0].strip(), names[-1].strip()


def _has(table: Table, name: str) -> bool:
    return table.find([name]) is not None


def open_table(source: Path | Table, reading: ReadOptions, names: Iterable[Names], side: int = 0) -> Table:
    """Read a file. The `names` that the options give for this side (0 is left, 1 is right) help to find its header."""
    if isinstance(source, Table):
        return source
    entries = [entry for option in names for entry in listed(option)]
    return read_table(
        source, reading, [_sides(name)[side] for entry in entries for name in (entry, *split_commas(entry))]
    )
