"""Files of pairs, labelled or not: which columns hold what."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assin_sts.corpora.assin_xml import read_xml
from assin_sts.errors import AssinError
from assin_sts.messages import Option
from assin_sts.runtime.notices import notice
from assin_sts.tables import ReadOptions, Table, read_chunks
from assin_sts.tables.numbers import parse_numbers
from assin_sts.tables.table import column_key
from assin_sts.text.normalisation import MAX_CHARACTERS, fold
from assin_sts.text.pairs import Pairs

# Compared without capitals, accents, spaces or underscores.
_STEMS = ("text", "texto", "sentence", "frase", "sentenca")
_TEXT_A = [*(f"{stem}_{side}" for stem in _STEMS for side in "a1"), "premise", "premissa"]
_TEXT_B = [*(f"{stem}_{side}" for stem in _STEMS for side in "b2"), "hypothesis", "hipotese"]
_LABEL = ["label", "relatedness_score", "similarity", "similaridade", "nota", "rotulo"]
_SPLIT = ["split", "semeval_set", "particao"]
_SPLIT_NAMES = {
    **dict.fromkeys(["train", "training", "treino", "treinamento"], "train"),
    **dict.fromkeys(["dev", "val", "valid", "validation", "trial", "validacao", "desenvolvimento"], "dev"),
    **dict.fromkeys(["test", "teste"], "test"),
}
_VERDICTS = {
    **dict.fromkeys(["1", "yes", "y", "sim", "s", "true", "verdadeiro", "match"], True),
    **dict.fromkeys(["0", "no", "n", "nao", "false", "falso", "none"], False),
}


@dataclass(frozen=True)
class Layout:
    """The columns that the user named, and how to read the file."""

    text_a: str | None = None
    text_b: str | None = None
    label: str | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)


def check_lengths(table: Table, texts: list[str]) -> None:
    for row, text in enumerate(texts):
        if len(text) > MAX_CHARACTERS:
            raise AssinError("text_too_long", place=table.where(row), characters=len(text), limit=MAX_CHARACTERS)


def _text_names(layout: Layout) -> tuple[list[str], list[str]]:
    return [layout.text_a] if layout.text_a else _TEXT_A, [layout.text_b] if layout.text_b else _TEXT_B


def pair_chunks(path: Path, layout: Layout) -> Iterator[Table]:
    if path.suffix.lower() == ".xml":
        return iter([read_xml(path)])
    return read_chunks(path, layout.reading, [name for names in _text_names(layout) for name in names])


def pair_texts(table: Table, layout: Layout) -> tuple[list[str], list[str]]:
    names_a, names_b = _text_names(layout)
    sides = table.cells(table.require(names_a, Option("text_a"))), table.cells(table.require(names_b, Option("text_b")))
    for texts in sides:
        check_lengths(table, texts)
    return sides


def read_pairs(source: Path | Table, layout: Layout) -> tuple[Table, Pairs]:
    """The table, and a pair for each of its rows."""
    table = source if isinstance(source, Table) else Table.joined(pair_chunks(source, layout))
    sides, ids = pair_texts(table, layout), table.find(["id", "pair_id"])
    return table, Pairs.of(sides[0], sides[1], ids=None if ids is None else table.cells(ids))


class Labelled(NamedTuple):
    pairs: Pairs
    splits: np.ndarray | None  # each pair's split, if the file has a column for it
    unmatched: list[str]


def read_labelled(source: Path | Table, layout: Layout, matches: bool = False) -> Labelled:
    """With `matches`, a file with no label column lists true matches, and a text alone in its row has none."""
    table, pairs = read_pairs(source, layout)
    path = table.path
    rows = [row for row, cells in enumerate(table.rows) if any(str(cell or "").strip() for cell in cells)]
    if len(rows) < len(table.rows):
        notice("empty_rows_skipped", path=path, rows=len(table.rows) - len(rows))
    texts, unmatched = list(pairs), []
    # In what `match` wrote, any column called label or split belongs to the user's own tables.
    from_match = not layout.label and table.find(["left_row"]) is not None and table.find(["reviewed"]) is not None
    names = [layout.label] if layout.label else ["reviewed"] if from_match else _LABEL
    column = table.find(names) if matches and not layout.label else table.require(names, Option("label"))
    if column is None:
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
    pairs.labels[:] = 1 if column is None else _labels(table, column, rows, layout.reading.decimal)
    return Labelled(pairs, None if from_match else _splits(table, rows), unmatched)


def _labels(table: Table, column: int, rows: list[int], decimal: str | None) -> list[float]:
    cells = table.cells(column)
    verdicts = [_VERDICTS.get(fold(cells[row].strip())) for row in rows]
    if not any(
        verdict is not None and not cells[row].strip().isdigit() for row, verdict in zip(rows, verdicts, strict=True)
    ):
        return parse_numbers(table, column, rows, decimal)
    if None in verdicts:
        row = rows[verdicts.index(None)]
        raise AssinError("not_yes_or_no", place=table.where(row), cell=cells[row])
    return [float(bool(verdict)) for verdict in verdicts]


def _splits(table: Table, rows: list[int]) -> np.ndarray | None:
    column = table.find(_SPLIT)
    if column is None:
        return None
    cells = table.cells(column)
    for row in rows:
        if column_key(cells[row]) not in _SPLIT_NAMES:
            raise AssinError("not_a_split", place=table.where(row), cell=cells[row])
    return np.array([_SPLIT_NAMES[column_key(cells[row])] for row in rows])
