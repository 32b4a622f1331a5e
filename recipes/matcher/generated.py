"""Training tables that a program makes, of many sizes and with many habits."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from recipes.matcher import things
from recipes.matcher.catalogues import catalogue_tables
from recipes.matcher.claims import claims_table
from recipes.matcher.couples import odd_couple
from recipes.matcher.forms import form_table
from recipes.matcher.labelled import Entry, LabelledTables
from recipes.matcher.nomenclatures import nomenclature_table
from recipes.matcher.retyping import BANKS, Habits

_SIZES = (1, 2, 3, 5, 8, 15, 30, 60, 150, 400)
_COLUMN_KINDS = {"people": "name", "addresses": "address"}
# Tables.
_TWINS = {"people": 1000, "firms": 500, "products": 1000, "addresses": 500, "institutions": 150}
_TWINS_AND_PARTNERS = (
    (1, 0),
    (1, 0),
    (2, 1),
    (3, 0),
    (5, 0),
    (6, 0),
    (8, 2),
    (5, 5),
    (0, 1),
    (0, 1),
    (1, 4),
)
_OPTIONAL = ("legal", "link", "district")
# Users bring tables with every share of duplicates and of partners, from none to all.
REPEATED = (0, 0.03, 0.1, 0.3, 0.6, 1)
WITHOUT_PARTNER = (0, 0.1, 0.2, 0.4, 0.7, 0.9, 1)


def _identity(thing: things.Thing) -> str:
    return str({part: words for part, words in thing.items() if part not in _OPTIONAL})


def _with_twins(draw: random.Random, kind: str, size: int) -> list[things.Thing]:
    """Distinct things, of which some differ from another in one part."""
    twin_rate = draw.choice([0.05, 0.2, 0.5, 0.8] if size > 15 else [0.4, 0.9])
    found: list[things.Thing] = []
    for _ in range(size):
        is_twin = found and draw.random() < twin_rate
        found.append(
            things.twin(draw, kind, draw.choice(found)) if is_twin else things.MAKERS[kind](draw)
        )
    return list({_identity(thing): thing for thing in found}.values())


def generated_table(draw: random.Random, kind: str, size: int) -> LabelledTables:
    known = _with_twins(draw, kind, round(size * draw.choice([1.3, 2, 5])) + 1)
    typed = Habits(
        draw, draw.choice([0.3, 1, 1]), is_statement=kind in ("people", "firms", "institutions")
    )
    clean = typed if draw.random() < 0.12 else Habits(draw, draw.choice([0, 0, 0.2]), False)
    chosen = draw.sample(range(len(known)), min(size, len(known)))
    repeats = draw.choice([0, 0.1, 0.5, 0.7] if size > 30 else [0.1, 0.5])
    chosen = [
        draw.choice(chosen[: i + 1]) if draw.random() < repeats else number
        for i, number in enumerate(chosen)
    ]
    left: list[Entry] = [((typed.write(known[number]),), str(number)) for number in chosen]
    right: list[Entry] = [
        ((clean.write(thing),), str(number)) for number, thing in enumerate(known)
    ]
    tables = LabelledTables(
        "generated", left, right, _COLUMN_KINDS.get(kind, "text") if draw.random() < 0.8 else "text"
    )
    use = draw.random()
    if use < 0.25:
        return tables.as_list(draw, 2 * size, draw.choice(REPEATED))
    without_partner = draw.choice(WITHOUT_PARTNER if size > 8 else [0, 0.2, 0.5, 1])
    absent = {str(number) for number in chosen if draw.random() < without_partner}
    tables = replace(
        tables, right=[entry for entry in right if entry[1] not in absent] or right[:1]
    )
    return tables.as_one_table() if use < 0.4 else tables


def twins_table(draw: random.Random, kind: str) -> LabelledTables:
    """Tidy tables, in which some rows have a twin on the other side, and some have a partner in
    another spelling.

    Both kinds come at every size, so that the size of a table says nothing about its rows.
    """
    size, twins, retyped = (
        draw.choice([0, 0, 0, 0, 3, 10, 30, 30]),
        *draw.choice(_TWINS_AND_PARTNERS),
    )
    habits, clean = Habits(draw, draw.choice([0, 0.1, 0.3]), False), Habits(draw, 0, False)
    others = [things.MAKERS[kind](draw) for _ in range(size)]
    # Many twins of one sort are no habit.
    usual_part = draw.choice(things.DEFINING[kind]) * (draw.random() < 0.6)
    is_short, odd_rate = kind == "people" and draw.random() < 0.5, 0.3 * (kind != "people")

    def couple() -> tuple[things.Thing, things.Thing]:
        if draw.random() < odd_rate:
            return odd_couple(draw)
        has_odd_size = kind == "products" and draw.random() < 0.3
        first = (
            things.product(draw, draw.choice(things.ODD_SIZES))
            if has_odd_size
            else things.MAKERS[kind](draw)
        )
        first |= dict.fromkeys(("middle", "mother", "link"), "") if is_short else {}
        return first, things.twin(draw, kind, first, "size" if has_odd_size else usual_part)

    pairs = [draw.sample(couple(), 2) for _ in range(twins)]
    shared = others[: round(size * draw.choice([0, 0.5, 1]))]
    left = [
        ((habits.write(thing),), _identity(thing)) for thing in [*shared, *(a for a, _ in pairs)]
    ]
    partners = [draw.choice(couple()) for _ in range(retyped)]
    left += [
        ((Habits(draw, 1, False).write_otherwise(thing),), _identity(thing)) for thing in partners
    ]
    kept = [
        *others,
        *partners,
        *(b for _, b in pairs),
        *(a for a, _ in pairs if draw.random() < 0.3),
    ]
    right = [((clean.write(thing),), _identity(thing)) for thing in kept]
    read_as = _COLUMN_KINDS.get(kind, "text") if draw.random() < 0.7 else "text"
    if draw.random() < 0.4:
        return LabelledTables("twins", [*left, *right], None, read_as)
    left, right = (right, left) if not size and draw.random() < 0.4 else (left, right)
    return LabelledTables("twins", list(left), list(right), read_as)


def statement_table(draw: random.Random, size: int) -> LabelledTables:
    """Each line names the payee and the payee's bank, and the registry has the banks too."""
    habits, missing = Habits(draw, 0.3).naming_banks(), draw.choice([0.05, 0.2, 0.5])
    payees = {
        _identity(one): one
        for one in (draw.choice([things.person, things.firm])(draw) for _ in range(size))
    }
    left: list[Entry] = [((habits.write(one),), name) for name, one in payees.items()]
    right: list[Entry] = [
        ((" ".join(one.values()),), name)
        for name, one in payees.items()
        if draw.random() >= missing
    ]
    return LabelledTables("statements", left, [*right, *(((name,), name) for name in BANKS)])


def generated_tables(draw: random.Random, share: float = 1.0) -> Iterator[LabelledTables]:
    """`share` makes fewer of them."""
    for kind in things.MAKERS:
        for size in _SIZES:
            for _ in range(round(share * 6 * (8 if size < 10 else 2 if size < 100 else 1))):
                yield generated_table(draw, kind, size)
        yield from (twins_table(draw, kind) for _ in range(round(share * _TWINS[kind])))
    for kind, size in product(("firms", "firms", "products"), (60, 250, 800)):
        yield from (
            claims_table(draw, kind, size) for _ in range(round(share * (4 if size > 500 else 8)))
        )
    for size in (3, 10, 30, 100):
        yield from (statement_table(draw, size) for _ in range(round(share * 16)))
    for size in (5, 20, 60, 200, 500):
        yield from (
            catalogue_tables(draw, size) for _ in range(round(share * (10 if size > 100 else 20)))
        )
    for size, tables in ((3, 300), (8, 200), (40, 60), (300, 30), (1000, 8)):
        yield from (nomenclature_table(draw, size) for _ in range(round(share * tables)))
    for size in (2, 4, 10, 30, 80):
        yield from (form_table(draw, size) for _ in range(round(share * 24)))


def retyped_table(
    draw: random.Random, task: LabelledTables, size: int, careless: bool = False
) -> LabelledTables:
    """A real right table against its own rows, rewritten by a program."""
    assert task.right
    habits = Habits(draw).careless() if careless else Habits(draw)
    left: list[Entry] = [
        ((habits.write({"name": " ".join(cells).lower()}),), thing) for cells, thing in task.right
    ]
    tables = LabelledTables(f"{task.source} retyped", left, task.right)
    if draw.random() < 0.4:
        return tables.as_list(draw, 2 * size, draw.choice(REPEATED))
    return tables.sampled(draw, size, 3000, draw.choice(WITHOUT_PARTNER))
