"""Read the column names in a job's options, which users write as a list or as one text
with commas.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from assin_sts.tables import ReadOptions, Table, read_table

Names = str | Sequence[str]


def listed(names: Names | None) -> list[str]:
    return [
        name
        for name in (
            [names] if isinstance(names, str) else map(str, () if names is None else names)
        )
        if name.strip()
    ]


def split_commas(written: str) -> list[str]:
    return [name.strip() for name in written.split(",") if name.strip()]


def words_of(words: Names | None) -> list[str]:
    """One text is split at its commas. A list is taken as it is."""
    return split_commas(words) if isinstance(words, str) else listed(words)


def column_names(names: Names | None, table: Table) -> list[str]:
    """An entry is one name if the table has such a column. Otherwise it is split at its commas."""
    return [
        name
        for entry in listed(names)
        for name in ([entry] if _has(table, entry) else split_commas(entry))
    ]


def column_pairs(rules: Names | None, left: Table, right: Table) -> list[tuple[str, str]]:
    """Each rule is `A=B`, or a name that both tables have. Commas are read as in `column_names`."""
    pairs = []
    for entry in listed(rules):
        whole = _known_sides(entry, left, right)
        pairs += [whole] if whole else list(map(_sides, split_commas(entry)))
    return pairs


def _known_sides(rule: str, left: Table, right: Table) -> tuple[str, str] | None:
    """The reading of `A=B` in which both names exist. A name may hold an equals sign itself."""
    readings = [
        (rule, rule),
        *((rule[:i].strip(), rule[i + 1 :].strip()) for i, sign in enumerate(rule) if sign == "="),
    ]
    return next(((a, b) for a, b in readings if _has(left, a) and _has(right, b)), None)


def comparison_rule(
    rule: str, kinds: Collection[str], left: Table, right: Table
) -> tuple[str, str, str, str]:
    """`A=B:KIND:TOLERANCE` as its four parts. A column's name may have a colon."""
    found = re.fullmatch(
        rf"(.*?)(?::\s*({'|'.join(kinds)}|(?=:))\s*(?::([^:]*))?)?", rule, re.IGNORECASE | re.DOTALL
    )
    assert found
    return (
        *(_known_sides(found[1], left, right) or _sides(found[1])),
        (found[2] or "").lower(),
        (found[3] or "").strip().lower(),
    )


def _sides(rule: str) -> tuple[str, str]:
    names = rule.split("=", 1)
    return names[0].strip(), names[-1].strip()


def _has(table: Table, name: str) -> bool:
    return table.find([name]) is not None


def open_table(
    source: Path | Table, reading: ReadOptions, names: Iterable[Names | None], side: int = 0
) -> Table:
    """Read a file. The `names` that the options give for this side (0 is left, 1 is right) help to
    find its header.
    """
    if isinstance(source, Table):
        return source.read_with(reading)
    entries = [entry for option in names for entry in listed(option)]
    parts = [
        name for entry in entries for name in (entry, *split_commas(entry), entry.partition(":")[0])
    ]
    return read_table(source, reading, [_sides(name)[side] for name in parts])
