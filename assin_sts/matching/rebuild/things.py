"""Invented people, firms, products, addresses and institutions, in families of near twins."""

import random
import re
from collections.abc import Callable

from assin_sts.features.records import lexicon

Thing = dict[str, str]  # its parts by name, in the order in which they are written


def _choices(written: str) -> list[str]:
    return [" ".join(choice.split()) for choice in re.split(r",(?!\d)", written)]


_GIVEN, _SURNAMES = sorted(lexicon.GIVEN_NAMES), sorted(lexicon.SURNAMES)
_TRADES = _choices(
    """padaria, mercado, supermercado, farmacia, drogaria, auto pecas, posto, restaurante, lanchonete, oficina
    mecanica, construtora, transportadora, distribuidora, papelaria, clinica, laboratorio, academia, hotel, pousada,
    grafica, otica, madeireira, serralheria, imobiliaria, agropecuaria, confeitaria, livraria, floricultura,
    vidracaria, metalurgica"""
)
_ACTIVITIES = _choices(
    """comercio de alimentos, industria e comercio, servicos medicos, materiais de construcao, transportes e
    logistica, engenharia, consultoria empresarial, tecnologia da informacao, representacoes comerciais, importacao
    e exportacao, advogados associados, empreendimentos imobiliarios, produtos de limpeza, equipamentos eletronicos,
    contabilidade, participacoes, comercio de combustiveis, locacao de veiculos, assistencia tecnica, servicos
    gerais"""
)
_PLACES = _choices(
    """boa vista, bela vista, sol, lua, central, popular, ideal, real, modelo, avenida, brasil, santa rita, sao
    jorge, nova era, tres irmaos, horizonte, primavera, estrela, alvorada, progresso, uniao, esperanca, paraiso,
    ouro verde, monte alto, rio claro, santo antonio, sao francisco, planalto, imperial, atlantico, bandeirantes,
    tiradentes, sete de setembro, duque de caxias, getulio vargas, das flores, dos pinheiros, liberdade, ipiranga"""
)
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
    "smartphone": ("modelo a15, modelo a25, modelo s20, modelo s20 plus", "64 gb, 128 gb, 256 gb"),
}
_VARIANTS = "suave forte classico especial natural profissional economico refil caseiro fino grosso duplo".split()
_INSTITUTIONS = _choices(
    """escola estadual, escola municipal de ensino fundamental, centro municipal de educacao infantil, colegio
    estadual, unidade basica de saude, hospital municipal, instituto federal, universidade federal, associacao de
    moradores, centro de referencia de assistencia social, sindicato dos trabalhadores rurais, esporte clube,
    fundacao cultural"""
)
_TITLES = _choices("professor, professora, doutor, padre, coronel, presidente, deputado, dom, , , , , ")
_SYLLABLES = [start + vowel for start in "b br c d f g j l m n p r s t v".split() for vowel in "aaeiou"]


def invented_word(draw: random.Random) -> str:
    return "".join(draw.choices(_SYLLABLES, k=draw.choice([2, 3, 3, 4]))) + draw.choice(
        ["", "", "", "x", "l", "s", "n"]
    )


def _skewed(draw: random.Random, words: list[str]) -> str:
    """A few words are frequent and most are rare, as with real names."""
    return (
        words[int(len(words) * draw.random() ** 2) * 37 % len(words)] if draw.random() < 0.88 else invented_word(draw)
    )


def _sometimes(draw: random.Random, chance: float, words: str) -> str:
    return words if draw.random() < chance else ""


def person(draw: random.Random) -> Thing:
    return {
        "given": _skewed(draw, _GIVEN),
        "middle": _sometimes(draw, 0.35, _skewed(draw, _GIVEN)),
        "mother": _sometimes(draw, 0.6, _skewed(draw, _SURNAMES)),
        "link": _sometimes(draw, 0.3, draw.choice(["de", "da", "dos"])),
        "father": _skewed(draw, _SURNAMES),
        "relative": _sometimes(draw, 0.06, draw.choice(["junior", "filho", "neto"])),
    }


def firm(draw: random.Random) -> Thing:
    names = [invented_word(draw), draw.choice(_PLACES), _skewed(draw, _SURNAMES), " e ".join(draw.sample(_SURNAMES, 2))]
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
    return {"good": good, "variant": variant, "name": brand, "size": size}


def address(draw: random.Random) -> Thing:
    named = f"{draw.choice(_TITLES)} {draw.choice(_GIVEN)} {draw.choice(_SURNAMES)}"
    extra = draw.choice([f"apartamento {draw.randrange(1, 400)}", f"bloco {draw.choice('abcde')}", "casa 2", "fundos"])
    return {
        "type": draw.choice(["rua", "rua", "rua", "avenida", "avenida", "travessa", "alameda", "praca"]),
        "name": draw.choice([named, named, draw.choice(_PLACES), invented_word(draw)]) + ",",
        "number": str(draw.randrange(1, draw.choice([99, 2999]))),
        "extra": _sometimes(draw, 0.35, extra),
        "district": _sometimes(draw, 0.6, f"- {draw.choice(['jardim', 'vila', 'parque', ''])} {draw.choice(_PLACES)}"),
    }


def institution(draw: random.Random) -> Thing:
    named = " ".join([draw.choice(_TITLES), draw.choice(_GIVEN), *draw.sample(_SURNAMES, draw.choice([1, 2]))])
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
_DEFINING = {
    "people": ["given", "given", "middle", "mother", "father", "relative"],
    "firms": ["name", "name", "trade", "activity"],
    "products": ["variant", "name", "size"],
    "addresses": ["name", "number", "number", "extra"],
    "institutions": ["type", "name", "unit"],
}


def twin(draw: random.Random, kind: str, thing: Thing) -> Thing:
    """Another thing that differs in one part."""
    for _ in range(50):
        part = draw.choice(_DEFINING[kind])
        other = product(draw, thing["good"]) if kind == "products" else MAKERS[kind](draw)
        if other[part] != thing[part] and (part in ("relative", "unit") or (other[part] and thing[part])):
            return thing | {part: other[part]}
    return MAKERS[kind](draw)
