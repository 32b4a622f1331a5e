"""Files of pairs, labelled or not: which columns hold what."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assin_sts.corpora.assin_xml import read_xml
from assin_sts.corpora.classes import COLUMN_NAMES, MAX_CLASSES
from assin_sts.errors import AssinError
from assin_sts.messages import Option
from assin_sts.runtime.notices import notice, warn
from assin_sts.tables import ReadOptions, Table, read_chunks
from assin_sts.tables.numbers import parse_numbers
from assin_sts.tables.reviewed import VERDICTS
from assin_sts.tables.table import Dialect, column_key
from assin_sts.text.normalisation import MAX_CHARACTERS, fold
from assin_sts.text.pairs import Pairs

# Compared without capitals, accents, spaces or underscores.
_STEMS = ("text", "texto", "sentence", "frase", "sentenca")
TEXT_A = [*(f"{stem}_{side}" for stem in _STEMS for side in "a1"), "premise", "premissa"]
TEXT_B = [*(f"{stem}_{side}" for stem in _STEMS for side in "b2"), "hypothesis", "hipotese"]
_LABEL = ["label", "relatedness_score", "similarity", "similaridade", "nota", "rotulo"]
# These name a label in a file that has none of the names above.
_LIKE_LABEL = re.compile(
    r"label|similari|related|score|gold|rotulo|pontuacao|target|^(is)?(match|same|"
    r"similar|duplicate|igual)$|^(y|classe?)$"
)
_SPLIT = ["split", "semeval_set", "particao"]
_SPLIT_NAMES = {
    **dict.fromkeys(["train", "training", "treino", "treinamento"], "train"),
    **dict.fromkeys(
        ["dev", "val", "valid", "validation", "trial", "validacao", "desenvolvimento"], "dev"
    ),
    **dict.fromkeys(["test", "teste"], "test"),
}


@dataclass(frozen=True)
class Layout:
    """The columns that the user named, and how to read the file."""

    text_a: str | None = None
    text_b: str | None = None
    label: str | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)


def within_limit(table: Table, texts: list[str]) -> list[str]:
    """A text over the limit becomes empty, with a warning, so that it costs its own row alone."""
    if long := [row for row, text in enumerate(texts) if len(text) > MAX_CHARACTERS]:
        warn("long_texts_skipped", place=table.where(long[0]), rows=len(long), limit=MAX_CHARACTERS)
    return ["" if len(text) > MAX_CHARACTERS else text for text in texts] if long else texts


def _text_names(layout: Layout) -> tuple[list[str], list[str]]:
    return [layout.text_a] if layout.text_a else TEXT_A, [
        layout.text_b
    ] if layout.text_b else TEXT_B


def pair_chunks(path: Path, layout: Layout) -> Iterator[Table]:
    if path.suffix.lower() == ".xml":
        return iter([read_xml(path)])
    chunks = read_chunks(
        path, layout.reading, [name for names in _text_names(layout) for name in names]
    )
    return chunks if layout.text_a or layout.text_b else map(_named_by_place, chunks)


def _named_by_place(table: Table) -> Table:
    """With no header, the columns are the two texts and then the label."""
    if table.header[:2] != ["column_1", "column_2"] or len(table.header) > 3:
        return table
    return replace(table, header=["text_a", "text_b", "label"][: len(table.header)])


def pair_texts(table: Table, layout: Layout) -> tuple[list[str], list[str]]:
    names_a, names_b = _text_names(layout)
    a, b = table.require(names_a, Option("text_a")), table.require(names_b, Option("text_b"))
    return within_limit(table, table.cells(a)), within_limit(table, table.cells(b))


def read_pairs(source: Path | Table, layout: Layout) -> tuple[Table, Pairs]:
    """The table, and a pair for each of its rows."""
    table = source if isinstance(source, Table) else Table.joined(pair_chunks(source, layout))
    sides, ids = pair_texts(table, layout), table.find(["id", "pair_id"])
    return table, Pairs.of(sides[0], sides[1], ids=None if ids is None else table.cells(ids))


class Labelled(NamedTuple):
    pairs: Pairs
    splits: np.ndarray | None  # each pair's split, if the file has a column for it
    unmatched: list[str]
    dialect: Dialect


def read_labelled(
    source: Path | Table, layout: Layout, matches: bool = False, classes: list[str] | None = None
) -> Labelled:
    """With `matches`, a file with no label column lists true matches, and a text alone in its row
    has none.

    With `classes`, the labels are entailment classes: each is the place of its name in that list,
    which grows.
    """
    table, pairs = read_pairs(source, layout)
    path = table.path
    rows = [
        row
        for row, cells in enumerate(table.rows)
        if any(str(cell or "").strip() for cell in cells)
    ]
    if len(rows) < len(table.rows):
        notice("empty_rows_skipped", path=path, rows=len(table.rows) - len(rows))
    texts, unmatched = list(pairs), []
    # In what `match` wrote, any column called label or split belongs to the user's own tables.
    from_match = (
        not layout.label
        and table.find(["left_row"]) is not None
        and table.find(["reviewed"]) is not None
    )
    names = [layout.label] if layout.label else ["reviewed"] if from_match else _LABEL
    if classes is not None and not layout.label:
        names = [*COLUMN_NAMES, "label", "rotulo", "classe"]
    elif not layout.label and table.find(names) is None:
        names = _other_label_names(table) or names
    column = (
        table.find(names) if matches and not layout.label else table.require(names, Option("label"))
    )
    over_limit = {
        row
        for row in rows
        if not all(texts[row]) and any(len(str(c)) > MAX_CHARACTERS for c in table.rows[row])
    }
    rows = [row for row in rows if row not in over_limit]
    if column is None:
        _warn_of_unused_numbers(table)
        unmatched = [max(texts[row]) for row in rows if any(texts[row]) and not all(texts[row])]
        rows = [row for row in rows if all(texts[row])]
        notice("no_label_column", path=path, matches=len(rows), unmatched=len(unmatched))
    elif from_match:
        verdicts = table.cells(column)
        rows = [row for row in rows if verdicts[row].strip() and all(texts[row])]
        notice("reviewed_pairs_used", path=path, pairs=len(rows), rows=len(table.rows))
    if not rows:
        raise AssinError("no_reviewed_pairs" if from_match else "no_labelled_pairs", path=path)
    for row in rows:
        if not all(texts[row]):
            raise AssinError("empty_text", place=table.where(row))
    pairs = pairs.take(np.array(rows))
    if classes is not None and column is not None:
        pairs.labels[:] = _class_labels(table, column, rows, classes)
    else:
        pairs.labels[:] = (
            1 if column is None else _labels(table, column, rows, layout.reading.decimal)
        )
    return Labelled(pairs, None if from_match else _splits(table, rows), unmatched, table.dialect)


def _number_columns(table: Table) -> list[str]:
    def holds_numbers(cells: list[str]) -> bool:
        known = [cell for cell in map(str.strip, cells) if cell]
        return bool(known) and all(
            re.fullmatch(r"[+-]?[\d.,]+", cell) or fold(cell) in VERDICTS for cell in known
        )

    return [name for place, name in enumerate(table.header) if holds_numbers(table.cells(place))]


def _other_label_names(table: Table) -> list[str]:
    """One column such as `similarity_score`. Of several, the user must choose."""
    names = [name for name in _number_columns(table) if _LIKE_LABEL.search(column_key(name))]
    if len(names) == 1:
        notice("label_chosen", path=table.path, name=names[0])
    return names if len(names) == 1 else []


def _warn_of_unused_numbers(table: Table) -> None:
    if names := [
        name for name in _number_columns(table) if column_key(name) not in ("id", "pairid")
    ]:
        warn("unused_numbers", path=table.path, names=names)


def _labels(table: Table, column: int, rows: list[int], decimal: str | None) -> list[float]:
    cells = table.cells(column)
    verdicts = [VERDICTS.get(fold(cells[row].strip())) for row in rows]
    if not any(
        verdict is not None and not cells[row].strip()[:1].isdigit()
        for row, verdict in zip(rows, verdicts, strict=True)
    ):
        return parse_numbers(table, column, rows, decimal)
    if None in verdicts:
        row = rows[verdicts.index(None)]
        raise AssinError("not_yes_or_no", place=table.where(row), cell=cells[row])
    return [float(bool(verdict)) for verdict in verdicts]


def _class_labels(table: Table, column: int, rows: list[int], classes: list[str]) -> list[int]:
    cells = [cell.strip() for cell in table.cells(column)]
    for row in rows:
        if not cells[row]:
            raise AssinError("empty_class", place=table.where(row, column))
        classes += [] if cells[row] in classes else [cells[row]]
        if len(set(map(fold, classes))) > MAX_CLASSES:
            raise AssinError("too_many_classes", place=table.where(row, column), classes=classes)
    return [classes.index(cells[row]) for row in rows]


def _splits(table: Table, rows: list[int]) -> np.ndarray | None:
    column = table.find(_SPLIT)
    if column is None:
        return None
    cells = table.cells(column)
    for row in rows:
        if column_key(cells[row]) not in _SPLIT_NAMES:
            raise AssinError("not_a_split", place=table.where(row), cell=cells[row])
    return np.array([_SPLIT_NAMES[column_key(cells[row])] for row in rows])
