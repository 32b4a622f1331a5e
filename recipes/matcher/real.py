"""Training tables from the real matching tasks and from ASSIN. No test row is trained on."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from assin_sts.corpora.datasets import load_dataset
from assin_sts.runtime.notices import muted
from assin_sts.tables import ReadOptions, read_table
from assin_sts.text.normalisation import fold, split_words
from recipes.matcher.generated import REPEATED, WITHOUT_PARTNER
from recipes.matcher.labelled import Entry, LabelledTables

# For each task, how many columns of each table say what a row is. The others are evidence of their
# own.
TASKS = {
    "companies": (1, 2),
    "medicines": (1, 2),
    "diseases": (1, 1),
    "occupations": (1, 1),
    "towns": (1, 1),
    "invoices": (1, 2),
}
# Tasks that share rows are left out of training together.
FAMILIES = [
    ("companies", "suppliers"),
    ("medicines", "invoices"),
    ("diseases",),
    ("occupations",),
    ("towns",),
]
PARAPHRASE = 4.5  # the lowest ASSIN label of two sentences that say the same


def _rows(path: Path) -> list[tuple[str, ...]]:
    with muted():
        table = read_table(path, ReadOptions("utf-8", ","))
    return list(zip(*map(table.cells, range(len(table.header))), strict=True))


def read_task(folder: Path, name: str) -> LabelledTables:
    """A task's training rows. Right rows that are partners of one left row stand for one thing."""
    thing_of_left: dict[str, str] = {}
    thing_of_right: dict[str, str] = {}
    for left, right in _rows(folder / name / "truth.csv"):
        thing_of_right.setdefault(
            right, thing_of_left.setdefault(left, thing_of_right.get(right, right))
        )
    lefts = [
        (row[1:], thing_of_left.get(row[0], f"alone {row[0]}"))
        for row in _rows(folder / name / "left-train.csv")
    ]
    rights = [
        (row[1:], thing_of_right.get(row[0], row[0])) for row in _rows(folder / name / "right.csv")
    ]
    lefts = _without_test_names(folder, lefts) if name == "companies" else lefts
    if name == "invoices":  # its right rows are the left rows of `medicines`
        held_out = {row[1:] for row in _rows(folder / "medicines" / "left-test.csv")}
        rights = [entry for entry in rights if entry[0] not in held_out]
        dropped = set(thing_of_right.values()) - {thing for _, thing in rights}
        lefts = [entry for entry in lefts if entry[1] not in dropped]
    widths = TASKS.get(name, (1, 1))
    if len(rights[0][0]) > widths[1] and name in TASKS:
        lefts, rights = _without_attribute(lefts, rights)
    left, right = (
        [(cells[:width], thing) for cells, thing in side]
        for side, width in zip((lefts, rights), widths, strict=True)
    )
    return LabelledTables(name.partition("/")[0], left, right)


def _without_attribute(lefts: list[Entry], rights: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """The last column, a maker or a state, is evidence of its own. The text need not tell it.

    So rows with one name and the same numbers are one thing, if that column differs. A left row
    with no partner may then have one, so it is left out.
    """
    seen, merged = Counter[tuple[str, str]](), dict[str, str]()
    for cells, thing in sorted(rights, key=lambda entry: (len(" ".join(entry[0])), entry)):
        key = " ".join([fold(cells[0]), *re.findall(r"\d+", " ".join(cells[1:-1]))])
        merged.setdefault(thing, f"{key} #{seen[key, cells[-1]]}")
        seen[key, cells[-1]] += 1
    lefts = [(cells, merged[thing]) for cells, thing in lefts if thing in merged]
    return lefts, [(cells, merged[thing]) for cells, thing in rights]


def training_files(folder: Path) -> list[Path]:
    tasks = [
        *(folder / name for name in (*TASKS, "suppliers")),
        *sorted((folder / "wikipedia").iterdir()),
    ]
    names = "left-train.csv", "rows-train.csv", "right.csv", "truth.csv"
    return [task / name for task in tasks for name in names if (task / name).exists()]


def read_suppliers(folder: Path) -> LabelledTables:
    things = {row[0]: row[1] for row in _rows(folder / "suppliers" / "truth.csv")}
    rows = [(row[1:], things[row[0]]) for row in _rows(folder / "suppliers" / "rows-train.csv")]
    return LabelledTables("suppliers", _without_test_names(folder, rows), None)


def _without_test_names(folder: Path, entries: list[Entry]) -> list[Entry]:
    """`companies` and `suppliers` share names across their splits."""

    def plain(name: str) -> str:
        return "".join(split_words(fold(name)))

    files = "companies/left-test.csv", "suppliers/rows-test.csv"
    held_out = {plain(row[1]) for file in files for row in _rows(folder / file)}
    return [entry for entry in entries if plain(entry[0][0]) not in held_out]


def read_paraphrases(
    dataset: str, lowest: float = PARAPHRASE, split: str = "train"
) -> LabelledTables:
    """The first sentences of a split against the second ones.

    A pair with a middling label is left out.
    """
    pairs = load_dataset(dataset).splits[split]
    left: list[Entry] = []
    right: list[Entry] = []
    used: set[str] = set()
    for number, ((first, second), label) in enumerate(zip(pairs, pairs.labels, strict=True)):
        if not {first, second} & used and not lowest - 1 <= label < lowest:
            used |= {first, second}
            left.append(((first,), str(number)))
            right.append(((second,), str(number) if label >= lowest else f"related {number}"))
    return LabelledTables("assin", left, right)


def task_tables(task: LabelledTables, draw: random.Random) -> Iterator[LabelledTables]:
    """A task at many sizes and with many shares of partners, so that the matcher learns no one
    shape.
    """
    assert task.right
    for without_partner in (0, 0.1, 0.3, 0.6, 1):
        # Not so many partners leave that the right table loses its near neighbours.
        lefts = min(1000, round(len(task.right) / 5 / max(without_partner, 0.1)))
        yield task.sampled(draw, lefts, len(task.right), without_partner)
    for lefts in (300, 100, 100, 30, 30, 10, 10, 10):
        yield task.sampled(
            draw, lefts, round(lefts * draw.choice([0.3, 1, 5, 20])), draw.choice(WITHOUT_PARTNER)
        )
    yield task.sampled(draw, 400, 400, 0.3).as_one_table()
    first_column = replace(task, right=[(cells[:1], thing) for cells, thing in task.right])
    for repeated in (0.03, 0.1, 0.1, 0.4):
        # Its second column is another name.
        listed = first_column if task.source == "companies" else task
        yield listed.as_list(draw, 1000, repeated)
        yield listed.as_list(draw, draw.choice([10, 30, 150]), draw.choice(REPEATED))
    one_each = list({thing: (cells, thing) for cells, thing in task.left}.values())
    yield replace(task, left=task.right, right=one_each).sampled(draw, 500, len(one_each), 0)


def supplier_tables(suppliers: LabelledTables, draw: random.Random) -> Iterator[LabelledTables]:
    for size in (3000, 1500, 500, 100):
        yield suppliers.sampled(draw, size, 0, 0)
    for size in (1500, 1500, 300):
        yield _registry_of(suppliers, draw).sampled(
            draw, size, 2 * size, draw.choice([0, 0.2, 0.6])
        )
    for repeated in (0.03, 0.1, 0.3):
        yield _registry_of(suppliers, draw).as_list(draw, 1000, repeated)


def real_tables(folder: Path, draw: random.Random) -> Iterator[LabelledTables]:
    for name in TASKS:
        yield from task_tables(read_task(folder, name), draw)
    yield from supplier_tables(read_suppliers(folder), draw)
    for path in sorted((folder / "wikipedia").iterdir()):
        task = read_task(folder, f"wikipedia/{path.name}")
        yield task.sampled(draw, 250, draw.choice([300, 3000, 3000]), draw.choice(WITHOUT_PARTNER))
        yield task.as_list(draw, 300, draw.choice(REPEATED))
    for dataset in ("assin1", "assin2"):
        task = read_paraphrases(dataset)
        yield task.sampled(draw, 700, 1500, 0.1)
        yield task.as_list(draw, 500, 0.1)


def _registry_of(table: LabelledTables, draw: random.Random) -> LabelledTables:
    """One row of each thing goes to the right. A few things stay out of it."""
    rows = draw.sample(table.left, len(table.left))
    right = [
        entry for entry in {entry[1]: entry for entry in rows}.values() if draw.random() < 0.85
    ]
    taken = set(right)
    return LabelledTables(table.source, [entry for entry in rows if entry not in taken], right)
