"""Generated tables with known answers: customer lists with relatives, and months of bank
statements.

The matcher's recipe does not use these generators.
"""

import datetime
import random
from pathlib import Path
from typing import NamedTuple

from assin_sts.matching.tokens import NICKNAMES
from assin_sts.tables import Table
from assin_sts.text.normalisation import fold

GIVEN = sorted(
    {name.title() for name, _ in NICKNAMES}
    | {*"Otávio Lívia Heitor Sabrina Caio Mirela Davi Iara".split()}
)
SURNAMES = """
    Silva Santos Oliveira Souza Pereira Costa Rodrigues Almeida Nascimento Lima Araújo Fernandes
    Carvalho Gomes Martins Rocha Ribeiro Alves Monteiro Mendes Barros Freitas Barbosa Pinto Moura
    Cavalcanti Dias Castro Campos Cardoso Teixeira Vieira Brandão Queiroz Sampaio Toledo Fontoura
    Bastos Medeiros Paiva Rezende Guedes Peixoto Amaral
""".split()
TRADES = (
    "Padaria Mercado Oficina Farmácia Papelaria Transportadora Clínica Academia Gráfica Restaurante"
).split()
Links = set[tuple[int, int]]


class Generated(NamedTuple):
    left: Table
    right: Table
    links: Links


def as_table(name: str, header: str, rows: list) -> Table:
    return Table(
        header.split(";"), [list(row) for row in rows], Path(name), list(range(2, len(rows) + 2))
    )


def _household(draw: random.Random) -> list[tuple[str, str, str, str]]:
    """Relatives share a surname, an address and often a telephone.

    A son may have his father's name.
    """

    def phone() -> str:
        return f"(11) 9{draw.randint(6000, 9999)}-{draw.randint(1000, 9999)}"

    family, home = " ".join(draw.sample(SURNAMES, 2)), phone()
    address = f"Rua {draw.choice(GIVEN)} {draw.choice(SURNAMES)}, {draw.randint(1, 1999)}"
    names = [f"{given} {family}" for given in draw.sample(GIVEN, draw.choice([1, 1, 2, 3]))]
    names += [f"{names[0]} {draw.choice(['Filho', 'Júnior', 'Neto'])}"] * (draw.random() < 0.12)
    mails = [
        f"{fold(name).replace(' ', '.')[:14]}{draw.randint(1, 999)}@exemplo.com" for name in names
    ]
    return [
        (name, home if draw.random() < 0.7 else phone(), address, mail)
        for name, mail in zip(names, mails, strict=True)
    ]


def _retyped(draw: random.Random, person: tuple[str, ...]) -> tuple[str, ...]:
    name, phone, address, mail = person
    given, *rest = name.split()
    shorts = [short for full, short in NICKNAMES if full == fold(given)]
    changes = [
        ([draw.choice(shorts or [given]), *rest], 0.12),
        # A married name.
        ([given, *rest, draw.choice(SURNAMES)] if len(rest) == 2 else [given, *rest], 0.08),
        ([given, *rest[1:]], 0.15),
        ([given, f"{rest[0][0]}.", *rest[1:]], 0.1),
        ([given, rest[0][:2] + rest[0][3:], *rest[1:]], 0.1),
        ([given, *rest], 0.45),
    ]
    words = draw.choices(*zip(*changes, strict=True))[0]
    moved = _household(draw)[0]
    phone = draw.choices([phone.replace("-", "").replace(" ", ""), "", moved[1]], [7, 2, 1])[0]
    address = draw.choices(
        [address.replace("Rua", "R.").replace(",", ""), "", moved[2]], [8, 1, 1]
    )[0]
    return fold(" ".join(words)).upper(), phone, address, mail * (draw.random() < 0.5)


def customer_lists(seed: int, households: int = 800) -> Generated:
    """Each list has seven people in ten, so many rows have only a relative on the other side."""
    draw = random.Random(seed)
    people = [person for _ in range(households) for person in _household(draw)]
    left, right = (draw.sample(range(len(people)), len(people) * 7 // 10) for _ in range(2))
    place = {person: row for row, person in enumerate(right)}
    return Generated(
        as_table(
            "shop", "cliente;celular;endereco;email", [_retyped(draw, people[n]) for n in left]
        ),
        as_table("crm", "nome;telefone;endereco;email", [people[n] for n in right]),
        {(row, place[person]) for row, person in enumerate(left) if person in place},
    )


def _money(cents: int) -> str:
    return f"{cents / 100:,.2f}".translate(str.maketrans(",.", ".,"))


LAYOUTS = {
    "signed": ("Data;Histórico;Valor;Saldo", lambda cents: [_money(cents)]),
    "two columns": (
        "Data;Lançamento;Crédito;Débito;Saldo",
        lambda c: [_money(c) * (c > 0), _money(-c) * (c < 0)],
    ),
    "D/C": (
        "Data;Descrição;Valor;D/C;Saldo",
        lambda cents: [_money(abs(cents)), "C" if cents > 0 else "D"],
    ),
}
_EVENTS = {
    "plain": 50,
    "sum": 10,
    "instalments": 8,
    "fee": 8,
    "part": 4,
    "refund": 3,
    "twice": 3,
    "late": 6,
    "unpaid": 8,
}


def _payments(draw: random.Random, event: str, amounts: list[int]) -> list[tuple[int, list[int]]]:
    """Each payment's cents, and the places of the bills that it pays."""
    first, share = amounts[0], round(amounts[0] * draw.uniform(0.3, 0.7))
    return {
        "sum": [(sum(amounts[:3]), list(range(len(amounts[:3]))))],
        "instalments": [(share, [0]), (first - share, [0])],
        "fee": [(first + draw.choice([-250, -190, first // 50]), [0])],
        "part": [(share, [0])],
        "refund": [(first, []), (-first, [])],
        "twice": [(first, [0]), (first, [])],
        "late": [(first, [0]), (first, [1])],
        "unpaid": [],
    }.get(event, [(first, [0])])


def month(seed: int, layout: str, payers: int = 150, number: int = 3) -> Generated:
    """A statement and the open bills. One seed gives the same payers in each month."""
    draw = random.Random(seed)
    firms = (
        f"{draw.choice(TRADES)} {draw.choice(SURNAMES)} {draw.choice(SURNAMES)} Ltda"
        for _ in range(payers // 2)
    )
    people = (
        f"{draw.choice(GIVEN)} {' '.join(draw.sample(SURNAMES, 2))}" for _ in range(payers // 2)
    )
    names, draw = list(dict.fromkeys([*firms, *people])), random.Random(f"{seed} {number}")
    start, bills, lines = datetime.date(2026, number, 1), [], []
    for name in names:
        event, day = draw.choices(list(_EVENTS), list(_EVENTS.values()))[0], draw.randint(0, 20)
        amounts = [
            draw.randint(15_000, 600_000)
            for _ in range(draw.randint(2, 4) if event == "sum" else draw.choice([1, 1, 2]))
        ]
        amounts = [amounts[0] // 1000 * 1000] * 3 if event == "late" else amounts
        due = [day + (30 * (n - 2) if event == "late" else 4 * n) for n in range(len(amounts))]
        typed = fold(name).upper().replace(" LTDA", "")[: draw.choice([24, 40])]
        for turn, (cents, paid) in enumerate(_payments(draw, event, amounts)):
            way = (
                draw.choice(["PIX RECEBIDO", "TED", "LIQ COBRANCA"])
                if cents > 0
                else "DEVOLUCAO PIX"
            )
            when = day + 3 * turn + draw.choice([0, 0, 0, 1, 2])
            lines.append(
                (
                    when,
                    f"{way} {draw.randint(10**5, 10**7)} {typed}",
                    cents,
                    [len(bills) + n for n in paid],
                )
            )
        bills += [
            (name, _money(cents), f"{start + datetime.timedelta(days):%d/%m/%Y}")
            for cents, days in zip(amounts, due, strict=True)
        ]
    others = [
        "TARIFA PACOTE DE SERVICOS",
        "PAGTO ENERGIA",
        "PIX ENVIADO FOLHA",
        "RENDIMENTO APLICACAO",
    ]
    lines += [
        (draw.randint(0, 27), text, draw.randint(900, 90_000) * (1 if "REND" in text else -1), [])
        for text in others * 3
    ]
    lines.sort(key=lambda line: line[0])
    (header, cells), balance = LAYOUTS[layout], 1_000_000
    rows = [[f"{start:%d/%m/%Y}", "SALDO ANTERIOR", *[""] * len(cells(1)), _money(balance)]]
    for day, text, cents, _ in lines:
        balance += cents
        rows.append(
            [f"{start + datetime.timedelta(day):%d/%m/%Y}", text, *cells(cents), _money(balance)]
        )
    links = {(row, bill) for row, line in enumerate(lines, start=1) for bill in line[3]}
    return Generated(
        as_table("statement", header, rows),
        as_table("bills", "cliente;valor;vencimento", bills),
        links,
    )


_HARD_EVENTS = (
    *["plain"] * 3,
    *("half", "late with interest", "returned", "credit note", "cancelled", "open balance"),
    *("instalment number", "year", "stray number", "no amount", "sum"),
)


def hard_month(seed: int, payers: int = 150, large_payer: int = 200) -> Generated:
    """The kinds of line that bookkeepers meet, and one payer with many bills, of whom every tenth
    payment is a half.
    """
    draw, start = random.Random(seed), datetime.date(2026, 3, 1)
    names = list(
        {
            f"{draw.choice(TRADES)} {' '.join(draw.sample(SURNAMES, 2))} Ltda": 0
            for _ in range(payers + 1)
        }
    )
    bills: list[list[str]] = []
    lines: list[tuple[int, str, str, list[int]]] = []

    def date(day: int) -> str:
        return f"{start + datetime.timedelta(day):%d/%m/%Y}"

    def bill(
        name: str, cents: int, day: int, number: str = "", status: str = "Em aberto", owed: int = 0
    ) -> int:
        bills.append(
            [
                number or str(3000 + len(bills)),
                name,
                _money(cents),
                date(day),
                status,
                _money(owed or cents),
            ]
        )
        return len(bills) - 1

    def pay(name: str, cents: int | None, day: int, paid: list[int], remark: str = "") -> None:
        way = (
            "PIX DEVOLVIDO"
            if cents and cents < 0
            else draw.choice(["PIX RECEBIDO", "TED", "LIQ BOLETO"])
        )
        text = f"{way} {fold(name).upper().removesuffix(' LTDA')} {remark}".strip()
        lines.append((day, text, _money(cents) if cents else "", paid))

    for turn, name in enumerate(names[1:]):
        event, day, cents = (
            draw.choice(_HARD_EVENTS),
            draw.randint(0, 25),
            2 * draw.randint(10_000, 300_000),
        )
        other = bill(name, draw.randint(20_000, 600_000), day + draw.randint(30, 90))
        if event == "half":
            bill(name, round(cents * 0.51), day + 200)
            pay(name, cents // 2, day, [bill(name, cents, day)])
        elif event == "late with interest":
            late = draw.randint(5, 90)
            pay(
                name, round(cents * (1.02 + 0.01 * late / 30)), day, [bill(name, cents, day - late)]
            )
        elif event == "returned":
            bill(name, cents, day)
            pay(name, cents, day, [])
            pay(name, -cents, day + 1, [])
        elif event == "credit note":
            pay(
                name,
                cents - cents // 7,
                day,
                [bill(name, cents, day), bill(name, -(cents // 7), day - 5)],
            )
        elif event == "cancelled":
            bill(name, cents, day - 2, status="Cancelada")
            pay(name, cents, day, [bill(name, cents, day)])
        elif event == "open balance":
            pay(name, cents // 3, day, [bill(name, cents, day, owed=cents // 3)])
        elif event == "instalment number":
            parts = [bill(name, cents, day + 30 * (n - 2), f"{7000 + turn}/{n}") for n in (1, 2, 3)]
            pay(name, cents, day, parts[1:2], f"NF {7000 + turn}/2")
        elif event == "year":
            bills[other][0] = "2026"
            pay(name, cents, day, [bill(name, cents, day)], "REF 03/2026")
        elif event == "stray number":
            pay(
                "Condomínio Horizonte",
                cents // 9,
                day,
                [],
                draw.choice(["AG ", ""]) + bills[other][0],
            )
        elif event == "sum":
            pay(
                name, 3 * cents // 2, day, [bill(name, cents, day - 3), bill(name, cents // 2, day)]
            )
        else:
            own = bill(name, cents, day)
            pay(name, *((None, day, []) if event == "no amount" else (cents, day, [own])))
    for turn in range(large_payer):
        cents, day = 2 * draw.randint(10_000, 300_000), draw.randint(0, 25)
        pay(
            names[0],
            cents if turn % 10 else cents // 2,
            day + draw.randint(0, 2),
            [bill(names[0], cents, day)],
        )
    lines.sort(key=lambda line: line[0])
    return Generated(
        as_table(
            "statement",
            "data;historico;valor",
            [(date(day), text, amount) for day, text, amount, _ in lines],
        ),
        as_table("bills", "nf;cliente;valor;vencimento;situacao;valor_em_aberto", bills),
        {(row, paid) for row, line in enumerate(lines) for paid in line[3]},
    )
