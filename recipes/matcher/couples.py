"""Pairs of things that differ in an order or in one small word.

Real tables seldom have them, so training adds them.
"""

import random

from assin_sts.features.records import lexicon
from recipes.matcher import things
from recipes.matcher.things import Thing, invented_word

_JOURNEYS = (
    "frete passagem transferencia remessa voo mudanca conversor adaptador traducao entrega".split()
)
_LABELS = (
    "quadra lote setor ala sala andar bloco casa box rua nivel fila turma serie volume".split()
)
_CONTENTS = "acucar gas sal gluten tampa fio alca lactose rodas manga cheiro pilha".split()
_COINS = "reais euros metros kg litros".split()


def _couple(start: str, first: str, second: str) -> tuple[Thing, Thing]:
    return {"start": start, "end": first}, {"start": start, "end": second}


def odd_couple(draw: random.Random) -> tuple[Thing, Thing]:
    good, firm = things.product(draw), things.firm(draw)
    product, company = f"{good['good']} {good['name']}", f"{firm['trade']} {firm['name']}"
    one, other = (
        draw.choice([invented_word(draw), things.person(draw)["father"]]) for _ in range(2)
    )
    (a, b), (m, n) = draw.sample(_LABELS, 2), draw.sample(range(1, 60), 2)
    content, size, coin = (
        draw.choice(_CONTENTS),
        draw.choice(["", good["size"]]),
        draw.choice(_COINS),
    )
    documents = [
        f"{draw.randint(100, 999)}.{draw.randint(100, 999)}.{draw.randint(100, 999)}-{n:02}"
        for _ in range(2)
    ]
    street = (
        f"{draw.choice(['rua', 'avenida', 'estrada'])} {draw.choice(['', 'do ', 'dos '])}{one},"
    )
    couples = [
        _couple(draw.choice(_JOURNEYS), f"de {one} para {other}", f"de {other} para {one}"),
        _couple(draw.choice(["", street, company]), f"{a} {m} {b} {n}", f"{a} {n} {b} {m}"),
        _couple(product, f"com {content} {size}", f"sem {content} {size}"),
        _couple(product, size, f"{draw.choice(sorted(lexicon.EDITIONS))} {size}"),
        _couple(f"{firm['trade']} {one}", "sá", "s.a."),
        _couple(draw.choice([company, f"{one} {other}"]), *documents),
        _couple(draw.choice(["", "", company]), f"{m} {coin}", f"{m},{draw.randint(1, 99)} {coin}"),
        _couple(street, draw.choice(["s/n", "sn"]), str(draw.randrange(1, 3000))),
    ]
    return draw.choice(couples)
