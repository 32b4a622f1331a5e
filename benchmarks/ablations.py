"""The change in F1 when one mechanism of the matcher is switched off, where that mechanism applies.

Usage: python -m benchmarks.ablations TASKS_FOLDER REBUILT_FOLDER

The tasks are left out of training, and their training rows are measured. A development set has
none.
"""

import random
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

from assin_sts.runtime.notices import muted
from benchmarks.distinct import without_partners
from benchmarks.generated import customer_lists, month
from benchmarks.generated_tables import measured
from benchmarks.labels import with_examples
from benchmarks.matching_tasks import Task, networks_without, show

_WORDS = ("companies", "medicines", "invoices", "electronics")
_UNMATCHED = ("companies unmatched", "diseases unmatched", "electronics unmatched")
_HISTORIES = ("invoices with history", "departments with history")
# What is replaced, by what, and on which tables.
MECHANISMS: dict[str, tuple[str, object, tuple[str, ...]]] = {
    "the share of partners": ("model.prior._TRUST", 0, _WORDS + _UNMATCHED),
    "the first network": (
        "model.text.word_inputs",
        lambda first, second: {"bias": 1, "first_pass": second, "second_pass": second},
        _WORDS + _UNMATCHED,
    ),
    "the second network": (
        "model.text.word_inputs",
        lambda first, second: {"bias": 1, "first_pass": first, "second_pass": first},
        _WORDS,
    ),
    "the doubt about short texts": ("model.text._SHORT_TEXT", 0, _WORDS),
    "the sentence model": ("compare.meaning._SENTENCE_SHARE", 2, ("faq",)),
    "synonyms of values": ("model.fellegi_sunter._SYNONYM_SEEDS", 10**9, ("medicines",)),
    "fitting m and u": (
        "model.fellegi_sunter._ROUNDS",
        0,
        ("medicines", "restaurants", "bank", "customers"),
    ),
    "other transactions": ("model.fellegi_sunter._OTHER_TRANSACTION", 0, ("bank", "statement")),
    "the memory": ("matcher.remember", lambda *_: None, _HISTORIES),
    "the calibration": ("labels.learning._FEWEST", 10**9, _HISTORIES),
    "weights of words": ("model.calibration._FEWEST_FOR_TERMS", 10**9, _HISTORIES),
}


def f1_of(folder: Path, rebuilt: Path, table: str) -> float:
    name, *history = table.split()
    if name in ("customers", "statement"):
        return measured(customer_lists(0) if name == "customers" else month(0, "signed"))["f1"]
    networks = networks_without(rebuilt, name)
    if history == ["unmatched"]:  # the share of rows that is wrongly matched, in place of F1
        task = Task.load(folder, name, "train" if networks else "test")
        return without_partners(task, networks, random.Random(0))["matched with no partner"]
    has_training_rows = (folder / name / "left-train.csv").exists() and not history
    task = Task.load(folder, name, "train" if has_training_rows else "test")
    return with_examples(
        task, folder / name / "history.csv" if history else None, networks_without(rebuilt, name)
    )["f1"]


def main(f1: Callable[[str], float]) -> None:
    usual = cache(f1)
    for mechanism, (target, replacement, tables) in MECHANISMS.items():
        before = [usual(table) for table in tables]
        with patch(f"assin_sts.matching.{target}", replacement):
            changes = {table: f1(table) - old for table, old in zip(tables, before, strict=True)}
        show("without", mechanism, changes)


if __name__ == "__main__":
    with muted():
        main(partial(f1_of, *map(Path, sys.argv[1:]))) if len(sys.argv) == 3 else sys.exit(__doc__)
