"""Training tables that a program makes, of many sizes and with many habits."""

import random
from collections.abc import Iterator

from assin_sts.matching.rebuild import things
from assin_sts.matching.rebuild.labelled import Entry, LabelledTables
from assin_sts.matching.rebuild.retyping import Habits

_SIZES = (1, 2, 3, 5, 8, 15, 30, 60, 150, 400)
_COLUMN_KINDS = {"people": "name", "addresses": "address"}


def _family_table(draw: random.Random, kind: str, size: int, extras: list[str]) -> list[list[things.Thing]]:
    """Distinct things, each with a few more columns. Twins often share those, as relatives share an address."""
    twin_rate, made = draw.choice([0.05, 0.2, 0.5, 0.8] if size > 15 else [0.4, 0.9]), {}
    towns = [things.invented_word(draw) for _ in range(draw.choice([3, 30]))]

    def extra(name: str) -> things.Thing:
        return {"name": draw.choice(towns)} if name == "town" else things.MAKERS[name](draw)

    rows: list[list[things.Thing]] = []
    for _ in range(size):
        row = [things.MAKERS[kind](draw), *map(extra, extras)]
        if rows and draw.random() < twin_rate:
            model = draw.choice(rows)
            namesake = len(extras) > 1 and draw.random() < 0.3
            shared = row[1:] if namesake or draw.random() < 0.5 else model[1:]
            row = [model[0] if namesake else things.twin(draw, kind, model[0]), *shared]
        rows.append(row)
        made[str([{k: v for k, v in part.items() if k not in ("legal", "link", "district")} for part in row])] = row
    return list(made.values())


def generated_table(draw: random.Random, kind: str, size: int) -> LabelledTables:
    choices = [["town"], ["addresses", "town"], ["people", "town"]] if kind != "products" else [["firms"]]
    extras = draw.choice(choices) if draw.random() < 0.25 else []
    rows = _family_table(draw, kind, round(size * draw.choice([1.3, 2, 5])) + 1, extras)
    typed = [Habits(draw, draw.choice([0.3, 1, 1]) if column == 0 else 0.4) for column in range(1 + len(extras))]
    clean = [Habits(draw, draw.choice([0, 0, 0.2])) for _ in typed]
    gap_rate, moved_rate = draw.choice([0, 0.2]), draw.choice([0, 0.1])

    def written(number: int, habits: list[Habits]) -> Entry:
        parts = [
            draw.choice(rows)[i] if i and draw.random() < moved_rate / 2 else p for i, p in enumerate(rows[number])
        ]
        cells = [habit.write(part) for habit, part in zip(habits, parts, strict=True)]
        return (cells[0], *("" if draw.random() < gap_rate else cell for cell in cells[1:])), str(number)

    chosen = draw.sample(range(len(rows)), min(size, len(rows)))
    repeats = draw.choice([0, 0.1, 0.5, 0.7] if size > 30 else [0.1, 0.5])
    chosen = [draw.choice(chosen[: i + 1]) if draw.random() < repeats else number for i, number in enumerate(chosen)]
    without_partner = draw.choice([0, 0.1, 0.2, 0.4, 0.7] if size > 8 else [0.2, 0.5])
    absent = {number for number in chosen if draw.random() < without_partner}
    left = [written(number, typed) for number in chosen]
    right = [written(number, clean) for number in range(len(rows)) if number not in absent] or [written(0, clean)]
    fields, column_kind = tuple(range(len(typed))), "text" if extras else _COLUMN_KINDS.get(kind, "text")
    if draw.random() < 0.25:
        return LabelledTables("generated", left + right[: 2 * size], None, (fields, fields), column_kind)
    return LabelledTables("generated", left, right, (fields, fields), column_kind)


def generated_tables(draw: random.Random, rounds: int = 6) -> Iterator[LabelledTables]:
    for kind in things.MAKERS:
        for size in _SIZES:
            for _ in range(rounds * (8 if size < 10 else 2 if size < 100 else 1)):
                yield generated_table(draw, kind, size)


def retyped_table(draw: random.Random, task: LabelledTables, size: int, careless: bool = False) -> LabelledTables:
    """A real right table against its own rows, rewritten by a program."""
    assert task.right
    habits = Habits(draw).careless() if careless else Habits(draw)
    left: list[Entry] = [((habits.write({"name": " ".join(cells).lower()}),), thing) for cells, thing in task.right]
    tables = LabelledTables(f"{task.source} retyped", left, task.right, ((0,), (0,) * len(task.fields[1])))
    return tables.sampled(draw, size, 3000, draw.choice([0, 0.2, 0.5]))
