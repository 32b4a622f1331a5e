"""Tables that many people typed, as on expense claims and invoices.

A row often says less than its partner, or more.
"""

import random

from recipes.matcher import things
from recipes.matcher.labelled import Entry, LabelledTables
from recipes.matcher.retyping import Habits

_ABOUT_A_FIRM = """
    loja, filial, matriz, rede, grupo, cia, brasil, do brasil, comercio, servicos, comercial,
    empresa, centro, express, aeroporto, shopping, distribuidora, e filhos, nacional, de produtos,
    regional, unidade, auto, casa
""".split(",")
_ABOUT_A_PRODUCT = (
    "un, und, cx, pct, fr, emb, avulso, item, original, generico, nacional, uso geral, tipo 1, novo"
).split(", ")


def _firm_as_typed(
    draw: random.Random, firm: things.Thing, towns: list[str], carelessness: float
) -> things.Thing:
    typed = {
        part: words
        for part, words in firm.items()
        if part == "name" or draw.random() > carelessness
    }
    if draw.random() < carelessness / 2:
        typed["trade" if draw.random() < 0.4 else "activity"] = draw.choice(_ABOUT_A_FIRM).strip()
    typed = {part: typed[part] for part in firm if part in typed}
    return typed | (
        {"remark": f"{draw.choice(['-', ''])} {draw.choice(towns)}"}
        if draw.random() < carelessness / 4
        else {}
    )


def _product_as_typed(
    draw: random.Random, product: things.Thing, _: list[str], carelessness: float
) -> things.Thing:
    rates = {"name": 1.5 * carelessness, "variant": carelessness / 2, "size": carelessness / 3}
    typed = {part: words for part, words in product.items() if draw.random() > rates.get(part, 0)}
    notes = [
        *draw.sample(_ABOUT_A_PRODUCT, 2),
        f"lote {draw.randrange(10**6)}",
        f"cod {draw.randrange(10**4)}",
        things.invented_word(draw),
    ]
    return typed | {"remark": " ".join(note for note in notes if draw.random() < carelessness / 3)}


def claims_table(draw: random.Random, kind: str, size: int) -> LabelledTables:
    """`kind` is firms or products. A few things fill most of the rows."""
    known: list[things.Thing] = []
    for _ in range(size):
        is_twin = known and draw.random() < 0.15
        new = (
            things.twin(draw, kind, draw.choice(known), "name" if kind == "firms" else "")
            if is_twin
            else things.MAKERS[kind](draw)
        )
        rare = things.invented_word(draw)  # real lists have far more words than the generator's own
        known.append(
            new if is_twin else new | {"name": rare} if kind == "firms" else new | {"extra": rare}
        )
    named = list({" ".join(thing.values()): thing for thing in known}.items())
    typists, towns = (
        [Habits(draw, 0.6, False) for _ in range(20)],
        [things.invented_word(draw) for _ in range(10)],
    )
    as_typed, carelessness = (
        _firm_as_typed if kind == "firms" else _product_as_typed,
        draw.choice([0.25, 0.5]),
    )
    chosen = draw.choices(
        named, [(rank + 3) ** -draw.choice([0.7, 0.9]) for rank in range(len(named))], k=size
    )
    left: list[Entry] = [
        ((draw.choice(typists).write(as_typed(draw, thing, towns, carelessness)),), name)
        for name, thing in chosen
    ]
    if kind == "firms" and draw.random() < 0.55:
        return LabelledTables("claims", left, None)
    missing = draw.choice([0.05, 0.2, 0.5, 0.9])
    return LabelledTables(
        "claims",
        left,
        [((" ".join(name.split()),), name) for name, _ in named if draw.random() > missing],
    )
