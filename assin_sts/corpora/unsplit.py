"""Published data sets that have no splits, and a layout of their own."""

import csv
from collections.abc import Callable, Iterator
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.resources.catalogue import entry_named
from assin_sts.resources.locate import obtain
from assin_sts.text.pairs import Pairs

Rows = Iterator[tuple[str, str, str]]


def _rows(path: Path, separator: str = ",") -> list[list[str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.reader(file, delimiter=separator) if row][1:]


def _student_answers(answers: Path, references: Path) -> Rows:
    """Each answer stands against the first reference answer of its question."""
    first = dict(reversed(_rows(references)))  # type: ignore[arg-type]
    return ((first[question], answer, grade) for question, answer, grade in _rows(answers))


def _similar_words(path: Path) -> Rows:
    return ((first, second, label) for first, second, _, label in _rows(path, "\t"))


def _related_words(path: Path) -> Rows:
    return ((row[1], row[2], row[3]) for row in _rows(path, "\t") if not row[0].startswith("#"))


# Each data set's reader, and its scale.
UNSPLIT: dict[str, tuple[Callable[..., Rows], tuple[float, float]]] = {
    "pt-asag": (_student_answers, (0.0, 3.0)),
    "lx-simlex": (_similar_words, (0.0, 10.0)),
    "lx-wordsim": (_related_words, (0.0, 10.0)),
}


def read_unsplit(name: str) -> Pairs:
    paths = obtain(entry_named(name))
    try:
        firsts, seconds, labels = zip(*UNSPLIT[name][0](*paths), strict=True)
        return Pairs.of(firsts, seconds, map(float, labels))
    except (ValueError, LookupError, csv.Error):
        raise AssinError("wrong_checksum", path=paths[0]) from None
