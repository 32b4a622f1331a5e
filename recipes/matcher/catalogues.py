"""Two shops' lists of appliances.

Each shop words a product in its own way, and a model's code names it.
"""

import random
from string import ascii_lowercase
from typing import NamedTuple

from recipes.matcher.labelled import Entry, LabelledTables
from recipes.matcher.things import invented_word

# Each line has the names that shops give to one kind of product.
_KINDS = [
    line.split(", ")
    for line in """geladeira, refrigerador frost free, refrigerador
    smart tv, televisor led, tv tela plana
    fone de ouvido, headphone, fone estereo
    notebook, computador portatil, laptop
    lavadora de roupas, maquina de lavar
    furadeira de impacto, furadeira eletrica
    roteador sem fio, roteador wireless
    impressora multifuncional, multifuncional jato de tinta
    cartucho de tinta, refil de tinta, tinta
    forno de micro-ondas, microondas de bancada
    caixa de som, alto-falante portatil
    camera digital, maquina fotografica
    bateria recarregavel, bateria de litio
    suporte de parede, suporte articulado""".replace("    ", "").splitlines()
]
_TRAITS = """
    bivolt, inox, digital, compacto, bluetooth, usb, sem fio, garantia de 1 ano, controle remoto,
    full hd, turbo, alta potencia, display lcd, economico, profissional, 220 v, 127 v, 16 gb, 2
    portas, 500 w, 32 pol, 10 l, novo
""".split(",")
_COLOURS = ["preto", "branco", "prata", "vermelho", "azul"]


class Product(NamedTuple):
    brand: str
    line: str
    names: list[str]
    code: list[str]  # its parts, which a shop may write with or without marks between them
    colour: str
    traits: list[str]


def _product(draw: random.Random, brands: list[str], model: Product | None) -> Product:
    """With a `model`, another product of its series."""
    if model and len(model.code) > 1 and draw.random() < 0.4:
        colour = draw.choice([one for one in _COLOURS if one[0] != model.colour[0]])
        return model._replace(code=[*model.code[:2], colour[0]], colour=colour)
    number = str(draw.randrange(10, 10 ** draw.randint(2, 4)))
    if model:
        digits = model.code[len(model.code) > 1]
        place = draw.randrange(len(digits))
        number = (
            digits[:place]
            + str((int(digits[place]) + draw.randint(1, 9)) % 10)
            + digits[place + 1 :]
        )
        code = [model.code[0], number, *model.code[2:]] if len(model.code) > 1 else [number]
        return model._replace(code=code, traits=[*model.traits[:3], *draw.sample(_TRAITS, 2)])
    letters, ending = (
        "".join(draw.choices(ascii_lowercase, k=draw.randint(*sizes))) for sizes in ((2, 5), (0, 2))
    )
    code = [letters, number, ending] if draw.random() < 0.9 else [str(draw.randrange(10**5, 10**9))]
    line = invented_word(draw) if draw.random() < 0.4 else ""
    return Product(
        draw.choice(brands),
        line,
        draw.choice(_KINDS),
        code,
        draw.choice(_COLOURS),
        draw.sample(_TRAITS, 5),
    )


class _Shop:
    def __init__(self, draw: random.Random) -> None:
        self._draw, self._code_rate = draw, draw.choice([0.7, 0.9, 1, 1])
        self._trait_rate, self._colour_rate = (
            draw.choice([0.1, 0.3, 0.6]),
            draw.choice([0.2, 0.6, 0.9]),
        )
        self._marks, self._ends_with_code = (
            draw.choice([[""], ["", "", "-"], ["", "-", " ", "/"]]),
            draw.random(),
        )

    def write(self, product: Product) -> str:
        draw = self._draw
        parts = product.code[: 2 if draw.random() < 0.1 else 3]
        code = "".join(part + draw.choice(self._marks) for part in parts).strip("-/ ") * (
            draw.random() < self._code_rate
        )
        said = [
            draw.choice(product.names),
            *(one for one in product.traits if draw.random() < self._trait_rate),
        ]
        said += [product.colour] * (draw.random() < self._colour_rate)
        start = [product.brand, product.line * (draw.random() < 0.7)]
        words = [*start, *draw.sample(said, len(said))]
        words.insert(len(words) if draw.random() < self._ends_with_code else 2, f"- {code}")
        return " ".join(" ".join(words).split()).strip("- ")


def catalogue_tables(draw: random.Random, size: int) -> LabelledTables:
    brands, series_rate = (
        [invented_word(draw) for _ in range(3 + size // 25)],
        draw.choice([0.2, 0.5]),
    )
    products: list[Product] = []
    for _ in range(round(size * draw.choice([1, 1.3, 2]))):
        products.append(
            _product(
                draw,
                brands,
                draw.choice(products) if products and draw.random() < series_rate else None,
            )
        )
    things = {f"{one.brand} {''.join(one.code)}": one for one in products}
    first, second, missing = _Shop(draw), _Shop(draw), draw.choice([0, 0, 0.2, 0.5, 0.95])
    chosen = draw.sample(sorted(things), min(size, len(things)))
    left: list[Entry] = [((first.write(things[name]),), name) for name in chosen]
    right: list[Entry] = [
        ((second.write(one),), name) for name, one in things.items() if draw.random() >= missing
    ]
    tables = LabelledTables("catalogues", left, right or left)
    return (
        tables.as_list(draw, size, draw.choice([0.03, 0.1, 0.3, 1]))
        if draw.random() < 0.35
        else tables
    )
