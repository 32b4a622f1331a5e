"""Training tables that a program makes, of many sizes and with many habits."""

import random
from collections.abc import Iterator
from itertools import product

from recipes.matcher import things
from recipes.matcher.catalogues import catalogue_tables
from recipes.matcher.claims import claims_table
from recipes.matcher.couples import odd_couple
from recipes.matcher.labelled import Entry, LabelledTables
from recipes.matcher.retyping import BANKS, Habits

_SIZES = (1, 2, 3, 5, 8, 15, 30, 60, 150, 400)
_COLUMN_KINDS = {"people": "name", "addresses": "address"}
_TWINS = {"people": 1000, "firms": 500, "products": 1000, "addresses": 500, "institutions": 150}  # tables
_TWINS_AND_PARTNERS = ((1, 0), (1, 0), (2, 1), (3, 0), (5, 0), (6, 0), (8, 2), (5, 5), (0, 1), (0, 1), (1, 4))
_OPTIONAL = ("legal", "link", "district")
Row = list[things.Thing]


def _identity(row: Row) -> str:
    return str([{part: words for part, words in thing.items() if part not in _OPTIONAL} for thing in row])


def _family_table(draw: random.Random, kind: str, size: int, extras: list[str]) -> list[Row]:
    """Distinct things, each with a few more columns. Twins and neighbours share those, as relatives share a house."""
    twin_rate = draw.choice([0.05, 0.2, 0.5, 0.8] if size > 15 else [0.4, 0.9])
    neighbour_rate = draw.choice([0, 0.1, 0.3]) * bool(extras)
    # A firm's branches have its name, each at another address.
    has_branches = kind in ("firms", "institutions") and "addresses" in extras
    namesake_rate = draw.choice([0.3, 0.6]) if has_branches else 0.3 * (len(extras) > 1)
    towns = [things.invented_word(draw) for _ in range(draw.choice([3, 30]))]

    def extra(name: str) -> things.Thing:
        return {"name": draw.choice(towns)} if name == "town" else things.MAKERS[name](draw)

    rows: list[Row] = []
    for _ in range(size):
        row = [things.MAKERS[kind](draw), *map(extra, extras)]
        if rows and draw.random() < twin_rate:
            model = draw.choice(rows)
            namesake = draw.random() < namesake_rate
            shared = row[1:] if namesake or draw.random() < (0.3 if kind == "people" else 0.8) else model[1:]
            row = [model[0] if namesake else things.twin(draw, kind, model[0]), *shared]
            if namesake and has_branches and draw.random() < 0.5:
                row[1:] = [things.twin(draw, "addresses", model[1]), *model[2:]]
        elif rows and draw.random() < neighbour_rate:
            row[1:] = draw.choice(rows)[1:]
        rows.append(row)
    return list({_identity(row): row for row in rows}.values())


def generated_table(draw: random.Random, kind: str, size: int) -> LabelledTables:
    choices = (
        [["town"], ["addresses"], ["addresses", "town"], ["people", "town"]] if kind != "products" else [["firms"]]
    )
    extras = draw.choice(choices) if draw.random() < 0.45 and kind != "addresses" else []
    rows = _family_table(draw, kind, round(size * draw.choice([1.3, 2, 5])) + 1, extras)
    is_payer = kind in ("people", "firms", "institutions") and not extras
    typed = [Habits(draw, draw.choice([0.3, 1, 1]), is_payer), *(Habits(draw, 0.5, False) for _ in extras)]
    clean = typed if draw.random() < 0.12 else [Habits(draw, draw.choice([0, 0, 0.2]), False) for _ in typed]
    gap_rate, moved_rate = draw.choice([0, 0.2]), draw.choice([0, 0.1]) * (kind == "people")
    owner_rate = draw.choice([0, 0.3]) * (kind in ("firms", "institutions") and "addresses" in extras)
    owners = [f"{draw.choice(['grupo', 'rede', 'associacao'])} {things.invented_word(draw)}" for _ in range(8)]

    def written(number: int, habits: list[Habits]) -> Entry:
        parts = [
            draw.choice(rows)[i] if i and draw.random() < moved_rate / 2 else p for i, p in enumerate(rows[number])
        ]
        cells = [habit.write(part) for habit, part in zip(habits, parts, strict=True)]
        if draw.random() < owner_rate:  # a branch is often listed under the name of its owner
            cells[0] = f"{owners[number % len(owners)]} {draw.choice(['- ', ''])}{cells[0]}"
        return (cells[0], *("" if draw.random() < gap_rate else cell for cell in cells[1:])), str(number)

    chosen = draw.sample(range(len(rows)), min(size, len(rows)))
    repeats = draw.choice([0, 0.1, 0.5, 0.7] if size > 30 else [0.1, 0.5])
    chosen = [draw.choice(chosen[: i + 1]) if draw.random() < repeats else number for i, number in enumerate(chosen)]
    without_partner = draw.choice([0, 0.1, 0.2, 0.4, 0.7] if size > 8 else [0.2, 0.5, 1])
    absent = {number for number in chosen if draw.random() < without_partner}
    left = [written(number, typed) for number in chosen]
    right = [written(number, clean) for number in range(len(rows)) if number not in absent] or [written(0, clean)]
    fields = tuple(range(len(typed)))
    kinds = tuple(_COLUMN_KINDS.get(name, "text") if draw.random() < 0.8 else "text" for name in (kind, *extras))
    if draw.random() < (0.4 if extras else 0.25):
        return LabelledTables("generated", left + right[: 2 * size], None, (fields, fields), kinds)
    banks: list[Entry] = [((name,), name) for name in BANKS if is_payer and draw.random() < 0.5]
    return LabelledTables("generated", left, right + banks, (fields, fields), kinds)


def twins_table(draw: random.Random, kind: str) -> LabelledTables:
    """Tidy tables, in which some rows have a twin on the other side, and some have a partner in another spelling.

    Both kinds come at every size, so that the size of a table says nothing about its rows.
    """
    size, twins, retyped = draw.choice([0, 0, 0, 0, 3, 10, 30, 30]), *draw.choice(_TWINS_AND_PARTNERS)
    habits, clean = Habits(draw, draw.choice([0, 0.1, 0.3]), False), Habits(draw, 0, False)
    others = [things.MAKERS[kind](draw) for _ in range(size)]
    usual_part = draw.choice(things.DEFINING[kind]) * (draw.random() < 0.6)  # many twins of one sort are no habit
    is_short, odd_rate = kind == "people" and draw.random() < 0.5, 0.3 * (kind != "people")

    def couple() -> tuple[things.Thing, things.Thing]:
        if draw.random() < odd_rate:
            return odd_couple(draw)
        has_odd_size = kind == "products" and draw.random() < 0.3
        first = things.product(draw, draw.choice(things.ODD_SIZES)) if has_odd_size else things.MAKERS[kind](draw)
        first |= dict.fromkeys(("middle", "mother", "link"), "") if is_short else {}
        return first, things.twin(draw, kind, first, "size" if has_odd_size else usual_part)

    pairs = [draw.sample(couple(), 2) for _ in range(twins)]
    shared = others[: round(size * draw.choice([0, 0.5, 1]))]
    left = [((habits.write(thing),), _identity([thing])) for thing in [*shared, *(a for a, _ in pairs)]]
    partners = [draw.choice(couple()) for _ in range(retyped)]
    left += [((Habits(draw, 1, False).write_otherwise(thing),), _identity([thing])) for thing in partners]
    kept = [*others, *partners, *(b for _, b in pairs), *(a for a, _ in pairs if draw.random() < 0.3)]
    right = [((clean.write(thing),), _identity([thing])) for thing in kept]
    kinds = (_COLUMN_KINDS.get(kind, "text") if draw.random() < 0.7 else "text",)
    if draw.random() < 0.4:
        return LabelledTables("twins", [*left, *right], None, kinds=kinds)
    left, right = (right, left) if not size and draw.random() < 0.4 else (left, right)
    return LabelledTables("twins", list(left), list(right), kinds=kinds)


def statement_table(draw: random.Random, size: int) -> LabelledTables:
    """Each line names the payee and the payee's bank, and the registry has the banks too."""
    habits, missing = Habits(draw, 0.3).naming_banks(), draw.choice([0.05, 0.2, 0.5])
    payees = {_identity([one]): one for one in (draw.choice([things.person, things.firm])(draw) for _ in range(size))}
    left: list[Entry] = [((habits.write(one),), name) for name, one in payees.items()]
    right: list[Entry] = [((" ".join(one.values()),), name) for name, one in payees.items() if draw.random() >= missing]
    return LabelledTables("statements", left, [*right, *(((name,), name) for name in BANKS)])


def generated_tables(draw: random.Random, share: float = 1.0) -> Iterator[LabelledTables]:
    """`share` makes fewer of them."""
    for kind in things.MAKERS:
        for size in _SIZES:
            for _ in range(round(share * 6 * (8 if size < 10 else 2 if size < 100 else 1))):
                yield generated_table(draw, kind, size)
        yield from (twins_table(draw, kind) for _ in range(round(share * _TWINS[kind])))
    for kind, size in product(("firms", "firms", "products"), (60, 250, 800)):
        yield from (claims_table(draw, kind, size) for _ in range(round(share * (4 if size > 500 else 8))))
    for size in (3, 10, 30, 100):
        yield from (statement_table(draw, size) for _ in range(round(share * 16)))
    for size in (5, 20, 60, 200, 500):
        yield from (catalogue_tables(draw, size) for _ in range(round(share * (8 if size > 100 else 16))))


def retyped_table(draw: random.Random, task: LabelledTables, size: int, careless: bool = False) -> LabelledTables:
    """A real right table against its own rows, rewritten by a program."""
    assert task.right
    habits = Habits(draw).careless() if careless else Habits(draw)
    left: list[Entry] = [((habits.write({"name": " ".join(cells).lower()}),), thing) for cells, thing in task.right]
    tables = LabelledTables(f"{task.source} retyped", left, task.right, ((0,), (0,) * len(task.fields[1])))
    return tables.sampled(draw, size, 3000, draw.choice([0, 0.2, 0.5]))
