"""Invented people, firms, products, addresses and institutions, in families of near twins."""

import random
import re
from collections.abc import Callable
from functools import cache

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extract

from assin_sts.features.records import lexicon
from assin_sts.features.records.sounds import sound_keys
from assin_sts.matching.word_table import word_table

Thing = dict[str, str]  # its parts by name, in the order in which they are written


def _choices(written: str) -> list[str]:
    return [" ".join(choice.split()) for choice in re.split(r",(?!\d)", written)]


_GIVEN, _SURNAMES = sorted(lexicon.GIVEN_NAMES), sorted(lexicon.SURNAMES)
_TRADES = _choices("""
    padaria, mercado, supermercado, farmacia, drogaria, auto pecas, posto, restaurante, lanchonete,
    oficina mecanica, construtora, transportadora, distribuidora, papelaria, clinica, laboratorio,
    academia, hotel, pousada, grafica, otica, madeireira, serralheria, imobiliaria, agropecuaria,
    confeitaria, livraria, floricultura, vidracaria, metalurgica
""")
_ACTIVITIES = _choices("""
    comercio de alimentos, industria e comercio, servicos medicos, materiais de construcao,
    transportes e logistica, engenharia, consultoria empresarial, tecnologia da informacao,
    representacoes comerciais, importacao e exportacao, advogados associados, empreendimentos
    imobiliarios, produtos de limpeza, equipamentos eletronicos, contabilidade, participacoes,
    comercio de combustiveis, locacao de veiculos, assistencia tecnica, servicos gerais
""")
_PLACES = _choices("""
    boa vista, bela vista, sol, lua, central, popular, ideal, real, modelo, avenida, brasil, santa
    rita, sao jorge, nova era, tres irmaos, horizonte, primavera, estrela, alvorada, progresso,
    uniao, esperanca, paraiso, ouro verde, monte alto, rio claro, santo antonio, sao francisco,
    planalto, imperial, atlantico, bandeirantes, tiradentes, sete de setembro, duque de caxias,
    getulio vargas, das flores, dos pinheiros, liberdade, ipiranga
""")
_GOODS = {
    "arroz": ("branco, parboilizado, integral", "1 kg, 2 kg, 5 kg"),
    "feijao": ("carioca, preto, fradinho", "500 g, 1 kg, 2 kg"),
    "leite longa vida": ("integral, desnatado, sem lactose", "500 ml, 1 l"),
    "refrigerante": ("guarana, laranja, limao, cola, cola zero", "350 ml, 600 ml, 1,5 l, 2 l"),
    "biscoito recheado": ("chocolate, morango, doce de leite, coco", "90 g, 130 g, 200 g"),
    "detergente liquido": ("neutro, limao, coco, lavanda", "500 ml, 5 l"),
    "sabonete": ("erva doce, lavanda, hidratante, antibacteriano", "85 g, 125 g"),
    "cafe torrado e moido": ("tradicional, extra forte, descafeinado", "250 g, 500 g"),
    "parafuso sextavado": ("zincado, inox, galvanizado", "6 x 40 mm, 6 x 60 mm, 8 x 40 mm"),
    "cabo flexivel": ("azul, preto, vermelho", "1,5 mm 100 m, 2,5 mm 100 m, 2,5 mm 50 m"),
    "lampada led": ("luz fria, luz quente", "9 w, 12 w, 15 w"),
    "luva de procedimento": ("latex, nitrilica, vinil", "tamanho p, tamanho m, tamanho g"),
    "caneta esferografica": ("azul, preta, vermelha", "caixa com 12, caixa com 50"),
    "tinta acrilica": ("fosca, acetinada, brilhante", "3,6 l, 18 l"),
    "racao para caes": ("adultos, filhotes, idosos", "1 kg, 10 kg, 15 kg"),
    "tubo soldavel": (
        "marrom, branco",
        "1/2 pol, 3/4 pol, 1 pol, 1 1/4 pol, 2 pol, 2 1/2 pol, 4 pol",
    ),
    "chave combinada": ("cromada, fosfatizada", "1/4, 3/8, 1/2, 5/8, 1, 1 1/8, 8, 4"),
    "oculos de leitura": ("quadrado, redondo", "+1,00, -1,00, +1,50, -1,50, +3,00, -3,00"),
    "soro reagente": ("tipo, grupo", "a+, a-, b+, b-, o+, o-"),
    "livro de": ("linguagem, receitas em, introducao a", "c, c++, f#, f, j#, j++, r"),
    "balanca digital": ("cozinha, industrial", "< 5 kg, > 5 kg, < 30 kg, > 30 kg"),
    "bermuda de sarja": (
        "azul, caqui, preta",
        "pp, p, m, g, gg, ggg, xl, xxl, eg, egg, xp, xgg, ep, 2xl, 3xl",
    ),
    "jaqueta": ("jeans, de couro", "p, pp, g, gg, ggg, xs, xxs, xl, xxl, xxxl, eg, egg, exg"),
    "agua mineral": ("com gas, sem gas", "500 ml, 1,5 l, 20 l"),
    "pilha alcalina": ("comum, recarregavel", "aa, aaa, c, d, 9 v"),
    "smartphone": ("modelo a15, modelo a25, modelo s20, modelo s20 plus", "64 gb, 128 gb, 256 gb"),
}
# Goods whose sizes differ in a sign, a fraction or a letter.
ODD_SIZES = [good for good, (_, sizes) in _GOODS.items() if re.search(r"[+<#/]|gg|aa", sizes)]
_VARIANTS = (
    "suave forte classico especial natural profissional economico refil caseiro fino grosso duplo"
).split()
_INSTITUTIONS = _choices("""
    escola estadual, escola municipal de ensino fundamental, centro municipal de educacao infantil,
    colegio estadual, unidade basica de saude, hospital municipal, instituto federal, universidade
    federal, associacao de moradores, centro de referencia de assistencia social, sindicato dos
    trabalhadores rurais, esporte clube, fundacao cultural
""")
_TITLES = _choices(
    "professor, professora, doutor, padre, coronel, presidente, deputado, dom, , , , , "
)
_ROLES = _choices("rn de, rn, espolio de, viuva de, herdeiros de, filho de, mae de, cia")
_PACKS = _choices("kit 2, kit 3, kit 10, cx 6, caixa 24, fardo 12, pack 4, combo 2, 6, leve 3")
_SHORT_SURNAMES = (
    "paz luz cruz sa vaz gil leal lins lima rios reis melo mello mota "
    "moto dias diaz rego rech boas bins"
).split()
_SYLLABLES = [
    start + vowel for start in "b br c d f g j l m n p r s t v".split() for vowel in "aaeiou"
]


def invented_word(draw: random.Random) -> str:
    return "".join(draw.choices(_SYLLABLES, k=draw.choice([2, 3, 3, 4]))) + draw.choice(
        ["", "", "", "x", "l", "s", "n"]
    )


def _skewed(draw: random.Random, words: list[str]) -> str:
    """A few words are frequent and most are rare, as with real names."""
    return (
        words[int(len(words) * draw.random() ** 2) * 37 % len(words)]
        if draw.random() < 0.88
        else invented_word(draw)
    )


def _sometimes(draw: random.Random, probability: float, words: str) -> str:
    return words if draw.random() < probability else ""


def person(draw: random.Random) -> Thing:
    return {
        "role": _sometimes(draw, 0.02, draw.choice(_ROLES)),
        "given": _skewed(draw, _GIVEN),
        "middle": _sometimes(draw, 0.35, _skewed(draw, _GIVEN)),
        "mother": _sometimes(draw, 0.6, _skewed(draw, _SURNAMES)),
        "link": _sometimes(draw, 0.3, draw.choice(["de", "da", "dos"])),
        "father": _skewed(draw, _SURNAMES)
        if draw.random() < 0.85
        else draw.choice(_SHORT_SURNAMES),
        "relative": _sometimes(draw, 0.06, draw.choice(["junior", "filho", "neto"])),
    }


def firm(draw: random.Random) -> Thing:
    names = [
        invented_word(draw),
        draw.choice(_PLACES),
        _skewed(draw, _SURNAMES),
        " e ".join(draw.sample(_SURNAMES, 2)),
    ]
    trade = _sometimes(draw, 0.55, draw.choice(_TRADES))
    return {
        "trade": trade,
        "name": draw.choice(names),
        "activity": _sometimes(draw, 0.2 if trade else 0.85, draw.choice(_ACTIVITIES)),
        "legal": draw.choice(["ltda", "ltda", "ltda", "ltda me", "s.a.", "eireli", "epp", ""]),
    }


def product(draw: random.Random, good: str = "") -> Thing:
    good = good or draw.choice(list(_GOODS))
    variant, size = (draw.choice(_choices(options)) for options in _GOODS[good])
    brand = invented_word(random.Random(f"{good}{draw.randrange(12)}"))
    variant = variant if draw.random() < 0.7 else draw.choice(_VARIANTS)
    pack, factor = (
        _sometimes(draw, 0.04, draw.choice(_PACKS)),
        _sometimes(draw, 0.04, f"{draw.choice([4, 6, 12, 24])} x"),
    )
    return {
        "pack": pack,
        "good": good,
        "variant": variant,
        "name": brand,
        "factor": factor,
        "size": size,
    }


def address(draw: random.Random) -> Thing:
    named = f"{draw.choice(_TITLES)} {draw.choice(_GIVEN)} {draw.choice(_SURNAMES)}"
    extra = draw.choice(
        [
            f"apartamento {draw.randrange(1, 400)}",
            f"bloco {draw.choice('abcde')}",
            "casa 2",
            "fundos",
        ]
    )
    if draw.random() < 0.15:  # planned towns name their sectors with codes
        sector = draw.choice("qs") + "".join(draw.choices("ceilmnprs", k=draw.choice([1, 2, 2, 3])))
        block = f"{draw.choice(['conjunto', 'bloco', 'cj'])} {draw.choice('abcdefgh')}"
        return {
            "name": f"{sector} {draw.randrange(1, 400)}",
            "extra": block,
            "number": f"casa {draw.randrange(1, 40)}",
        }
    return {
        "ordinal": _sometimes(draw, 0.03, f"{draw.randint(1, 5)}ª"),
        "type": draw.choice(
            ["rua", "rua", "rua", "avenida", "avenida", "travessa", "alameda", "praca"]
        ),
        "name": draw.choice([named, named, draw.choice(_PLACES), invented_word(draw)]) + ",",
        "number": str(draw.randrange(1, draw.choice([99, 2999])))
        if draw.random() < 0.93
        else "s/n",
        "suffix": _sometimes(draw, 0.04, draw.choice("aaabbcf")),
        "extra": _sometimes(draw, 0.35, extra),
        "district": _sometimes(
            draw, 0.6, f"- {draw.choice(['jardim', 'vila', 'parque', ''])} {draw.choice(_PLACES)}"
        ),
    }


def institution(draw: random.Random) -> Thing:
    named = " ".join(
        [draw.choice(_TITLES), draw.choice(_GIVEN), *draw.sample(_SURNAMES, draw.choice([1, 2]))]
    )
    return {
        "type": draw.choice(_INSTITUTIONS),
        "name": draw.choice([named, named, draw.choice(_PLACES), f"de {invented_word(draw)}"]),
        "unit": _sometimes(draw, 0.1, draw.choice(["i", "ii", "iii", "unidade 2", "anexo"])),
    }


MAKERS: dict[str, Callable[[random.Random], Thing]] = {
    "people": person,
    "firms": firm,
    "products": product,
    "addresses": address,
    "institutions": institution,
}
# A twin differs in one of these parts. A difference in any other part would not make another thing.
DEFINING = {
    "people": [
        "given",
        "given",
        "given",
        "middle",
        "mother",
        "father",
        "father",
        "father",
        "relative",
        "relative",
        "role",
    ],
    "firms": ["name", "name", "trade", "activity"],
    "products": [
        "variant",
        "variant",
        "name",
        "size",
        "size",
        "size",
        "pack",
        "factor",
        "good",
        "good",
    ],
    "addresses": ["name", "number", "number", "number", "extra", "suffix", "ordinal", "type"],
    "institutions": ["type", "name", "unit"],
}
# It is enough that one twin has it.
_ONE_SIDED = {"relative", "unit", "role", "pack", "factor", "suffix", "ordinal"}
_DERIVED = """
    bola/bolinha bolsa/bolsinha copo/copinho carro/carrinho mesa/mesinha pasta/pastilha
    sapato/sapatilha caixa/caixote camisa/camisola porta/portao garrafa/garrafao sala/salada
    cafe/cafeteira leite/leiteira cama/caminha toalha/toalhinha faca/faquinha tampa/tampinha
    saia/saiote cinto/cinturao forma/forminha
""".split()


@cache
def near_words(word: str) -> list[str]:
    """Other words of the language that are nearly spelled as this one or start with it, and are not
    its plural or its feminine.
    """
    found = extract(
        word,
        frequent_words(),
        scorer=Levenshtein.distance,
        score_cutoff=1 + (len(word) > 3),
        limit=12,
    )
    longer = [
        other for other in frequent_words() if other.startswith(word) and len(other) > len(word) + 2
    ]
    near = [*(other for other, _, _ in found), *longer[:4]]
    return [
        other
        for other in near
        if sound_keys([other.rstrip("aeos")]) != sound_keys([word.rstrip("aeos")])
    ]


@cache
def frequent_words() -> list[str]:
    return [
        word for word in list(word_table().rows)[300:25_000] if len(word) > 2 and word.isalpha()
    ]


def _with_near_word(draw: random.Random, words: str) -> str:
    *start, last = words.split() or [""]
    return (
        " ".join([*start, draw.choice(near_words(last) or [last])])
        if last in word_table().rows
        else words
    )


def twin(draw: random.Random, kind: str, thing: Thing, part: str = "") -> Thing:
    """Another thing that differs in one part."""
    part = (
        part if part in thing else draw.choice([part for part in DEFINING[kind] if part in thing])
    )
    if part == "given" and thing["middle"] and draw.random() < 0.45:
        return thing | {"given": thing["middle"], "middle": thing["given"]}
    if (
        part in ("father", "name")
        and draw.random() < 0.5
        and (near := _with_near_word(draw, thing[part])) != thing[part]
    ):
        return thing | {part: near}
    if part == "good":
        plain, derived = draw.choice(_DERIVED).split("/")
        thing["pack"] = plain  # both twins change
        return thing | {"pack": derived}
    if part == "name" and "type" not in thing and kind == "addresses":
        sector, number = thing["name"].split()
        return thing | {"name": f"{sector[:-1]}{draw.choice('abdfo')} {number}"}
    # A size in letters, with one letter more.
    if part == "size" and thing["size"].isalpha() and draw.random() < 0.5:
        return thing | {part: draw.choice([thing[part][0], "x", "e"]) + thing[part]}
    for _ in range(200):
        other = product(draw, thing["good"]) if kind == "products" else MAKERS[kind](draw)
        if other.get(part, thing[part]) != thing[part] and (
            part in _ONE_SIDED or (other[part] and thing[part])
        ):
            return thing | {part: other[part]}
    return MAKERS[kind](draw)
